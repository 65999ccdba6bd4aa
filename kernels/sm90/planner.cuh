// Chooses among the kernels and their plans by a model of time, whose constants are fitted to an H100.
#pragma once
#include <math.h>

#include "persistent.cuh"

struct Kernel {
    int rows, cols;
    void (*run)(const Problem &, const Plan &);
};

template <int GROUPS, int COLS>
constexpr Kernel KERNEL = {64 * GROUPS, COLS, run_persistent<Tile<GROUPS, COLS>, 8>};

constexpr Kernel KERNELS[] = {KERNEL<2, 256>, KERNEL<2, 192>, KERNEL<3, 128>, KERNEL<2, 128>,
                              KERNEL<1, 192>, KERNEL<2, 64>,  KERNEL<1, 128>, KERNEL<1, 64>};

struct Planned {
    Kernel kernel;
    Plan plan;
    float us = INFINITY;
};

struct Planner {
    explicit Planner(const Problem &problem) : p(problem)
    {
        for (const Kernel &kernel : KERNELS)
            for (int idle = 0; idle < (kernel.cols <= 128 ? 4 : 1); idle++) {
                consider(kernel, idle, 1);
                // Pairs halve the reads of B, but then wait for each other.
                const bool many = tiles(kernel.rows, kernel.cols) > sm_count();
                if (p.m > kernel.rows &&
                    (crooked(p.n) || crooked(p.lda) || (many && operand_bytes() > l2_bytes())))
                    consider(kernel, idle, 2);
            }
    }

    Planned best;

  private:
    const Problem &p;

    // Rows that start inside a cache line cost L2 more requests; inside a sector, more still.
    static bool crooked(int cols)
    {
        return cols % BOX_COLS != 0;
    }

    static float requests(int cols, float inside_line, float inside_sector)
    {
        return !crooked(cols) ? 1 : cols % 16 == 0 ? inside_line : inside_sector;
    }

    // The time of things that overlap, though never perfectly.
    static float overlapped(float a, float b, float c = 0)
    {
        return sqrtf(sqrtf(a * a * a * a + b * b * b * b + c * c * c * c));
    }

    static float l2_bytes()
    {
        return device_attribute<cudaDevAttrL2CacheSize>();
    }

    float operand_bytes() const
    {
        return float(sizeof(half)) * p.k * (float(p.m) + p.n);
    }

    int tiles(int rows, int cols) const
    {
        return ceil_div(p.m, rows) * ceil_div(p.n, cols);
    }

    void consider(const Kernel &kernel, int idle, int cluster)
    {
        const int rows = kernel.rows - 16 * idle, jobs = tiles(rows * cluster, kernel.cols) * cluster;
        if (idle > 0 && (jobs > sm_count() || rows >= p.m))
            return;
        const int most_splits = smaller(ceil_div(p.k, DEPTH) / 2, (idle > 0 ? 1 : 2) * sm_count() / jobs);
        for (int splits = 1; splits == 1 || splits <= most_splits; splits += 1 + splits / 6) {
            const float us = estimate(kernel, rows, cluster, jobs * splits, splits);
            if (us >= best.us)
                continue;
            // Neighbouring SMs should share the larger operand. If B can stay in L2, let each wave span it.
            const bool narrow = kernel.cols > rows * cluster || sizeof(half) * p.k * p.n > 0.75f * l2_bytes();
            best = {kernel, {narrow ? 1024 : 256, cluster, splits, idle}, us};
            best.plan.evict = operand_bytes() > l2_bytes() / (jobs * splits > sm_count() ? 1 : 2);
            best.plan.serpentine = best.plan.early = true;
        }
    }

    // A step waits for the tensor cores, for the SM's own port to L2, and for L2, which all SMs share.
    float estimate(const Kernel &kernel, int rows, int cluster, int jobs, int splits) const
    {
        const int waves = ceil_div(jobs, sm_count()), steps = ceil_div(ceil_div(p.k, DEPTH), splits);
        const float area = kernel.rows * kernel.cols / (128.0f * 256), outputs = float(p.m) * p.n;
        const float a = smaller(rows, p.m), b = smaller(kernel.cols, round_up(p.n, BOX_COLS));
        const float l2 = (a * requests(p.lda, 1.5f, 3.1f) + b * requests(p.n, 1.8f, 2.6f) / cluster) *
                         (0.11f + 0.92f * jobs / waves / sm_count());
        const float step_us = overlapped(0.57f * area, 0.94e-3f * (a + b), 1e-3f * l2);
        const float memory_us = (operand_bytes() + sizeof(half) * outputs) / 2.9e6f;
        return overlapped(waves * (steps * step_us + 2.3f * area), memory_us) + (cluster > 1 ? 0.5f : 0) +
               (rows < kernel.rows ? 0.25f : 0) + (splits > 1 ? 1.6f + 2.2e-6f * splits * outputs : 0);
    }
};
