// The right tile, and the right number of levels, for the shape.
//
// A level of Strassen's method pays only where its passes over memory take less than the eighth that it
// saves, and a small or thin product needs smaller tiles, or a split of K, to fill the chip (choose.cuh).
#include "../common/choose.cuh"
#include "pipeline.cuh"
#include "strassen.cuh"

using Run = void(const Problem &, int products, int splits);

template <class Shape> constexpr Option<Run> option(float step_us)
{
    return {Shape::ROWS,
            Shape::COLS,
            Shape::DEPTH,
            step_us,
            1.5f * step_us,
            run_pipeline<Shape, 3>,
            Shape::RESIDENT > 1 ? 1.17f : 1};
}

static const Option<Run> PLAIN[] = {option<Tile<64, 128, 16, 8, 8, false>>(0.64f),
                                    option<Tile<32, 64, 16, 4, 4, false>>(0.24f)};
static const Option<Run> TRANSPOSED[] = {option<Tile<128, 256, 16, 16, 8, true>>(2.44f),
                                         option<Tile<64, 128, 16, 8, 8, true>>(0.64f)};

constexpr double MOST_SCRATCH_BYTES = 4e9;

// Counts the passes too, which move each matrix once and each product's matrices once.
static Choice<Run> choose_with(int levels, int m, int n, int k)
{
    constexpr float BYTES_PER_US = 2.7e6f, LAUNCHES_US = 10;
    const int rows = block_side(m, levels), cols = block_side(n, levels), depth = block_side(k, levels);
    const int count = product_count(levels);
    const double block_bytes = sizeof(float) * (double(rows) * depth + double(depth + rows) * cols);
    Choice<Run> choice = choose(TRANSPOSED, rows, cols, depth, count);
    choice.us += LAUNCHES_US + (count + (1 << 2 * levels)) * block_bytes / BYTES_PER_US;
    if (count * block_bytes > MOST_SCRATCH_BYTES)
        choice.us = INFINITY;
    return choice;
}

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    const Choice<Run> none = choose(PLAIN, m, n, k);
    const Choice<Run> one = choose_with(1, m, n, k), two = choose_with(2, m, n, k);
    if (two.us < one.us && two.us < none.us)
        with_strassen<2>(m, n, k, a, b, c,
                         [&](const Problem &p, int count) { two.option->run(p, count, 1); });
    else if (one.us < none.us)
        with_strassen<1>(m, n, k, a, b, c,
                         [&](const Problem &p, int count) { one.option->run(p, count, 1); });
    else
        with_whole_chunks(m, n, k, a, b, c, [&](const Problem &p) { none.option->run(p, 1, none.splits); });
}
