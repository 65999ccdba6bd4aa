// tuner: sm90/4-energy.cu TILE_N=256 STAGES=4 BAND_ROWS=4096 CLUSTER=1 SERPENTINE=0 EVICT=1
#define TILE_N 256
#define STAGES 4
#define BAND_ROWS 4096
#define CLUSTER 1
#define SERPENTINE 0
#define EVICT 1
#include "templates/sm90/4-energy.cu"
