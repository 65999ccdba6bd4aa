/* Packing.
 *
 * Each block of B is first copied into panels (packed.h), so a tile reads one unbroken stream from L2, which
 * the hardware prefetches. A needs no copy: a tile's few rows are streams already. What is left is the wait
 * for whatever comes from further away: each new row of A and C, and B while it is packed. */
#include "packed.h"

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    float *const block = block_buffer();
    const int most_cols = even_piece(n, BLOCK_COLS, TILE_COLS), most_depth = even_piece(k, BLOCK_K, 1);
    for (int left = 0; left < n; left += most_cols)
        for (int p = 0; p < k; p += most_depth) {
            const int cols = smaller(most_cols, n - left), depth = smaller(most_depth, k - p);
            pack(block, b + (ptrdiff_t)p * n + left, n, depth, cols);
            for (int i = 0; i < m; i += TILE_ROWS)
                for (int j = 0; j < cols; j += TILE_COLS) {
                    const Tile tile = {a + (ptrdiff_t)i * k + p,
                                       block + (ptrdiff_t)j * depth,
                                       c + (ptrdiff_t)i * n + left + j,
                                       k,
                                       TILE_COLS,
                                       n,
                                       depth,
                                       smaller(TILE_COLS, cols - j),
                                       p > 0};
                    multiply_any(&tile, smaller(TILE_ROWS, m - i));
                }
        }
}
