// tuner: sm90/1-wgmma.cu TILE_N=256
#define TILE_N 256
#include "templates/sm90/1-wgmma.cu"
