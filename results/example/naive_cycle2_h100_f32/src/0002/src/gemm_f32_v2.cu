// tuner: f32/2-registers.cu PATCH=4
#define PATCH 4
#include "templates/f32/2-registers.cu"
