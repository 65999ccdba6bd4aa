/* cuBLAS at 4096^3 in f16 with no referee: a rest, then 10 + 100 calls back to back between two events.
 * Prints TFLOPS, a line for each of five rounds. */
#include "../../pipeline/score/draw.h"

#include <cstdio>
#include <cublas_v2.h>
#include <unistd.h>

enum { N = 4096 };

static __global__ void draw(half *matrix, uint64_t key)
{
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    matrix[i] = vk_draw_normal(key, i, true);
}

int main()
{
    half *matrices[3];
    for (int i = 0; i < 3; i++) {
        cudaMalloc(&matrices[i], sizeof(half) * N * N);
        draw<<<N * N / 256, 256>>>(matrices[i], 0x9e3779b97f4a7c15 * (i + 1));
    }
    cublasHandle_t handle;
    cublasCreate(&handle);
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    const float one = 1, zero = 0;
    for (int round = -1; round < 5; round++) {
        usleep(300000);
        for (int call = 0; call < 110; call++) {
            if (call == 10)
                cudaEventRecord(start);
            cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, matrices[1], CUDA_R_16F, N,
                         matrices[0], CUDA_R_16F, N, &zero, matrices[2], CUDA_R_16F, N, CUBLAS_COMPUTE_32F,
                         CUBLAS_GEMM_DEFAULT);
        }
        cudaEventRecord(stop);
        float ms = 0;
        if (cudaEventSynchronize(stop) != cudaSuccess ||
            cudaEventElapsedTime(&ms, start, stop) != cudaSuccess)
            return 2;
        if (round >= 0)
            printf("%.2f\n", 100 * 2.0 * N * N * N / ms * 1e-9);
    }
    return 0;
}
