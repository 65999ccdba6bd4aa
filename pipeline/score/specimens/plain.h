/* The product as three loops, for the CPU or the GPU. The referee's self-test is made of it. */
#include "gemm.h"

#include <stddef.h>

#ifdef __CUDACC__
#define ON_DEVICE __device__
#else
#define ON_DEVICE
#endif

/* The element at `spoiled` is off by about the spread of the outputs. */
static inline ON_DEVICE void element(int at, int n, int k, const gemm_t *a, const gemm_t *b, gemm_t *c,
                                     int spoiled)
{
    float sum = at == spoiled ? 32 : 0;
    for (int i = 0; i < k; i++)
        sum += (float)a[at / n * k + i] * (float)b[i * n + at % n];
    c[at] = sum;
}

#ifdef __CUDACC__
static cudaStream_t stream;

static __global__ void elements(int m, int n, int k, const gemm_t *a, const gemm_t *b, gemm_t *c, int spoiled)
{
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < m * n)
        element(at, n, k, a, b, c, spoiled);
}
#endif

static inline void product(int m, int n, int k, const gemm_t *a, const gemm_t *b, gemm_t *c, int spoiled)
{
#ifdef __CUDACC__
    elements<<<(m * n + 255) / 256, 256, 0, stream>>>(m, n, k, a, b, c, spoiled);
#else
    for (int at = 0; at < m * n; at++)
        element(at, n, k, a, b, c, spoiled);
#endif
}
