// The right tile for the shape.
//
// The largest tile moves the fewest bytes, but a small or thin product has too few of them to fill the chip,
// and a ragged one leaves its last wave half empty. So each call picks a tile, splits K if the grid is still
// short, and uses only those savings of the rung below that suit the shape (planner.cuh). The rows of a last,
// short wave may get a launch of their own.
#include "../common/choose.cuh"
#include "planner.cuh"

static void multiply(const Problem &p)
{
    // Planning takes longer than a small product, so the last shape's plans are kept.
    static Problem planned;
    static int top_rows;
    static Planned top, rest;
    if (planned.m != p.m || planned.n != p.n || planned.k != p.k) {
        const auto us = [&](int rows) { return Planner(p.rows(0, rows)).best.us; };
        planned = p;
        top_rows = rows_for_large_tiles(p.m, 128, ceil_div(p.n, 256), sm_count(), us, us);
        if (top_rows > 0)
            top = Planner(p.rows(0, top_rows)).best;
        if (top_rows < p.m)
            rest = Planner(p.rows(top_rows, p.m - top_rows)).best;
    }
    if (top_rows > 0)
        top.kernel.run(p.rows(0, top_rows), top.plan);
    if (top_rows < p.m)
        rest.kernel.run(p.rows(top_rows, p.m - top_rows), rest.plan);
}

void gemm(int m, int n, int k, const half *a, const half *b, half *c)
{
    with_whole_chunks(m, n, k, a, b, c, multiply);
}
