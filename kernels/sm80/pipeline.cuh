// The kernel of the upper rungs: resident blocks work through a schedule of jobs. Copies run ahead of the
// arithmetic by SLOTS - 1 steps, and ldmatrix by one slice, across the ends of tiles too.
#pragma once
#include "tile.cuh"

// The steps of all the jobs of one block, as one stream of copies.
template <class Tile> struct Stream {
    const Problem &p;
    const Schedule &schedule;
    int index = blockIdx.x;
    int steps_left = schedule.job(index).steps;
    typename Tile::Feed feed{p, schedule.job(index)};

    // Ends a step. Past the last job the copies only write zeros, which keeps the count of groups regular.
    __device__ void commit()
    {
        commit_copies();
        feed.advance();
        if (--steps_left != 0)
            return;
        index += gridDim.x;
        Job next = {p.m, p.n, 0, -1, 0};
        if (index < schedule.jobs())
            next = schedule.job(index);
        feed = typename Tile::Feed(p, next);
        steps_left = next.steps;
    }
};

template <class Tile, int SLOTS>
static __global__ void __launch_bounds__(Tile::THREADS)
    pipeline_kernel(const __grid_constant__ Problem p, const __grid_constant__ Schedule schedule,
                    float *partials)
{
    static_assert(SLOTS >= 2 && Tile::SLICES % 2 == 0);
    const uint32_t first = shared_base(), last = first + (SLOTS - 1) * Tile::BYTES;
    Stream<Tile> stream{p, schedule};
#pragma unroll 1
    for (uint32_t stage = first; stage != last; stage += Tile::BYTES) {
        stream.feed.copy(stage);
        stream.commit();
    }
    await_copies<SLOTS - 2>();

    uint32_t reading = first, writing = last;
    typename Tile::Slice slices[2];
    slices[0].load(reading, 0);
    for (int index = blockIdx.x; index < schedule.jobs(); index += gridDim.x) {
        typename Tile::Sums sum = {};
#pragma unroll 1
        for (int steps = schedule.job(index).steps; steps > 0; steps--) {
#pragma unroll
            for (int i = 0; i < Tile::SLICES - 1; i++) {
                slices[(i + 1) % 2].load(reading, i + 1);
                stream.feed.copy(writing, i, Tile::SLICES - 1);
                slices[i % 2].multiply(sum);
            }
            // The last slice is in registers, so one barrier both frees this stage and opens the next.
            stream.commit();
            await_copies<SLOTS - 2>();
            writing = reading;
            reading = reading == last ? first : reading + Tile::BYTES;
            slices[0].load(reading, 0);
            slices[1].multiply(sum);
        }
        const Job job = schedule.job(index);
        if (partials != nullptr)
            Tile::store(partials + size_t(job.split) * p.m * p.n, p, job, sum);
        else
            Tile::store(p.c, p, job, sum);
    }
    await_copies<0>();
}

template <class Tile, int SLOTS> static void launch_pipeline(const Problem &p, int band_rows, int splits)
{
    constexpr auto KERNEL = pipeline_kernel<Tile, SLOTS>;
    constexpr int BYTES = SLOTS * Tile::BYTES;
    static int blocks_per_sm;
    if (blocks_per_sm == 0) {
        check(cudaFuncSetAttribute(KERNEL, cudaFuncAttributeMaxDynamicSharedMemorySize, BYTES));
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, KERNEL, Tile::THREADS, BYTES));
    }
    const Schedule schedule(p.m, p.n, p.k, Tile::ROWS, Tile::COLS, Tile::DEPTH, band_rows, splits);
    const int blocks = schedule.workers(sm_count() * blocks_per_sm);
    with_splits<false>(p, schedule.splits, [&](float *partials) {
        launch<KERNEL>({unsigned(blocks), Tile::THREADS, BYTES}, p, schedule, partials);
    });
}

// With no more stages than fit in an A100's shared memory, or else in the 99 KiB that every later card has.
template <class Tile, int MOST_STAGES> static void run_pipeline(const Problem &p, int band_rows, int splits)
{
    constexpr int MANY = smaller(MOST_STAGES, 163 * 1024 / Tile::BYTES);
    constexpr int FEW = smaller(MOST_STAGES, 99 * 1024 / Tile::BYTES);
    if (MANY * Tile::BYTES <= device_attribute<cudaDevAttrMaxSharedMemoryPerBlockOptin>())
        launch_pipeline<Tile, MANY>(p, band_rows, splits);
    else
        launch_pipeline<Tile, FEW>(p, band_rows, splits);
}
