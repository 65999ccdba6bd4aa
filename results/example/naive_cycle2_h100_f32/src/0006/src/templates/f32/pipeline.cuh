// The kernel of the upper rungs. Both operands arrive by cp.async, several steps ahead, and leave shared
// memory four floats at a time, one value of k ahead, so nearly every instruction that a warp issues is a
// multiply-add.
#pragma once
#include <type_traits>

#include "../common/copy.cuh"
#include "../common/schedule.cuh"

__device__ inline void load_four(float *to, uint32_t from)
{
    asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(to[0]), "=f"(to[1]), "=f"(to[2]), "=f"(to[3])
                 : "r"(from)
                 : "memory");
}

// A ROWS x DEPTH piece of A, turned on its side as it is copied, one float at a time. A warp takes eight
// floats from each of four rows: whole sectors of global memory and, thanks to the padding, 32 different
// banks.
template <int ROWS, int DEPTH, int THREADS> struct TurnedPanel {
    static constexpr int ROW_BYTES = (ROWS + 4) * sizeof(float), BYTES = DEPTH * ROW_BYTES;
    static_assert(DEPTH % 8 == 0 && ROWS % (THREADS / 8) == 0);

    struct Source {
        const float *from;
        int stride, rows_left, cols_left;

        __device__ Source(const float *matrix, int rows, int cols, int row, int col)
            : from(matrix + size_t(row + threadIdx.x / 8) * cols + col + threadIdx.x % 8), stride(cols),
              rows_left(rows - row - threadIdx.x / 8), cols_left(cols - col - threadIdx.x % 8)
        {
        }

        __device__ void copy(uint32_t panel) const
        {
            const uint32_t first = panel + threadIdx.x % 8 * ROW_BYTES + threadIdx.x / 8 * sizeof(float);
#pragma unroll
            for (int row = 0; row < ROWS; row += THREADS / 8)
#pragma unroll
                for (int k = 0; k < DEPTH; k += 8)
                    copy_float(first + k * ROW_BYTES + row * sizeof(float), from + size_t(row) * stride + k,
                               row < rows_left && k < cols_left);
        }

        __device__ void move_right()
        {
            from += DEPTH;
            cols_left -= DEPTH;
        }
    };
};

// A thread owns PATCH_ROWS x PATCH_COLS of the tile, in 4 x 4 squares. A warp's lanes are 4 down and 8
// across, so each of its reads is one run of shared memory, and each of its stores fills whole lines of C.
// If A is TRANSPOSED already, as k rows of lda, it is copied in whole chunks like B.
template <int ROWS_, int COLS_, int DEPTH_, int PATCH_ROWS, int PATCH_COLS, bool TRANSPOSED_> struct Tile {
    static constexpr bool TRANSPOSED = TRANSPOSED_;
    static constexpr int ROWS = ROWS_, COLS = COLS_, DEPTH = DEPTH_;
    static constexpr int WARP_ROWS = 4 * PATCH_ROWS, WARP_COLS = 8 * PATCH_COLS;
    static constexpr int THREADS = 32 * (ROWS / WARP_ROWS) * (COLS / WARP_COLS);
    static constexpr int RESIDENT = (PATCH_ROWS * PATCH_COLS > 64 ? 256 : 512) / THREADS; // per SM
    using A =
        std::conditional_t<TRANSPOSED, Panel<DEPTH, ROWS, THREADS, false>, TurnedPanel<ROWS, DEPTH, THREADS>>;
    using B = Panel<DEPTH, COLS, THREADS, false>;
    static constexpr int BYTES = A::BYTES + B::BYTES;
    static_assert(ROWS % WARP_ROWS == 0 && COLS % WARP_COLS == 0 && DEPTH % 2 == 0);

    using Sums = float[PATCH_ROWS][PATCH_COLS];

    __device__ static int first_row()
    {
        return threadIdx.x / 32 / (COLS / WARP_COLS) * WARP_ROWS + threadIdx.x % 32 / 8 * 4;
    }

    __device__ static int first_col()
    {
        return threadIdx.x / 32 % (COLS / WARP_COLS) * WARP_COLS + threadIdx.x % 8 * 4;
    }

    // A thread's operands for one value of k.
    struct Slice {
        float a[PATCH_ROWS], b[PATCH_COLS];

        __device__ void load(uint32_t stage, int k)
        {
#pragma unroll
            for (int i = 0; i < PATCH_ROWS; i += 4)
                load_four(a + i, stage + k * A::ROW_BYTES + (first_row() + 4 * i) * sizeof(float));
#pragma unroll
            for (int j = 0; j < PATCH_COLS; j += 4)
                load_four(b + j, stage + A::BYTES + (k * COLS + first_col() + 8 * j) * sizeof(float));
        }

        // Back and forth, so that each multiply-add reuses an operand of the one before.
        __device__ void multiply(Sums &sum) const
        {
#pragma unroll
            for (int i = 0; i < PATCH_ROWS; i++)
#pragma unroll
                for (int n = 0; n < PATCH_COLS; n++) {
                    const int j = i % 2 ? PATCH_COLS - 1 - n : n;
                    sum[i][j] = fmaf(a[i], b[j], sum[i][j]);
                }
        }
    };

    // Adding zero forces a copy. Stored directly, four sums would need four consecutive registers, and so
    // share a register bank with the four values of B that they go with: a stall in nearly every
    // multiply-add.
    __device__ static void store(float *to, const Problem &p, const Job &job, const Sums &sum)
    {
#pragma unroll
        for (int i = 0; i < PATCH_ROWS; i++)
#pragma unroll
            for (int j = 0; j < PATCH_COLS; j += 4) {
                const int row = job.row + first_row() + i / 4 * 16 + i % 4;
                const int col = job.col + first_col() + 8 * j;
                if (row < p.m && col < p.n)
                    *reinterpret_cast<float4 *>(to + size_t(row) * p.n + col) = {
                        sum[i][j] + 0.0f, sum[i][j + 1] + 0.0f, sum[i][j + 2] + 0.0f, sum[i][j + 3] + 0.0f};
            }
    }
};

