// tuner: f32/1-plain.cu
#include "templates/f32/1-plain.cu"
