// One step along K of one tile: its layout in shared memory, the copies that fill it, and its product.
#pragma once
#include "../common/copy.cuh"
#include "../common/fragment.cuh"
#include "../common/schedule.cuh"
#include "ptx.cuh"

// Each warp owns WARP_ROWS x WARP_COLS of the tile, and works through a step in slices 16 deep.
template <int ROWS_, int COLS_, int DEPTH_, int WARP_ROWS = 64, int WARP_COLS = 64> struct Tile {
    static constexpr int ROWS = ROWS_, COLS = COLS_, DEPTH = DEPTH_, SLICES = DEPTH / 16;
    static constexpr int THREADS = 32 * (ROWS / WARP_ROWS) * (COLS / WARP_COLS);
    static constexpr int DOWN = WARP_ROWS / 16, ACROSS = WARP_COLS / 8; // a warp's pieces
    using A = Panel<ROWS, DEPTH, THREADS, true>;
    using B = Panel<DEPTH, COLS, THREADS, true>;
    static constexpr int BYTES = A::BYTES + B::BYTES;

    using Sums = float[DOWN][ACROSS][4];

    __device__ static int warp_row()
    {
        return threadIdx.x / 32 / (COLS / WARP_COLS) * WARP_ROWS;
    }

    __device__ static int warp_col()
    {
        return threadIdx.x / 32 % (COLS / WARP_COLS) * WARP_COLS;
    }

    // The steps of one job, in order.
    struct Feed {
        typename A::Source a;
        typename B::Source b;

        __device__ Feed(const Problem &p, const Job &job)
            : a(p.a, p.m, p.lda, job.row, job.first * DEPTH), b(p.b, p.k, p.n, job.first * DEPTH, job.col)
        {
        }

        __device__ void copy(uint32_t stage, int part = 0, int parts = 1) const
        {
            a.copy(stage, part, parts);
            b.copy(stage + A::BYTES, part, parts);
        }

        __device__ void advance()
        {
            a.move_right();
            b.move_down();
        }
    };

    // A warp's operands for one slice.
    struct Slice {
        uint32_t a[DOWN][4], b[ACROSS / 2][4];

        // The swizzle is an exclusive or, so a lane's addresses all follow from its first in a constant way.
        __device__ void load(uint32_t stage, int slice)
        {
            const int row = lane_index() % 16, chunk = lane_index() / 16;
            const uint32_t first_a = A::offset(warp_row() + row, chunk);
            const uint32_t first_b = B::offset(row, warp_col() / CHUNK + chunk);
#pragma unroll
            for (int i = 0; i < DOWN; i++)
                load_matrices(a[i], stage + (first_a ^ 32 * slice) + A::offset(16 * i, 0));
#pragma unroll
            for (int j = 0; j < ACROSS / 2; j++)
                load_matrices_transposed(b[j],
                                         stage + A::BYTES + (first_b ^ 32 * j) + B::offset(16 * slice, 0));
        }

        // Back and forth, so that each mma shares an operand with the one before.
        __device__ void multiply(Sums &sum) const
        {
#pragma unroll
            for (int i = 0; i < DOWN; i++)
#pragma unroll
                for (int n = 0; n < ACROSS; n++) {
                    const int j = i % 2 ? ACROSS - 1 - n : n;
                    mma(sum[i][j], a[i], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]);
                }
        }
    };

    template <class T> __device__ static void store(T *to, const Problem &p, const Job &job, const Sums &sum)
    {
#pragma unroll
        for (int i = 0; i < DOWN; i++)
            store_pieces(to, p, job.row + warp_row() + 16 * i, job.col + warp_col(), sum[i]);
    }
};
