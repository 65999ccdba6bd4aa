/* Prefetching.
 *
 * The hardware follows long streams, but a tile's rows of A and C are too short for it to see them coming. So
 * a tile asks for its own rows of C shortly before it needs them, and the first tile of each strip asks for
 * the next strip's rows of A. The requests are spread through the loop, whose load ports have time to spare. */
#define PREFETCH 1
#include "packed.h"

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    multiply_packed(m, n, k, a, b, c);
}
