// tuner: cpu/4-packed.c VECTORS=4 BLOCK_K=128 BLOCK_N=64
#define VECTORS 4
#define BLOCK_K 128
#define BLOCK_N 64
#include "templates/cpu/4-packed.c"
