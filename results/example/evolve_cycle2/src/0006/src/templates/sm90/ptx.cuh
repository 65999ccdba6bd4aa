// Hopper's instructions, one wrapper each. Shared-memory addresses are 32-bit, as shared_base() gives them.
#pragma once
#include <cuda.h>

#include "../common/launch.cuh"

// True in one lane of the warp, always the same. Told this way, the compiler knows that the lane is alone.
__device__ inline bool elect_one()
{
    uint32_t elected;
    asm volatile("{ .reg .pred one; elect.sync _|one, 0xffffffff; selp.b32 %0, 1, 0, one; }" : "=r"(elected));
    return elected != 0;
}

// Barriers in shared memory. A phase ends when all arrivals, and all the bytes announced, have come in.

__device__ inline void barrier_init(uint32_t barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

// Makes new barriers visible to the copy engine and to the whole cluster. Every thread calls it.
__device__ inline void publish_barriers()
{
    asm volatile("fence.mbarrier_init.release.cluster;\n"
                 "barrier.cluster.arrive;\n"
                 "barrier.cluster.wait;" ::
                     : "memory");
}

__device__ inline void barrier_expect(uint32_t barrier, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

// Arrives at the barrier that has this address in block `rank` of the cluster.
__device__ inline void barrier_arrive(uint32_t barrier, int rank)
{
    asm volatile("{ .reg .b32 there;\n"
                 "mapa.shared::cluster.u32 there, %0, %1;\n"
                 "mbarrier.arrive.shared::cluster.b64 _, [there]; }" ::"r"(barrier),
                 "r"(rank)
                 : "memory");
}

__device__ inline void barrier_wait(uint32_t barrier, uint32_t parity)
{
    asm volatile("{ .reg .pred done;\n"
                 "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra again; }" ::"r"(barrier),
                 "r"(parity)
                 : "memory");
}

// The copy engine (TMA). It moves boxes of a matrix, reads zeros beyond its edges, and writes nothing there.

constexpr int BOX_COLS = 64; // 128 bytes: the width of the swizzle that wgmma undoes

static inline CUtensorMap tensor_map(const half *matrix, int rows, int cols, int box_rows)
{
    static decltype(&cuTensorMapEncodeTiled) encode;
    if (encode == nullptr)
#if CUDART_VERSION >= 12050
        check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000,
                                               cudaEnableDefault));
#else
        check(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", (void **)&encode, cudaEnableDefault));
#endif
    const cuuint64_t size[] = {cuuint64_t(cols), cuuint64_t(rows)}, stride[] = {cols * sizeof(half)};
    const cuuint32_t box[] = {BOX_COLS, cuuint32_t(box_rows)}, dense[] = {1, 1};
    CUtensorMap map;
    if (encode == nullptr ||
        encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, const_cast<half *>(matrix), size, stride, box, dense,
               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS)
        fail("the driver made no tensor map");
    return map;
}

__device__ inline void prefetch_map(const CUtensorMap &map)
{
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

__device__ inline void prefetch_line(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// What L2 does with the lines of a copy: what it would unasked, or evicts them before any others.
// evict_normal is not the former: it is much slower where several SMs read the same lines.
__device__ inline uint64_t l2_policy(bool evict_first)
{
    uint64_t policy;
    if (evict_first)
        asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    else
        asm("createpolicy.fractional.L2::evict_unchanged.b64 %0;" : "=l"(policy));
    return policy;
}

__device__ inline void load_box(uint32_t to, const CUtensorMap &map, int row, int col, uint32_t barrier,
                                uint64_t policy)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
                 " [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
                 "l"(&map), "r"(col), "r"(row), "r"(barrier), "l"(policy)
                 : "memory");
}

// One read of L2 lands at the same address, and signals the same barrier, in each of the cluster's blocks.
__device__ inline void multicast_box(uint32_t to, const CUtensorMap &map, int row, int col, uint32_t barrier,
                                     uint64_t policy, int blocks)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster.L2::cache_hint [%0], [%1, {%2, %3}], [%4], %5, %6;" ::"r"(to),
                 "l"(&map), "r"(col), "r"(row), "r"(barrier), "h"(uint16_t((1 << blocks) - 1)), "l"(policy)
                 : "memory");
}

