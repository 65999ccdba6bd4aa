// tuner: cpu/3-registers.c VECTORS=4 BLOCK_K=16
#define VECTORS 4
#define BLOCK_K 16
#include "templates/cpu/3-registers.c"
