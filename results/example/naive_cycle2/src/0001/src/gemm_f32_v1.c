// tuner: cpu/1-loops.c
#include "templates/cpu/1-loops.c"
