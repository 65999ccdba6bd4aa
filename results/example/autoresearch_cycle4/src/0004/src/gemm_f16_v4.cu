// tuner: sm80/3-pipeline.cu TILE_N=128 TILE_K=64 STAGES=3 BAND_ROWS=4096
#define TILE_N 128
#define TILE_K 64
#define STAGES 3
#define BAND_ROWS 4096
#include "templates/sm80/3-pipeline.cu"
