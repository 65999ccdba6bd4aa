// The right tile for the shape.
//
// The largest tile reads shared memory least, but a small or thin product has too few of them to fill the
// chip. So each call picks a tile, and splits K if the grid is still short (choose.cuh).
#include "../common/choose.cuh"
#include "pipeline.cuh"

using Run = void(const Problem &, int band_rows, int splits);

template <class Shape, int MOST_STAGES> constexpr Option<Run> option(float step_us)
{
    return {Shape::ROWS, Shape::COLS, Shape::DEPTH, step_us, 2 * step_us, run_pipeline<Shape, MOST_STAGES>};
}

static const Option<Run> OPTIONS[] = {option<Tile<128, 256, 64>, 3>(1.04f),
                                      option<Tile<64, 128, 64, 32, 64>, 3>(0.38f),
                                      option<Tile<64, 64, 64, 32, 32>, 4>(0.22f)};

void gemm(int m, int n, int k, const half *a, const half *b, half *c)
{
    with_whole_chunks(m, n, k, a, b, c, [](const Problem &p) {
        const Choice<Run> choice = choose(OPTIONS, p.m, p.n, p.k);
        choice.option->run(p, 1024, choice.splits);
    });
}
