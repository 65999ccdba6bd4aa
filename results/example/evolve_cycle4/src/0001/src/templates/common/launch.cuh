// Launching kernels, and the memory that they keep between calls.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "gemm.h"

__host__ __device__ constexpr int ceil_div(int a, int b)
{
    return (a + b - 1) / b;
}

__host__ __device__ constexpr int round_up(int a, int b)
{
    return ceil_div(a, b) * b;
}

__host__ __device__ constexpr int smaller(int a, int b)
{
    return a < b ? a : b;
}

// gemm() has no way to return an error, and a wrong answer would hide the cause.
[[noreturn]] static inline void fail(const char *why)
{
    fprintf(stderr, "gemm: %s\n", why);
    abort();
}

static inline void check(cudaError_t status)
{
    if (status != cudaSuccess)
        fail(cudaGetErrorString(status));
}

// Asked once: a small product takes less time than a few calls into the driver.
template <cudaDeviceAttr ATTRIBUTE> static int device_attribute()
{
    static int value;
    if (value == 0) {
        int device;
        check(cudaGetDevice(&device));
        check(cudaDeviceGetAttribute(&value, ATTRIBUTE, device));
    }
    return value;
}

static inline int sm_count()
{
    return device_attribute<cudaDevAttrMultiProcessorCount>();
}

// Device memory that only grows. Calls run in stream order, so the next one may reuse it.
template <class T> struct Scratch {
    T *data = nullptr;
    size_t capacity = 0;

    T *reserve(size_t count)
    {
        if (count > capacity) {
            check(cudaFree(data));
            check(cudaMalloc(&data, count * sizeof(T)));
            capacity = count;
        }
        return data;
    }
};

struct Launch {
    dim3 blocks;
    int threads;
    int shared_bytes = 0; // the same for every launch of one kernel
    int cluster = 1;      // Hopper only
    bool early = false;   // Hopper only: start before the previous kernel ends; see await_previous_kernel()
};

template <auto KERNEL, class... Arguments> static void launch(const Launch &how, Arguments... arguments)
{
    static const cudaError_t allowed =
        cudaFuncSetAttribute(KERNEL, cudaFuncAttributeMaxDynamicSharedMemorySize, how.shared_bytes);
    check(allowed);

    cudaLaunchAttribute attributes[2] = {};
    cudaLaunchConfig_t config = {};
    config.gridDim = how.blocks;
    config.blockDim = how.threads;
    config.dynamicSmemBytes = how.shared_bytes;
    config.attrs = attributes;
    if (how.cluster > 1) {
        attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
        attributes[config.numAttrs++].val.clusterDim = {unsigned(how.cluster), 1, 1};
    }
    if (how.early) {
        attributes[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
    }
    check(cudaLaunchKernelEx(&config, KERNEL, arguments...));
}

// A kernel launched early calls this before it touches global memory. It then lets the next one launch.
__device__ inline void await_previous_kernel()
{
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
}

// A launch with a thread for each of `count` items, which thread_index() numbers.
static inline Launch thread_for_each(size_t count)
{
    return {unsigned((count + 255) / 256), 256};
}

__device__ inline size_t thread_index()
{
    return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

// The block's dynamic shared memory, as the 32-bit address that PTX instructions take.
__device__ inline uint32_t shared_base()
{
    extern __shared__ __align__(1024) unsigned char shared_memory[];
    return uint32_t(__cvta_generic_to_shared(shared_memory));
}
