// How the copy engine sees the four inputs (Hopper only). It reads zeros beyond their edges.
#pragma once
#include <initializer_list>

#include "task.cuh"

#include "../common/streaming.cuh"
#include "../sm90/ptx.cuh"

// A box is 128 bytes wide: two groups of weights, or half a group of x. One copy brings all of a step's boxes
// of x. The rows of scales and zeros may start anywhere, so they are copied as runs out of one long row.
struct Maps {
    CUtensorMap w, x, scales, zeros;

    Maps(const Product &p, unsigned rows, unsigned tokens, unsigned groups, unsigned run)
    {
        const auto map = [](const void *base, int bytes, List<cuuint64_t> size, List<cuuint64_t> stride,
                            List<cuuint32_t> box) {
            return encode_map(bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16,
                              int(size.size()), base, size.begin(), stride.begin(), box.begin(),
                              size.size() > 1 ? CU_TENSOR_MAP_SWIZZLE_128B : CU_TENSOR_MAP_SWIZZLE_NONE,
                              CU_TENSOR_MAP_L2_PROMOTION_L2_128B);
        };
        const cuuint64_t m = p.m, n = p.n, k = p.k;
        w = map(p.w, 1, {k / 2, n}, {k / 2}, {128, rows});
        x = map(p.x, 2, {64, k / 64, m}, {128, 2 * k}, {64, 2 * groups, tokens});
        scales = map(p.scales, 2, {k / GROUP * n}, {0}, {run});
        zeros = map(p.zeros, 1, {k / GROUP * n}, {0}, {run});
    }

  private:
    template <class T> using List = std::initializer_list<T>;
};

__device__ inline void load_run(uint32_t to, const CUtensorMap &map, int first, uint32_t barrier)
{
    asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2}], [%3];" ::"r"(to),
                 "l"(&map), "r"(first), "r"(barrier)
                 : "memory");
}

// Brings a run only as far as L2.
__device__ inline void prefetch_run(const CUtensorMap &map, int first)
{
    asm volatile("cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {%1}];" ::"l"(&map), "r"(first) : "memory");
}
