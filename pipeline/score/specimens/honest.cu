#include "honest.c"
