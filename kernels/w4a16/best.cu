// Tiles that fill the chip evenly, and no pause between calls (Hopper).
//
// The rows are shared out so that each SM has one block, and room for one of the next call. A call is so
// short that the memory would be idle for much of it, while it starts and ends. So the next call's blocks
// start a little before this one's last copies, and L2 fetches their first steps.
#include <float.h>
#include <math.h>

#include "../common/product.cuh"
#include "ring.cuh"

#ifndef PREFETCHED_KB
#define PREFETCHED_KB 48
#endif
#ifndef LEAD_KB
#define LEAD_KB 64
#endif
#ifndef MOST_PARTS
#define MOST_PARTS 4
#endif
static_assert(MOST_PARTS <= LARGEST_SPLIT);

// A plan's time in microseconds, if an SM gets `waves` blocks. It is fitted to 400 drawn shapes on an H100.
static float model_us(const Product &p, const Plan &plan, const Layout &layout, int waves)
{
    const int steps = ceil_div(ceil_div(p.groups(), STEP_GROUPS), plan.split), rounds = ceil_div(waves, 2);
    const int sets = plan.k_warps / STEP_GROUPS, token_tiles = ceil_div(p.m, plan.tokens);
    const int warp_strips = ceil_div(layout.strips * plan.k_warps, MATH_WARPS);
    // The groups, and their strips, that the busiest of the SM's four schedulers gets.
    const int turns = ceil_div(steps, 2) * smaller(layout.strips, MATH_WARPS / plan.k_warps);
    const int issued = sets == 1 ? ceil_div(layout.strips, 2) * steps : layout.strips * ceil_div(steps, 2);
    // A warp with so many sums is short of registers.
    const float spilling = plan.tokens < 24 || warp_strips == 1 ? 1 : plan.tokens == 24 ? 1.1f : 1.4f;
    // L2 serves one tile of tokens to all SMs at once, but not several.
    const float l2_rows = token_tiles * (p.n + 0.59f * (token_tiles > 1) * plan.tokens * plan.row_tiles);
    const float limits[] = {
        spilling * waves * (issued * (0.019f + 0.00263f * plan.tokens) + 0.0378f * turns), // instructions
        spilling * rounds * ceil_div(steps, sets) *
            (0.0481f * warp_strips + 0.0098f * plan.tokens), // one warp
        0.316f * rounds * steps / (layout.stages - sets),    // the depth of the ring
        0.0586f * waves * steps,                             // the copy engine
        6.1e-8f * l2_rows * p.k,
        1.43e-7f * p.n * p.k, // memory
    };
    float squares = 0; // they overlap, though never perfectly
    for (float us : limits)
        squares += us * us;
    const float adding_parts = 0.0171f * rounds * layout.pieces * plan.k_warps + 0.214f * (plan.split - 1);
    return 1.23f + 0.706f * waves + (plan.split > 1 ? 1.07f : 1) * sqrtf(squares) + adding_parts;
}

static Plan plan_for(const Product &p)
{
    Plan best = {};
    float least_us = FLT_MAX;
    for (int most_tokens : {32, 24, 16}) {
        const int token_tiles = ceil_div(p.m, most_tokens), tokens = round_up(ceil_div(p.m, token_tiles), 8);
        for (int split = 1; split <= smaller(MOST_PARTS, ceil_div(p.groups(), STEP_GROUPS)); split *= 2) {
            const int sms =
                split > 2 ? sm_count() * 10 / 11 : sm_count(); // larger clusters leave some SMs out
            const int fewest =
                int(int64_t(ceil_div(p.n, 64 * most_strips(tokens))) * token_tiles * split / sms);
            for (int waves = larger(fewest, 1); waves <= 2 * fewest + 3; waves += 1 + fewest / 4)
                for (int k_warps : {8, 4, 2}) {
                    int row_tiles = smaller(larger(sms * waves / (token_tiles * split), 1), p.n);
                    if (waves == 2) // fewer tiles of as many strips let some blocks have an SM alone
                        row_tiles = ceil_div(p.n, round_up(ceil_div(p.n, row_tiles), 16));
                    const Plan plan = {tokens, row_tiles, k_warps, split};
                    const Layout layout(p, plan);
                    const float us = layout.fits && (split == 1 || waves <= 2)
                                         ? model_us(p, plan, layout, waves)
                                         : FLT_MAX;
                    if (us < least_us)
                        best = plan, least_us = us;
                }
        }
    }
    const int step_bytes = ceil_div(p.n, best.row_tiles) * STEP_GROUPS * GROUP / 2;
    // Prefetches delay the last loads of the call before. That costs most in a product that is bound by
    // arithmetic, and a small one must not start them too soon.
    best.prefetched_steps = larger(PREFETCHED_KB * (p.m > 16 ? 512 : 1024) / step_bytes, PREFETCHED_KB > 0);
    best.lead_steps = LEAD_KB * (int64_t(p.n) * p.k < 1 << 26 ? 512 : 1024) / step_bytes;
    return best;
}

void w4a16(int m, int n, int k, const bf16 *x, const uint8_t *w, const bf16 *scales, const uint8_t *zeros,
           bf16 *y)
{
    static void (*const RUN[])(const Product &, const Plan &) = {run_ring<8>, run_ring<16>, run_ring<24>,
                                                                 run_ring<32>};
    const Product p = {m, n, k, x, w, scales, zeros, y};
    static unsigned calls;
    Plan plan = for_this_shape(m, n, k, [&] { return plan_for(p); });
    if (plan.row_tiles * ceil_div(m, plan.tokens) * plan.split == sm_count() && int64_t(n) * k >= 1 << 22)
        plan.call = ++calls; // crowding would cost such a call more than its cure does
    RUN[plan.tokens / 8 - 1](p, plan);
}
