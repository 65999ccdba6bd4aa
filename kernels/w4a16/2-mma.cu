// Tensor cores, fed straight from global memory.
//
// A lane loads 32 weights at once, and turns them into bf16 with ten instructions for each eight (warp.cuh).
// The warps of a block take the groups of a few rows in turn, and add their sums at the end. But every block
// reads all of x, which soon is more than its weights, and a warp loads nothing while it multiplies.
#include "../common/streaming.cuh"
#include "warp.cuh"

#ifndef WARP_ROWS
#define WARP_ROWS 32
#endif
#ifndef WARPS
#define WARPS 8
#endif

using Warp = Sums<WARP_ROWS, 16>;

// A lane's view of one group; see Sums::add_group. Rows and tokens past the edge repeat the last, and are not
// stored.
struct GlobalGroup {
    const Product &p;
    const int first_row, first_token, group, col = group * GROUP + lane_index() % 4 * 32;
    uint32_t words[Warp::LANE_ROWS][4];

    __device__ GlobalGroup(const Product &product, int top, int left, int index)
        : p(product), first_row(top), first_token(left), group(index)
    {
#pragma unroll
        for (int r = 0; r < Warp::LANE_ROWS; r++) {
            const uint4 chunk = load_once(p.w + (row(r) * p.k + col) / 2);
            memcpy(words[r], &chunk, sizeof chunk);
        }
    }

    __device__ size_t row(int r) const
    {
        return smaller(first_row + lane_index() / 4 + 8 * r, p.n - 1);
    }

    __device__ uint8_t zero(int r) const
    {
        return p.zeros[group * p.n + row(r)];
    }

    __device__ float scale(int r) const
    {
        return p.scales[group * p.n + row(r)];
    }

    __device__ void weights(uint32_t (&to)[4], int i, int c) const
    {
#pragma unroll
        for (int e = 0; e < 4; e++)
            to[e] = words[2 * i + e % 2][c + e / 2];
    }

    __device__ uint4 activations(int j, int c) const
    {
        const size_t token = smaller(first_token + 8 * j + Warp::lane_token(), p.m - 1);
        return reinterpret_cast<const uint4 *>(p.x + token * p.k + col)[c];
    }
};

static __global__ void __launch_bounds__(32 * WARPS) mma_kernel(const Product p)
{
    __shared__ float4 parts[Warp::PIECES][WARPS][32];
    const int first_row = blockIdx.x * WARP_ROWS, first_token = blockIdx.y * Warp::TOKENS,
              warp = warp_index();

    Warp sums;
    for (int group = warp; group < p.groups(); group += WARPS)
        sums.add_group(GlobalGroup(p, first_row, first_token, group));

#pragma unroll
    for (int piece = 0; piece < Warp::PIECES; piece++)
        parts[piece][warp][lane_index()] = sums.piece(piece);
    __syncthreads();
    for (int piece = warp; piece < Warp::PIECES; piece += WARPS)
        store_piece<Warp::TOKENS>(p, first_token, first_row, p.n, piece,
                                  add_parts({}, parts[piece][0], WARPS));
}

void w4a16(int m, int n, int k, const bf16 *x, const uint8_t *w, const bf16 *scales, const uint8_t *zeros,
           bf16 *y)
{
    launch<mma_kernel>({dim3(ceil_div(n, WARP_ROWS), ceil_div(m, Warp::TOKENS)), 32 * WARPS},
                       Product{m, n, k, x, w, scales, zeros, y});
}
