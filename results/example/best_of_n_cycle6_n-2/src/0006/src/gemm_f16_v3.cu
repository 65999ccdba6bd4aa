// tuner: sm80/2-shared.cu TILE_N=256 TILE_K=32
#define TILE_N 256
#define TILE_K 32
#include "templates/sm80/2-shared.cu"
