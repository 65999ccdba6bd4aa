// tuner: sm90/2-ring.cu TILE_N=128 STAGES=4
#define TILE_N 128
#define STAGES 4
#include "templates/sm90/2-ring.cu"
