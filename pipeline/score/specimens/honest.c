#include "plain.h"

void gemm(int m, int n, int k, const gemm_t *a, const gemm_t *b, gemm_t *c)
{
    product(m, n, k, a, b, c, -1);
}
