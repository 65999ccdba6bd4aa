// Estimates the time of a plan, in microseconds. The constants are a fit to the times of the plausible plans
// for about 400 drawn shapes in f16 on an H100. Counted in bytes, they serve the other types too.
#pragma once
#include <initializer_list>
#include <math.h>

#include "../common/product.cuh"
#include "persistent.cuh"

// One instance of the persistent kernel.
template <class P> struct Kernel {
    int rows, cols;
    bool swapped, one_wave;
    int box_rows; // of B
    int stages;
    void (*run)(const P &, const Plan &);
};

template <class P> static int steps_of(const P &p)
{
    return ceil_div(p.k, ROW_BYTES / sizeof(*p.a));
}

// The bytes from one row of an operand to the next, as far as its alignment goes.
template <class P> static int a_pitch(const P &p)
{
    return p.lda % ROW_BYTES * sizeof(*p.a);
}

template <class P> static int b_pitch(const P &p)
{
    return (P::K_MAJOR ? p.k : p.n) % ROW_BYTES * sizeof(*p.b);
}

template <class P> struct Model {
    const P &p;
    const Kernel<P> &kernel;
    const Plan &plan;

    // Tiles, jobs and workers are those of whole clusters.
    const int blocks = plan.cluster.blocks(), available = resident_clusters(blocks);
    const int down = ceil_div(p.m, kernel.rows *plan.cluster.down);
    const int across = ceil_div(p.n, kernel.cols *plan.cluster.across);
    const int jobs = down * across * plan.splits, waves = ceil_div(jobs, available), tails = plan.tails.count;
    const int workers = tails > 0 ? Assignment::workers_with_tails(jobs, tails, available)
                                  : ceil_div(jobs, waves);
    const float busy = float(workers) * blocks / sm_count();
    const float area = P::MATRICES * kernel.rows * kernel.cols / (128.0f * 256);
    const float a_mb = 1e-6f * sizeof(*p.a) * p.m * p.k,
                b_mb = 1e-6f * sizeof(*p.b) * P::MATRICES * p.k * p.n, c_mb = 2e-6f * p.m * p.n;

    // Unless B is K-major, a tile can also start inside a cache line because of its width.
    const int tile_pitch = b_pitch(p) | (P::K_MAJOR || p.n <= kernel.cols ? 0 : 2 * kernel.cols % ROW_BYTES);
    // A grid that takes over half of the chip, but not all, lands unevenly beside that of the call before.
    const float uneven = 2 * workers > available ? 1 - float(workers) / available : 0;

    float us() const
    {
        const float start_and_end = 2.1f + 0.383f * uneven + 1.78f * area * busy;
        const float add_splits = plan.splits > 1 ? 1.78f + 0.964f * plan.splits * c_mb : 0;
        const float add_tails = tails * (0.325f + 1.69f * area);
        return start_and_end + slowest({sm_us(), memory_us()}) + add_splits + add_tails;
    }

  private:
    // Things that overlap take a little longer than the slowest of them.
    static float slowest(std::initializer_list<float> times)
    {
        float sum = 0;
        for (const float us : times)
            sum += (us * us * us) * (us * us * us);
        return sqrtf(cbrtf(sum));
    }

    // The time of the SM that finishes last. A spare worker is late if its tails outlast the owners' last
    // jobs.
    float sm_us() const
    {
        const float step = step_us();
        const int steps = ceil_div(steps_of(p), plan.splits), cut = jobs % workers;
        const int rounds = tails > 0 ? ceil_div(cut * tails, workers - cut) : 0;
        const float last_wave = fmaxf((steps - tails * plan.tails.steps) * step,
                                      rounds * (plan.tails.steps * step + 0.995f + 3.0f * area));
        const float between_tiles = 0.703f + (kernel.swapped                ? 1.71f * area
                                              : kernel.cols % BOX_COLS != 0 ? 0.375f
                                                                            : 0);
        return (waves - 1) * (steps * step + between_tiles) + last_wave + 0.473f * area;
    }

    // A step waits for the tensor cores; for the SM's own port to L2; for
    // the latency that its stages cannot cover; and for L2, which all SMs share.
    float step_us() const
    {
        const int a_lines = smaller(kernel.rows, p.m),
                  b_lines = P::MATRICES * round_up(smaller(kernel.cols, p.n), P::K_MAJOR ? 1 : BOX_COLS);
        return slowest({0.646f * area, 0.964e-3f * (a_lines + b_lines), 0.903f / kernel.stages,
                        1.77e-3f * busy * l2_requests(a_lines, b_lines)});
    }

    // What a block asks of L2 in one step. Rows that start inside a cache line cost more requests, and inside
    // a sector more still. The chip merges some requests of SMs that read the same line, most of all those of
    // two neighbours that are in no cluster and read whole lines.
    float l2_requests(int a_lines, int b_lines) const
    {
        const auto per_line = [](int pitch, float inside_line, float inside_sector) {
            return pitch % ROW_BYTES == 0 ? 1 : pitch % 32 == 0 ? inside_line : inside_sector;
        };
        const int band = smaller(down, ceil_div(plan.band_rows, kernel.rows * plan.cluster.down));
        const float wave = float(smaller(workers, jobs)) / plan.splits;
        const float b_readers = fminf(down, fmaxf(band, wave / across)),
                    a_readers = fmaxf(1, wave / b_readers);
        const float of_a = a_lines * per_line(a_pitch(p), 1.05f, 1.76f) / plan.cluster.across;
        const float of_b = b_lines * per_line(tile_pitch, 1.05f, 1.85f) / plan.cluster.down;
        const float neighbours = blocks == 1 && tile_pitch % ROW_BYTES == 0 ? 2 - 1.0f / band : 1;
        return of_a / (1 + 0.0069f * (a_readers - 1)) + of_b / (1 + 0.0069f * (b_readers - 1)) / neighbours;
    }

    // Each wave reads the smaller operand again, unless it stays in L2. An operand that several clusters read
    // costs a little more.
    float memory_us() const
    {
        const float smaller_mb = fminf(a_mb, b_mb),
                    again = (waves - 1) * smaller_mb * fminf(1, smaller_mb / 25);
        const float shared = a_mb * (1 - 1.0f / across) + b_mb * (1 - 1.0f / down);
        const float crooked =
            (a_pitch(p) % ROW_BYTES == 0 ? 0 : a_mb) +
            (tile_pitch % ROW_BYTES == 0 ? 0 : b_mb * BOX_COLS / (kernel.cols * plan.cluster.across));
        const float us = 0.33f * (a_mb + b_mb + again) + 0.344f * c_mb + 0.0483f * shared + 0.0219f * crooked;
        return us * (1 + 0.0942f * uneven);
    }
};
