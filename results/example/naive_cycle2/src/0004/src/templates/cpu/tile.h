/* The micro-kernel: a tile of C that stays in registers for the whole of a run along K. */
#pragma once
#include <stdbool.h>

#include "loops.h"
#include "simd.h"

/* A tile is VECTORS wide, and as tall as leaves registers for a row of B and an element of A. Beyond eight
 * rows of A, their addresses no longer fit in registers, nor their lines in one set of L1. */
#ifndef VECTORS
#define VECTORS (REGISTERS / 8)
#endif

#ifndef PREFETCH
#define PREFETCH 0
#endif

enum {
    ROWS_THAT_FIT = (REGISTERS - VECTORS - 1) / VECTORS,
    TILE_ROWS = ROWS_THAT_FIT < 8 ? ROWS_THAT_FIT : 8,
    TILE_COLS = VECTORS * LANES,
};

typedef struct {
    const float *a, *b;
    float *c;
    ptrdiff_t lda, ldb, ldc;
    int depth;
    int cols;           /* of C. Rows of B must be readable up to a whole vector. */
    bool add;           /* to C, rather than overwrite it */
    const float *ahead; /* with PREFETCH: `depth` floats to draw into the cache meanwhile */
} Tile;

typedef Vector Sums[TILE_ROWS][VECTORS];

/* In these functions `rows` and `vectors` are constants. */
INLINE void add_step(Sums sum, const Tile *tile, int rows, int vectors, ptrdiff_t p)
{
    Vector b[VECTORS];
    for (ptrdiff_t j = 0; j < vectors; j++)
        b[j] = load(tile->b + p * tile->ldb + j * LANES);
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < vectors; j++)
            sum[i][j] += tile->a[i * tile->lda + p] * b[j];
}

INLINE void store_sums(Sums sum, const Tile *tile, int rows, int vectors)
{
    const int last = tile->cols - (vectors - 1) * LANES;
    const ptrdiff_t ldc = tile->ldc;
    float *const c = tile->c;
    const bool add = tile->add;
#pragma GCC unroll 8
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 8
        for (ptrdiff_t j = 0; j < vectors; j++) {
            float *to = c + i * ldc + j * LANES;
            if (j < vectors - 1 || last == LANES)
                store(to, add ? load(to) + sum[i][j] : sum[i][j]);
            else
                store_first(to, add ? load_first(to, last) + sum[i][j] : sum[i][j], last);
        }
}

INLINE void multiply_tile(const Tile *tile, int rows, int vectors)
{
    Sums sum = {0};
#pragma GCC unroll 2
    for (ptrdiff_t p = 0; p < tile->depth; p++) {
        if (PREFETCH)
            __builtin_prefetch(tile->ahead + p);
        add_step(sum, tile, rows, vectors, p);
    }
    store_sums(sum, tile, rows, vectors);
}
