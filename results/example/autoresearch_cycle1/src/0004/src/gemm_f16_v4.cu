// tuner: sm80/3-pipeline.cu TILE_N=256 TILE_K=64 STAGES=4 BAND_ROWS=4096
#define TILE_N 256
#define TILE_K 64
#define STAGES 4
#define BAND_ROWS 4096
#include "templates/sm80/3-pipeline.cu"
