// A software pipeline: nothing waits for memory.
//
// cp.async fills a ring of stages while the warps multiply an earlier one, and fragments are loaded one slice
// before they are used (pipeline.cuh). Blocks stay resident, so the ring is already full when a tile ends.
#include "pipeline.cuh"

#ifndef TILE_M
#define TILE_M 128
#endif
#ifndef TILE_N
#define TILE_N 256
#endif
#ifndef TILE_K
#define TILE_K 32
#endif
#ifndef STAGES
#define STAGES 4
#endif
#ifndef BAND_ROWS
#define BAND_ROWS 2048
#endif

using Shape = Tile<TILE_M, TILE_N, TILE_K>;

// No more stages than fit in an A100's shared memory, or in the 99 KiB that every later card has.
void gemm(int m, int n, int k, const half *a, const half *b, half *c)
{
    with_whole_chunks(m, n, k, a, b, c, [](const Problem &p) {
        constexpr int MANY = smaller(STAGES, 163 * 1024 / Shape::BYTES);
        constexpr int FEW = smaller(STAGES, 99 * 1024 / Shape::BYTES);
        if (MANY * Shape::BYTES <= device_attribute<cudaDevAttrMaxSharedMemoryPerBlockOptin>())
            run_pipeline<Shape, MANY>(p, BAND_ROWS);
        else
            run_pipeline<Shape, FEW>(p, BAND_ROWS);
    });
}
