// Chooses a tile, and a split of K, by a rough model of time. Its constants are fitted to an H100; only their
// ratios matter.
#pragma once
#include "problem.cuh"

// A tile, the microseconds that an SM needs for each of its steps and for the rest of a job, and its
// launcher.
template <class Run> struct Option {
    int rows, cols, depth;
    float step_us, job_us;
    Run *run;
    float alone = 1; // how much slower it is when no other block shares the SM
};

template <class Run> struct Choice {
    const Option<Run> *option;
    int splits;
    float us;
};

// `products` of this shape run side by side; only a single one may be split.
template <class Run, size_t COUNT>
static Choice<Run> choose(const Option<Run> (&options)[COUNT], int m, int n, int k, int products = 1)
{
    constexpr float SUM_LAUNCH_US = 1.5f, PARTIAL_US = 3.5e-6f; // the latter for each float
    Choice<Run> best = {nullptr, 1, 0};
    for (const Option<Run> &option : options) {
        const int tiles = ceil_div(m, option.rows) * ceil_div(n, option.cols) * products;
        const int steps = ceil_div(k, option.depth);
        const int most_splits =
            products > 1 ? 1 : smaller(ceil_div(steps, 4), ceil_div(2 * sm_count(), tiles));
        for (int splits = 1; splits <= most_splits; splits++) {
            const int waves = ceil_div(tiles * splits, sm_count());
            float us = waves * (ceil_div(steps, splits) * option.step_us + option.job_us);
            if (waves == 1)
                us *= option.alone;
            if (splits > 1)
                us += SUM_LAUNCH_US + PARTIAL_US * splits * m * n;
            if (best.option == nullptr || us < best.us)
                best = {&option, splits, us};
        }
    }
    return best;
}

// A last wave that is half empty takes as long as a full one. So large tiles may take only the rows that fill
// whole waves, in large_us(rows), and leave the rest to a second launch, which takes any_us(rows). This
// returns the former rows, or 0 if the second launch is better alone.
template <class Large, class Any>
static int rows_for_large_tiles(int m, int tile_rows, int across, int workers, Large large_us, Any any_us)
{
    constexpr float LAUNCH_US = 2.5f;
    const int down = m / tile_rows, most_waves = ceil_div(down * across, workers);
    int best = 0;
    float best_us = any_us(m);
    for (int waves = most_waves; waves > most_waves - 3 && waves * workers >= across; waves--) {
        const int rows = smaller(down, waves * workers / across) * tile_rows;
        const float us = large_us(rows) + (rows < m ? LAUNCH_US + any_us(m - rows) : 0);
        if (us < best_us) {
            best = rows;
            best_us = us;
        }
    }
    return best;
}
