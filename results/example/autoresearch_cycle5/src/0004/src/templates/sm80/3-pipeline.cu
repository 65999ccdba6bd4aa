// A software pipeline: nothing waits for memory.
//
// cp.async fills a ring of stages while the warps multiply an earlier one, and fragments are loaded one slice
// before they are used (pipeline.cuh). Blocks stay resident, so the ring is already full when a tile ends.
#include "pipeline.cuh"

#ifndef TILE_N
#define TILE_N 256
#endif
#ifndef TILE_K
#define TILE_K 64
#endif
#ifndef STAGES
#define STAGES 3
#endif
#ifndef BAND_ROWS
#define BAND_ROWS 1024
#endif

void gemm(int m, int n, int k, const half *a, const half *b, half *c)
{
    with_whole_chunks(m, n, k, a, b, c, [](const Problem &p) {
        run_pipeline<Tile<128, TILE_N, TILE_K>, STAGES>(p, BAND_ROWS, 1);
    });
}
