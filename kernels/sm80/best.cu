// The right tile for the shape.
//
// The largest tile reads shared memory least, but a small or thin product has too few of them to fill the
// chip. So each call picks a tile, and splits K if the grid is still short (choose.cuh).
#include "tall.cuh"

static const Option<Run> OPTIONS[] = {option<Tile<128, 256, 64>, 3>(1.01f),
                                      option<Tile<64, 128, 64, 32, 64>, 3>(0.38f),
                                      option<Tile<64, 64, 64, 32, 32>, 4>(0.22f)};

void gemm(int m, int n, int k, const half *a, const half *b, half *c)
{
    with_whole_chunks(m, n, k, a, b, c, [](const Problem &p) { run_tall_first(p, OPTIONS); });
}
