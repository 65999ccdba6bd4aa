// The right tile, and the right number of levels, for the shape.
//
// A level of Strassen's method pays only where its passes over memory take less than the eighth that it
// saves. A small or thin product needs a tile of its own shape, or a split of K, to fill the chip
// (choose.cuh). It also cannot pay for padding a large matrix, so each such tile has a form that takes rows
// of any length.
#include "../common/choose.cuh"
#include "pipeline.cuh"
#include "strassen.cuh"
#include "vector.cuh"

using Run = void(const Problem &, int products, int splits);

// Ragged rows make a step a little longer. Where an SM holds few warps, they must spread evenly over it.
template <class Shape> constexpr Option<Run> option(float step_us, float latency_us, float job_steps = 1)
{
    const float slower = Shape::LAYOUT == RAGGED ? 1.06f : 1;
    const int together = Shape::RESIDENT * Shape::THREADS <= 256 ? ceil_div(128, Shape::THREADS) : 1;
    return {Shape::ROWS,     Shape::COLS, Shape::DEPTH, slower * step_us, job_steps, run_pipeline<Shape, 3>,
            Shape::RESIDENT, latency_us,  together};
}

template <Layout LAYOUT>
static const Option<Run> PLAIN[] = {option<Tile<112, 128, 16, 28, 4, LAYOUT>>(1.19f, 1.2f, 1.8f),
                                    option<Tile<80, 128, 16, 20, 4, LAYOUT>>(0.86f, 0.7f, 1.8f),
                                    option<Tile<64, 128, 16, 8, 8, LAYOUT>>(0.67f, 0.63f),
                                    option<Tile<48, 128, 16, 12, 4, LAYOUT>>(0.54f, 0.53f, 0.3f),
                                    option<Tile<32, 128, 16, 8, 4, LAYOUT>>(0.388f, 0.41f, 0.4f),
                                    option<Tile<16, 128, 16, 4, 4, LAYOUT>>(0.245f, 0.33f),
                                    option<Tile<8, 128, 16, 4, 4, LAYOUT, 2>>(0.137f, 0.33f),
                                    option<Tile<96, 64, 16, 12, 8, LAYOUT>>(0.49f, 0.89f, 3.6f),
                                    option<Tile<128, 48, 16, 8, 12, RAGGED, 8>>(0.497f, 0.97f, 5.2f),
                                    option<Tile<64, 64, 16, 8, 4, LAYOUT>>(0.394f, 0.42f, 0.4f),
                                    option<Tile<128, 32, 16, 8, 4, LAYOUT>>(0.459f, 0.50f),
                                    option<Tile<32, 32, 16, 4, 4, LAYOUT>>(0.153f, 0.30f),
                                    option<Tile<64, 8, 32, 4, 4, LAYOUT, 16>>(0.283f, 0.68f)};
static const Option<Run> STRASSEN[] = {option<Tile<128, 256, 16, 16, 8, TRANSPOSED>>(2.44f, 0),
                                       option<Tile<64, 128, 16, 8, 8, TRANSPOSED>>(0.64f, 0.6f)};

constexpr double MOST_SCRATCH_BYTES = 4e9;

// Counts the passes too, which move each matrix once and each product's matrices once.
static Choice<Run> choose_strassen(int levels, int m, int n, int k)
{
    constexpr float LAUNCHES_US = 10;
    const int rows = block_side(m, levels), cols = block_side(n, levels), depth = block_side(k, levels);
    const int count = product_count(levels);
    const float block_floats = float(rows) * depth + (float(depth) + rows) * cols;
    Choice<Run> choice = choose(STRASSEN, rows, cols, depth, count);
    choice.us += LAUNCHES_US + memory_us((count + (1 << 2 * levels)) * block_floats);
    if (count * block_floats * sizeof(float) > MOST_SCRATCH_BYTES)
        choice.us = INFINITY;
    return choice;
}

struct Decision {
    Choice<Run> choice;
    int levels; // of Strassen's method
    bool pad;   // the rows of B and C
};

static Decision decide(int m, int n, int k)
{
    Decision best = {choose(PLAIN<CHUNKED>, m, padded_length(n), k), 0, true};
    best.choice.us += padding_us(k, n) + padding_us(m, n);
    for (const Decision &other :
         {Decision{choose(PLAIN<RAGGED>, m, n, k), 0, false}, Decision{choose_strassen(1, m, n, k), 1, false},
          Decision{choose_strassen(2, m, n, k), 2, false}})
        if (other.choice.us < best.choice.us)
            best = other;
    return best;
}

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    const Problem given = {m, n, k, k, a, b, c};
    const Decision &best = for_this_shape(m, n, k, [&] { return decide(m, n, k); });
    const auto run = [&](const Problem &p, int products = 1) {
        best.choice.option->run(p, products, best.choice.splits);
    };
    if (n == 1)
        run_one_column(given);
    else if (m == 1 && n <= 2048) // a wider B has enough tiles
        run_one_row(given);
    else if (best.levels == 2)
        with_strassen<2>(m, n, k, a, b, c, run);
    else if (best.levels == 1)
        with_strassen<1>(m, n, k, a, b, c, run);
    else if (best.pad)
        with_whole_chunks_across(given, run);
    else
        run(given);
}