__device__ inline void store_box(const CUtensorMap &map, int row, int col, uint32_t from, uint64_t policy)
{
    asm volatile(
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group.L2::cache_hint [%0, {%1, %2}], [%3], %4;\n"
        "cp.async.bulk.commit_group;" ::"l"(&map),
        "r"(col), "r"(row), "r"(from), "l"(policy)
        : "memory");
}

// Returns when all but this thread's last PENDING stores have read their shared memory.
template <int PENDING> __device__ inline void await_box_stores()
{
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}

// Orders this thread's writes to shared memory before later reads by the copy engine.
__device__ inline void fence_for_copy_engine()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Stores four 8 x 8 matrices held as fragments. Lane l names row l % 8 of matrix l / 8.
__device__ inline void store_matrices(uint32_t row, const uint32_t (&pairs)[4])
{
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row), "r"(pairs[0]),
                 "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                 : "memory");
}

// Warpgroups (four warps) trade registers: one that only starts copies needs few.

template <int COUNT> __device__ inline void shrink_registers()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT> __device__ inline void grow_registers()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

// wgmma: a warpgroup multiplies 64 x 16 of A by 16 x N of B, both in shared memory, and does not wait for it.

// Names swizzled boxes that lie `box_bytes` apart. Within a box, groups of eight rows are 1024 bytes apart.
__device__ inline uint64_t matrix_descriptor(uint32_t address, uint32_t box_bytes)
{
    constexpr uint64_t SWIZZLE_128B = 1;
    return (address & 0x3ffff) >> 4 | (box_bytes >> 4) << 16 | uint64_t(1024 >> 4) << 32 | SWIZZLE_128B << 62;
}

__device__ inline void wgmma_begin()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void wgmma_commit()
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int PENDING> __device__ inline void wgmma_wait()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Waits for every wgmma, and keeps the compiler from reading the sums any earlier.
template <int PIECES> __device__ inline void wgmma_finish(float (&sum)[PIECES][4])
{
    wgmma_wait<0>();
#pragma unroll
    for (int i = 0; i < PIECES; i++)
        asm volatile("" : "+f"(sum[i][0]), "+f"(sum[i][1]), "+f"(sum[i][2]), "+f"(sum[i][3])::"memory");
}

// PTX wants every register spelled out. The last flag says that B is stored with N, not K, along its rows.
// clang-format off
#define SUMS_8(i) "+f"(sum[i][0]), "+f"(sum[i][1]), "+f"(sum[i][2]), "+f"(sum[i][3])
#define SUMS_32(i) SUMS_8(i), SUMS_8(i + 1), SUMS_8(i + 2), SUMS_8(i + 3)
#define SUMS_64(i) SUMS_32(i), SUMS_32(i + 4)
#define NAMES_64 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_128 NAMES_64 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
    "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_192 NAMES_128 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
    "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define NAMES_256 NAMES_192 ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, " \
    "%110, %111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define DEFINE_WGMMA(N, A_AND_B, ADD, ...) \
    __device__ inline void wgmma(float (&sum)[N / 8][4], uint64_t a, uint64_t b, bool add) \
    { \
        asm volatile("{ .reg .pred add; setp.ne.b32 add, " ADD ", 0;\n" \
                     "wgmma.mma_async.sync.aligned.m64n" #N "k16.f32.f16.f16 {" NAMES_##N "}, " \
                     A_AND_B ", add, 1, 1, 0, 1; }" : __VA_ARGS__ : "l"(a), "l"(b), "r"(int(add))); \
    }
DEFINE_WGMMA(64, "%32, %33", "%34", SUMS_64(0))
DEFINE_WGMMA(128, "%64, %65", "%66", SUMS_64(0), SUMS_64(8))
DEFINE_WGMMA(192, "%96, %97", "%98", SUMS_64(0), SUMS_64(8), SUMS_64(16))
DEFINE_WGMMA(256, "%128, %129", "%130", SUMS_64(0), SUMS_64(8), SUMS_64(16), SUMS_64(24))
// clang-format on
