// The right tile for the shape.
//
// The largest tile moves the fewest bytes, but a small or thin product has too few of them to fill the chip,
// and a ragged one leaves its last wave half empty. So each call picks a tile, and splits K if the grid is
// still short (choose.cuh), and then uses only those savings of the rung below that suit the shape.
#include "../common/choose.cuh"
#include "persistent.cuh"

using Run = void(const Problem &, const Plan &);

// The copy engine is slow on rows that start in the middle of a 32-byte sector, and then sets the pace.
static bool crooked(int cols)
{
    return cols * sizeof(half) % 32 != 0;
}

template <int GROUPS, int COLS> static Option<Run> option(const Problem &p, float step_us)
{
    constexpr float CROOKED_ROW_US = 0.0028f;
    const int crooked_rows = crooked(p.lda) * 64 * GROUPS + crooked(p.n) * COLS / 2;
    step_us = fmaxf(step_us, CROOKED_ROW_US * crooked_rows);
    return {64 * GROUPS, COLS, DEPTH, step_us, 0.3f, run_persistent<Tile<GROUPS, COLS>, 8>};
}

static void multiply(const Problem &p)
{
    // The tensor cores set the pace of the first two, and L2 that of the rest.
    const Option<Run> options[] = {option<2, 256>(p, 0.60f), option<2, 192>(p, 0.46f),
                                   option<2, 128>(p, 0.35f), option<1, 128>(p, 0.23f),
                                   option<1, 64>(p, 0.17f)};
    const Choice<Run> choice = choose(options, p.m, p.n, p.k);
    const int down = ceil_div(p.m, choice.option->rows);
    const size_t l2_bytes = device_attribute<cudaDevAttrL2CacheSize>();
    const size_t a_bytes = sizeof(half) * p.m * p.k, b_bytes = sizeof(half) * p.k * p.n;
    const bool large = a_bytes + b_bytes > l2_bytes, pairs_fit = down % 2 == 0 || down > 16;

    Plan plan;
    plan.band_rows = b_bytes < l2_bytes * 3 / 4 ? 256 : 2048; // if B can stay in L2, let each wave span it
    plan.cluster = (large || crooked(p.n)) && pairs_fit ? 2 : 1;
    plan.splits = choice.splits;
    plan.serpentine = true;
    plan.evict = large;
    plan.early = true;
    choice.option->run(p, plan);
}

void gemm(int m, int n, int k, const half *a, const half *b, half *c)
{
    with_whole_chunks(m, n, k, a, b, c, multiply);
}
