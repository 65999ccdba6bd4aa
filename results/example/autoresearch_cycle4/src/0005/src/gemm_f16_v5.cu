// tuner: sm90/1-wgmma.cu TILE_N=128
#define TILE_N 128
#include "templates/sm90/1-wgmma.cu"
