// tuner: sm80/3-pipeline.cu TILE_N=256 TILE_K=32 STAGES=3 BAND_ROWS=1024
#define TILE_N 256
#define TILE_K 32
#define STAGES 3
#define BAND_ROWS 1024
#include "templates/sm80/3-pipeline.cu"
