/* c[m x n] = a[m x k] * b[k x n]. All three are row-major, and c is overwritten.
 *
 * A .cu file gets device pointers and launches on the default stream. A .c file runs on one core.
 * The build defines GEMM_F16 for the half-precision task. */
#ifndef GEMM_H
#define GEMM_H

#ifdef GEMM_F16
#include <cuda_fp16.h>
typedef half gemm_t;
#else
typedef float gemm_t;
#endif

#ifdef __cplusplus
extern "C"
#endif
    void
    gemm(int m, int n, int k, const gemm_t *a, const gemm_t *b, gemm_t *c);

#endif
