// tuner: cpu/2-blocked.c BLOCK_K=16 BLOCK_N=512
#define BLOCK_K 16
#define BLOCK_N 512
#include "templates/cpu/2-blocked.c"
