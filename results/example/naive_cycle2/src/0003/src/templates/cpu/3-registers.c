/* Register blocking.
 *
 * A tile of C stays in vector registers (tile.h), so each load of A or B feeds several multiply-adds and C is
 * stored once a block. B is still read in place, a long stride from one row to the next, which crowds it into
 * a few sets of each cache. Rows and columns that fill no tile are left to the plain loops. */
#include "tile.h"

#ifndef BLOCK_K
#define BLOCK_K 128
#endif

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    const int rows = m - m % TILE_ROWS, cols = n - n % TILE_COLS;
    clear(m, n, c);
    for (ptrdiff_t p = 0; p < k; p += BLOCK_K)
        for (ptrdiff_t j = 0; j < cols; j += TILE_COLS)
            for (ptrdiff_t i = 0; i < rows; i += TILE_ROWS) {
                const Tile tile = {.a = a + i * k + p,
                                   .b = b + p * n + j,
                                   .c = c + i * n + j,
                                   .lda = k,
                                   .ldb = n,
                                   .ldc = n,
                                   .depth = smaller(BLOCK_K, k - (int)p),
                                   .cols = TILE_COLS,
                                   .add = true};
                multiply_tile(&tile, TILE_ROWS, VECTORS);
            }
    add_product(rows, n - cols, k, a, k, b + cols, c + cols, n);
    add_product(m - rows, n, k, a + (ptrdiff_t)rows * k, k, b, c + (ptrdiff_t)rows * n, n);
}