// blockIdx.y picks one of several products whose matrices lie end to end.
template <class Tile, int SLOTS>
static __global__ void __launch_bounds__(Tile::THREADS, Tile::RESIDENT)
    pipeline_kernel(const Problem p, const Schedule schedule, float *out)
{
    const Job job = schedule.job(blockIdx.x);
    const size_t product = blockIdx.y;
    const int from = job.first * Tile::DEPTH;
    using SourceA = typename Tile::A::Source;
    SourceA a = Tile::TRANSPOSED ? SourceA(p.a + product * p.k * p.lda, p.k, p.lda, from, job.row)
                                 : SourceA(p.a + product * p.m * p.lda, p.m, p.lda, job.row, from);
    typename Tile::B::Source b(p.b + product * p.k * p.n, p.k, p.n, from, job.col);
    const auto copy_step = [&](uint32_t stage) {
        a.copy(stage);
        b.copy(stage + Tile::A::BYTES);
        commit_copies();
        if constexpr (Tile::TRANSPOSED)
            a.move_down();
        else
            a.move_right();
        b.move_down();
    };

    const uint32_t first = shared_base(), last = first + (SLOTS - 1) * Tile::BYTES;
#pragma unroll 1
    for (uint32_t stage = first; stage != last; stage += Tile::BYTES)
        copy_step(stage);
    await_copies<SLOTS - 2>();

    uint32_t reading = first, writing = last;
    typename Tile::Sums sum = {};
    typename Tile::Slice even, odd;
    even.load(reading, 0);
#pragma unroll 1
    for (int step = 0; step < job.steps; step++) {
        copy_step(writing);
#pragma unroll
        for (int k = 0; k < Tile::DEPTH - 2; k += 2) {
            odd.load(reading, k + 1);
            even.multiply(sum);
            even.load(reading, k + 2);
            odd.multiply(sum);
        }
        odd.load(reading, Tile::DEPTH - 1);
        even.multiply(sum);
        // The last slice is in registers, so one barrier both frees this stage and opens the next.
        await_copies<SLOTS - 2>();
        writing = reading;
        reading = reading == last ? first : reading + Tile::BYTES;
        even.load(reading, 0);
        odd.multiply(sum);
    }
    await_copies<0>();
    Tile::store(out + (product + job.split) * p.m * p.n, p, job, sum);
}

// Runs several products, or one with K split, but not both.
template <class Tile, int SLOTS> static void run_pipeline(const Problem &p, int products, int splits = 1)
{
    const Schedule schedule(p.m, p.n, p.k, Tile::ROWS, Tile::COLS, Tile::DEPTH, 2048, splits);
    const Launch how = {dim3(schedule.jobs(), products), Tile::THREADS, SLOTS * Tile::BYTES};
    with_splits<false>(p, schedule.splits, [&](float *partials) {
        launch<pipeline_kernel<Tile, SLOTS>>(how, p, schedule, partials != nullptr ? partials : p.c);
    });
}
