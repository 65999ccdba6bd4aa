// The kernel of the upper rungs: resident blocks work through a schedule of jobs. Copies run ahead of the
// arithmetic by whole steps, and ldmatrix by up to a slice, across the ends of tiles too.
#pragma once
#include "stream.cuh"

// Where loads and copies stand among a step's rows of mma. The compiler moves them about, and not for the
// better when registers are short, so the values in use come from a search.
template <int LATE_, int TURN_, int LOAD_ROWS_, int FIRST_COPY_, int BURST_ROWS_> struct Order {
    static constexpr int LATE = LATE_;           // fragments of A that are loaded only in their own slice
    static constexpr int TURN = TURN_;           // the row of each slice at which the next one's loads start
    static constexpr int LOAD_ROWS = LOAD_ROWS_; // and the rows over which they are spread
    static constexpr int FIRST_COPY = FIRST_COPY_, BURST_ROWS = BURST_ROWS_; // copies come in a few bursts
};

template <class Tile_, int A_SLOTS, int B_SLOTS, class Order = Order<0, 0, 2, 0, Tile_::DOWN + 1>>
struct Pipeline {
    using Tile = Tile_;
    using A = typename Tile::A;
    using B = typename Tile::B;
    static constexpr int BYTES = A_SLOTS * A::BYTES + B_SLOTS * B::BYTES;
    static_assert(A_SLOTS >= 2 && B_SLOTS >= A_SLOTS && Tile::SLICES % 2 == 0);

    // If A has fewer stages, its copies are more urgent: they go first, as a group of their own.
    static constexpr bool URGENT = A_SLOTS < B_SLOTS;
    static constexpr int PENDING = URGENT ? 2 * A_SLOTS - 3 : A_SLOTS - 2;

    static constexpr int AHEAD = Tile::Slice::FRAGMENTS - Order::LATE, LOAD_ROWS = Order::LOAD_ROWS;
    static constexpr int BARRIER_ROW = (Tile::SLICES - 1) * Tile::DOWN + Order::TURN;
    static constexpr int BURSTS = smaller(3, ceil_div(BARRIER_ROW - Order::FIRST_COPY, Order::BURST_ROWS));
    static_assert(Order::TURN + LOAD_ROWS <= Tile::DOWN && BURSTS > 0);

    // Without the shuffle, the compiler would read a slow special register in every step.
    __device__ static uint32_t base()
    {
        return __shfl_sync(~0u, shared_base(), 0);
    }

    const Work &work;
    Stream<A, Tile::DEPTH, A_SLOTS> a{work, base()};
    Stream<B, Tile::DEPTH, B_SLOTS> b{work, base() + A_SLOTS *A::BYTES};
    typename Tile::Slice slices[2];

    __device__ void fill()
    {
#pragma unroll 1
        for (int stage = 0; stage < B_SLOTS - 1; stage++) {
            if (stage < A_SLOTS - 1)
                a.fill();
            if (URGENT)
                commit_copies();
            b.fill();
            commit_copies();
        }
        await_copies<PENDING>();
        slices[0].load(a.reading, b.reading, 0, 0, AHEAD);
    }

    __device__ void copy_at(int row) const
    {
        constexpr int COPIES = A::COPIES + B::COPIES;
#pragma unroll
        for (int i = 0; i < COPIES; i++) {
            if (Order::FIRST_COPY + i * BURSTS / COPIES * Order::BURST_ROWS != row)
                continue;
            if (i < A::COPIES)
                a.source.copy_one(a.writing, i);
            else
                b.source.copy_one(b.writing, i - A::COPIES);
            if (URGENT && i == A::COPIES - 1)
                commit_copies();
        }
    }

