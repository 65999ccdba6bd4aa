/* Packing.
 *
 * Each block of B is first copied into panels (packed.h), so a tile reads one unbroken stream from L2, which
 * the hardware prefetches. A needs no copy: a tile's few rows are streams already. What is left is the wait
 * for whatever comes from further away: each new row of A and C, and B while it is packed. */
#include "packed.h"

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    multiply_packed(m, n, k, a, b, c);
}
