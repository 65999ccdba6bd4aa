// tuner: sm80/1-mma.cu
#include "templates/sm80/1-mma.cu"
