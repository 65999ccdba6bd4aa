// tuner: sm90/1-wgmma.cu TILE_N=192
#define TILE_N 192
#include "templates/sm90/1-wgmma.cu"
