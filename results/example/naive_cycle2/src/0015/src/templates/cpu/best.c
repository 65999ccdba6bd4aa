/* Prefetching.
 *
 * A tile's rows of A are too short for the hardware to see them coming. So while the tiles of one strip of C
 * are multiplied, each fetches one row of A for the next strip, inside its loop, where the load ports have
 * time to spare. */
#define PREFETCH 1
#include "packed.h"

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    multiply_packed(m, n, k, a, b, c);
}
