// Fewer copies for each mma.
//
// Each cp.async costs the tensor cores about one mma, wherever it stands and whether or not it reads
// anything. A tile of 192 rows needs a fifth fewer of them than one of 128 (tall.cuh). Few matrices are a
// multiple of that, so shorter tiles take the last rows. On an H100, 4096 x 4096 is two tall waves and a
// short one.
#include "tall.cuh"

static const Option<Run> SHORT[] = {option<Tile<128, 256, 64>, 3>(1.01f)};

void gemm(int m, int n, int k, const half *a, const half *b, half *c)
{
    with_whole_chunks(m, n, k, a, b, c, [](const Problem &p) { run_tall_first(p, SHORT); });
}
