/* The plain loops, in the order i, k, j.
 *
 * The innermost loop runs along rows of B and C, so the compiler vectorises it. But each row of C streams all
 * of B through the caches, and each multiply-add costs two loads and a store. */
#include "loops.h"

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    clear(m, n, c);
    add_product(m, n, k, a, k, b, c, n);
}
