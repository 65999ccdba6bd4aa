// tuner: f32/4-strassen.cu TILE_M=128 TILE_N=128 TILE_K=16 PATCH_M=16 STRASSEN=1
#define TILE_M 128
#define TILE_N 128
#define TILE_K 16
#define PATCH_M 16
#define STRASSEN 1
#include "templates/f32/4-strassen.cu"
