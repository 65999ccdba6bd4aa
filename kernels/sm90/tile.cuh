// One step along K of one tile: its layout in shared memory, and its product.
#pragma once
#include "../common/fragment.cuh"
#include "ptx.cuh"

// A step is 128 bytes deep. It holds the tile's rows of A, then its columns of B. If P's B is K-major, each
// column is one row in shared memory, like those of A. Otherwise B stays as it lies in memory, in boxes of 64
// columns, and wgmma transposes it on the way in.
//
// Each of GROUPS warpgroups owns 64 rows of the tile, and has WIDTH sums for each. wgmma allows almost any
// WIDTH, but only 64 rows. So a SWAPPED tile computes its own transpose: each warpgroup owns 64 columns, and
// WIDTH counts rows, which can then be fitted closely to the shape. Where two matrices take B's place, each
// has half of WIDTH.
template <class P, int GROUPS, int WIDTH, bool SWAPPED_ = false> struct Tile {
    using Product = P;
    using In = typename P::In;
    static constexpr bool SWAPPED = SWAPPED_;
    static constexpr int ROWS = SWAPPED ? WIDTH / P::MATRICES : 64 * GROUPS;
    static constexpr int COLS = SWAPPED ? 64 * GROUPS : WIDTH / P::MATRICES;
    static constexpr int DEPTH = ROW_BYTES / sizeof(In), WARPS = 4 * GROUPS, PIECES = WIDTH / 8;
    static constexpr int LOADED_COLS = P::K_MAJOR ? COLS : round_up(COLS, BOX_COLS); // boxes come whole
    static constexpr int A_BYTES = ROWS * ROW_BYTES, B_BYTES = LOADED_COLS * ROW_BYTES;
    static constexpr int BYTES = A_BYTES + P::MATRICES * B_BYTES;
    // The tensor cores keep only about 14 bits of a sum of fp8 products. So each step starts from zero, in
    // registers of its own, and is then added to the sums in f32 (promoted).
    static constexpr bool PROMOTED = sizeof(In) == 1;
    // The sums are cut into parts, with a wgmma for each, if one cannot reach them all or registers are
    // short.
    static constexpr int PARTS = WIDTH > (PROMOTED ? 192 : 256) || (SWAPPED && P::MATRICES == 2) ? 2 : 1;
    static_assert(ROWS <= 256 && (P::K_MAJOR || PARTS == 1));
    static_assert(!SWAPPED || PARTS == P::MATRICES);

    using Sums = float[PIECES][4]; // a warp's 16 rows, or its 16 columns if SWAPPED
    using Part = float[PIECES / PARTS][4];

    // Starts the step's product as one wgmma group. Unless `add` is set it overwrites the sums.
    __device__ static void multiply(Sums &sum, uint32_t stage, int warp, bool add)
    {
        wgmma_begin();
#pragma unroll
        for (int part = 0; part < PARTS; part++)
            multiply_part(reinterpret_cast<Part *>(sum)[part], stage, warp, part, add);
        wgmma_commit();
    }

    // Adds a step to promoted sums. While the last part is in the tensor cores it calls meanwhile(), and as
    // soon as that has read the stage, release().
    template <class Meanwhile, class Release>
    __device__ static void promote(Sums &sum, uint32_t stage, int warp, Meanwhile meanwhile, Release release)
    {
#pragma unroll
        for (int part = 0; part < PARTS; part++) {
            Part step;
            wgmma_begin();
            multiply_part(step, stage, warp, part, false);
            wgmma_commit();
            if (part == PARTS - 1)
                meanwhile();
            wgmma_finish(step);
            if (part == PARTS - 1)
                release();
#pragma unroll
            for (int i = 0; i < PIECES / PARTS; i++)
#pragma unroll
                for (int j = 0; j < 4; j++)
                    sum[part * PIECES / PARTS + i][j] += step[i][j];
        }
    }

  private:
    __device__ static void multiply_part(Part &sum, uint32_t stage, int warp, int part, bool add)
    {
        constexpr int GROUP_BYTES = 64 * ROW_BYTES; // 64 rows of A, or 64 columns of B
        const uint32_t own = warp / 4 * GROUP_BYTES;
        const uint64_t a = matrix_descriptor(stage + (SWAPPED ? 0 : own), 0);
        // A descriptor counts in units of 16 bytes, and a wgmma takes 32 bytes of K.
        const uint64_t b = matrix_descriptor(stage + A_BYTES + (SWAPPED ? own : 0), GROUP_BYTES) +
                           part * (BYTES - A_BYTES) / PARTS / 16;
#pragma unroll
        for (int slice = 0; slice < ROW_BYTES / 32; slice++) {
            const uint64_t of_a = a + 2 * slice, of_b = b + (P::K_MAJOR ? 2 : ROW_BYTES) * slice;
            if constexpr (SWAPPED)
                wgmma<In, !P::K_MAJOR, false>(sum, of_b, of_a, add || slice > 0);
            else
                wgmma<In, false, !P::K_MAJOR>(sum, of_a, of_b, add || slice > 0);
        }
    }
};