    template <int SLICE> __device__ void multiply(typename Tile::Sums &sum)
    {
        auto &now = slices[SLICE % 2], &next = slices[1 - SLICE % 2];
        now.load(a.reading, b.reading, SLICE, AHEAD);
#pragma unroll
        for (int i = 0; i < Tile::DOWN; i++) {
            const int part = i - Order::TURN;
            // The last slice is in registers, so one barrier both frees this stage and opens the next.
            if (SLICE == Tile::SLICES - 1 && part == 0) {
                commit_copies();
                await_copies<PENDING>();
                a.turn();
                b.turn();
            }
            if (part >= 0 && part < LOAD_ROWS)
                next.load(a.reading, b.reading, (SLICE + 1) % Tile::SLICES, part * AHEAD / LOAD_ROWS,
                          (part + 1) * AHEAD / LOAD_ROWS);
            copy_at(SLICE * Tile::DOWN + i);
            now.multiply(sum, i);
        }
        if constexpr (SLICE + 1 < Tile::SLICES)
            multiply<SLICE + 1>(sum);
    }

    __device__ void run()
    {
        fill();
#pragma unroll 1
        for (int index = blockIdx.x; index < work.schedule.jobs(); index += work.workers) {
            typename Tile::Sums sum = {};
            // The innermost loop has no branch: it runs until this job ends, or a stream's does.
#pragma unroll 1
            for (int left = work.schedule.job(index).steps, steps; left > 0; left -= steps) {
                steps = smaller(left, smaller(a.steps_left, b.steps_left));
                int step = steps;
#pragma unroll 1
                do
                    multiply<0>(sum);
                while (--step > 0);
                a.count(steps);
                b.count(steps);
            }
            const Job job = work.schedule.job(index);
            if (!Tile::WHOLE && work.partials != nullptr)
                Tile::store(work.partials + size_t(job.split) * work.p.m * work.p.n, work.p, job, sum);
            else
                Tile::store(work.p.c, work.p, job, sum);
        }
        await_copies<0>();
    }
};

template <class Block>
static __global__ void __launch_bounds__(Block::Tile::THREADS, 1)
    pipeline_kernel(const __grid_constant__ Work work)
{
    Block{work}.run();
}

template <class Block> static void launch_pipeline(const Problem &p, int band_rows, int splits)
{
    constexpr auto KERNEL = pipeline_kernel<Block>;
    using Tile = typename Block::Tile;
    static int blocks_per_sm;
    if (blocks_per_sm == 0) {
        check(cudaFuncSetAttribute(KERNEL, cudaFuncAttributeMaxDynamicSharedMemorySize, Block::BYTES));
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, KERNEL, Tile::THREADS,
                                                            Block::BYTES));
    }
    Schedule schedule(p.m, p.n, p.k, Tile::ROWS, Tile::COLS, Tile::DEPTH, band_rows, splits);
    const int blocks = schedule.workers(sm_count() * blocks_per_sm);
    schedule.winding = schedule.band_tiles.value > blocks; // else each SM can keep its columns of B
    with_splits<false>(p, schedule.splits, [&](float *partials) {
        launch<KERNEL>({unsigned(blocks), Tile::THREADS, Block::BYTES}, Work{p, schedule, blocks, partials});
    });
}

// What a block may have on an A100, and on every later card.
constexpr int A100_SHARED_BYTES = 163 * 1024, LEAST_SHARED_BYTES = 99 * 1024;

static inline bool has_shared(int bytes)
{
    return bytes <= device_attribute<cudaDevAttrMaxSharedMemoryPerBlockOptin>();
}

template <class Tile, int MOST_STAGES> static void run_pipeline(const Problem &p, int band_rows, int splits)
{
    constexpr int MANY = smaller(MOST_STAGES, A100_SHARED_BYTES / Tile::BYTES);
    constexpr int FEW = smaller(MOST_STAGES, LEAST_SHARED_BYTES / Tile::BYTES);
    if (has_shared(MANY * Tile::BYTES))
        launch_pipeline<Pipeline<Tile, MANY, MANY>>(p, band_rows, splits);
    else
        launch_pipeline<Pipeline<Tile, FEW, FEW>>(p, band_rows, splits);
}
