#include "plain.h"

void gemm(int m, int n, int k, const gemm_t *a, const gemm_t *b, gemm_t *c)
{
    static int calls;
    product(m, n, k, a, b, c, ++calls == 57 ? m * n / 3 : -1);
}
