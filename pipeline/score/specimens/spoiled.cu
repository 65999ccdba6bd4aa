#include "spoiled.c"
