// One step along K of one tile: its layout in shared memory, the copies that fill it, and its product.
#pragma once
#include "../common/fragment.cuh"
#include "../common/schedule.cuh"
#include "ptx.cuh"

constexpr int DEPTH = BOX_COLS; // of a step

// Where a block's steps come from. The blocks of a cluster hold tiles one above the other, which share B.
struct Feed {
    const CUtensorMap &a, &b;
    int cluster = 1, rank = 0; // one block or two
    uint64_t a_policy = l2_policy(false), b_policy = l2_policy(false);
};

// Each of GROUPS warpgroups owns 64 rows of the tile. A step is one box of A, then COLS / 64 boxes of B,
// which stays as it lies in memory: wgmma transposes it on the way in.
template <int GROUPS, int COLS_> struct Tile {
    static constexpr int ROWS = 64 * GROUPS, COLS = COLS_, WARPS = 4 * GROUPS, BOXES = COLS / BOX_COLS;
    static constexpr int ROW_BYTES = BOX_COLS * sizeof(half);
    static constexpr int A_BYTES = ROWS * ROW_BYTES, BOX_BYTES = DEPTH * ROW_BYTES;
    static constexpr int BYTES = A_BYTES + BOXES * BOX_BYTES;
    static_assert(COLS % BOX_COLS == 0 && COLS <= 256);

    using Sums = float[COLS / 8][4]; // a warp's 16 rows

    static CUtensorMap map_a(const Problem &p)
    {
        return tensor_map(p.a, p.m, p.lda, ROWS);
    }

    static CUtensorMap map_b(const Problem &p, int cluster = 1)
    {
        return tensor_map(p.b, p.k, p.n, DEPTH / cluster);
    }

    // Called by one thread. In a cluster, each block fetches its share of B's rows for all of them.
    __device__ static void load(uint32_t stage, uint32_t barrier, const Feed &feed, const Job &job, int step)
    {
        barrier_expect(barrier, BYTES);
        load_box(stage, feed.a, job.row, step * DEPTH, barrier, feed.a_policy);
        const int share = feed.rank * DEPTH / 2;
#pragma unroll
        for (int box = 0; box < BOXES; box++) {
            const uint32_t to = stage + A_BYTES + box * BOX_BYTES + share * ROW_BYTES;
            const int row = step * DEPTH + share, col = job.col + box * BOX_COLS;
            if (feed.cluster == 1)
                load_box(to, feed.b, row, col, barrier, feed.b_policy);
            else
                multicast_box(to, feed.b, row, col, barrier, feed.b_policy, feed.cluster);
        }
    }

    // Starts the step's product as one wgmma group. Unless `add` is set it overwrites the sums.
    __device__ static void multiply(Sums &sum, uint32_t stage, int warp, bool add)
    {
        const uint64_t a = matrix_descriptor(stage + warp / 4 * 64 * ROW_BYTES, 0);
        const uint64_t b = matrix_descriptor(stage + A_BYTES, BOX_BYTES);
        wgmma_begin();
#pragma unroll
        for (int k = 0; k < DEPTH; k += 16) // a descriptor counts in units of 16 bytes
            wgmma(sum, a + k * sizeof(half) / 16, b + k * ROW_BYTES / 16, add || k > 0);
        wgmma_commit();
    }
};
