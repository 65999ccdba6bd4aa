// How the upper rungs share a product out among blocks and warps, and where a block keeps what.
#pragma once
#include "task.cuh"

constexpr int MATH_WARPS = 8;
constexpr int STEP_GROUPS = 2; // in a step: 128 bytes of each row
constexpr int LARGEST_SPLIT = 4;
constexpr int PIECE_BYTES = 32 * sizeof(float4); // the sums of 16 rows and 8 tokens

// Room for exactly two blocks on an SM: one of this call, and one of the next.
constexpr int SHARED_BYTES = 113 * 1024;

// A strip is 16 rows. A warp has registers for the sums of so many.
__host__ __device__ constexpr int most_strips(int tokens)
{
    return tokens <= 8 ? 4 : tokens <= 16 ? 3 : 2;
}

// For a divisor of 1, 2, 4 or 8. A real division takes long enough to delay a block's first prefetch.
__device__ inline int over(int count, int divisor)
{
    return count >> (__ffs(divisor) - 1);
}

struct Plan {
    int tokens;               // of a tile: 8, 16, 24 or 32
    int row_tiles;            // which share the rows evenly
    int k_warps;              // 2, 4 or 8 warps take the groups in turn; the sets of so many share the strips
    int split = 1;            // 1, 2 or 4 blocks of a cluster each take a part of K
    int prefetched_steps = 0; // which L2 fetches while the previous kernel ends; if any, the launch is early
    int lead_steps = 0;       // the next kernel may start when so many are left to be copied
    unsigned call = 0;        // if not 0, it differs from that of the calls before; see is_crowded()
};

// A block's shared memory. First comes a ring of stages, each with a step's weights, x, scales and zeros.
// Then come the inbox for the sums of the cluster's other blocks, and the barriers.
struct Layout {
    int rows, strips, pieces;
    int tokens; // that are copied: the copy engine is slow to make up those beyond the last
    int longer; // so many tiles have all the rows, and the rest one fewer
    int run;    // of scales or zeros, which is longer than the tile: a copy must start on a 16-byte boundary
    int x, scales, zeros, run_bytes, stage_bytes; // all but the last two are offsets in a stage
    int stages, inbox, barriers;
    bool fits;

    Layout(const Product &p, const Plan &plan)
    {
        constexpr int BARRIER_BYTES = 512;
        rows = ceil_div(p.n, plan.row_tiles);
        longer = p.n - (rows - 1) * plan.row_tiles;
        strips = ceil_div(rows, 16);
        tokens = smaller(p.m, plan.tokens);
        pieces = strips * plan.tokens / 8;
        x = 16 * strips * STEP_GROUPS * GROUP / 2;
        scales = x + plan.tokens * STEP_GROUPS * GROUP * 2;
        run = 16 * strips + 16;
        zeros = scales + round_up(2 * run, 128);
        run_bytes = zeros - scales + round_up(run, 128);
        stage_bytes = round_up(scales + STEP_GROUPS * run_bytes, 1024);
        barriers = SHARED_BYTES - BARRIER_BYTES;
        inbox = barriers - ceil_div(pieces, plan.split) * (plan.split - 1) * PIECE_BYTES;
        const int sets = plan.k_warps / STEP_GROUPS; // a stage always serves the same warps
        stages = inbox / stage_bytes / sets * sets;
        fits = run <= 256 && strips <= MATH_WARPS / plan.k_warps * most_strips(plan.tokens) &&
               stages >= 2 * sets;
    }

    __device__ uint32_t full(int stage) const
    {
        return shared_base() + barriers + 16 * stage;
    }

    __device__ uint32_t empty(int stage) const
    {
        return full(stage) + 8;
    }

    __device__ uint32_t inbox_filled() const
    {
        return full(stages);
    }
};

// One block's work. The grid's sides are the parts of K, the tiles of tokens and the tiles of rows.
struct Job {
    int rank, row, end_row, token, first_group, end_group;

    __device__ Job(const Product &p, const Plan &plan, const Layout &layout)
    {
        const int steps = ceil_div(p.groups(), STEP_GROUPS);
        const auto row_of = [&](int i) { return i * (layout.rows - 1) + smaller(i, layout.longer); };
        const auto group_of = [&](int i) {
            return smaller(over(i * steps, plan.split) * STEP_GROUPS, p.groups());
        };
        rank = blockIdx.x;
        token = blockIdx.y * plan.tokens;
        row = row_of(blockIdx.z), end_row = row_of(blockIdx.z + 1);
        first_group = group_of(rank), end_group = group_of(rank + 1);
    }

    // The index of the first row's scale and zero.
    __device__ int first_scale(const Product &p, int group) const
    {
        return group * p.n + row;
    }
};
