// The right tile for the shape.
//
// The largest tile moves the fewest bytes, but a small or thin product has too few of them to fill the chip,
// and a ragged one leaves its last wave half empty. So each call picks a tile and a cluster, and shares out K
// if SMs would still be idle (planner.cuh). Rows that the copy engine cannot read are padded if the product
// is large enough to pay for that, and go to a kernel of their own if not (ragged.cuh).
#include "../common/choose.cuh"
#include "planner.cuh"
#include "ragged.cuh"

constexpr Kernel<Problem> KERNELS[] = {
    UPRIGHT<Problem, 1, 64>,  UPRIGHT<Problem, 1, 96>,  UPRIGHT<Problem, 1, 128>, UPRIGHT<Problem, 1, 160>,
    UPRIGHT<Problem, 1, 192>, UPRIGHT<Problem, 1, 256>, UPRIGHT<Problem, 3, 128>, UPRIGHT<Problem, 2, 64>,
    UPRIGHT<Problem, 2, 128>, UPRIGHT<Problem, 2, 160>, UPRIGHT<Problem, 2, 192>, UPRIGHT<Problem, 2, 208>,
    UPRIGHT<Problem, 2, 224>, UPRIGHT<Problem, 2, 256>, SWAPPED<Problem, 1, 32>,  SWAPPED<Problem, 1, 48>,
    SWAPPED<Problem, 1, 96>,  SWAPPED<Problem, 2, 80>,  SWAPPED<Problem, 2, 96>,  SWAPPED<Problem, 2, 144>,
    SWAPPED<Problem, 2, 160>, SWAPPED<Problem, 2, 176>, SWAPPED<Problem, 2, 208>, SWAPPED<Problem, 2, 240>,
    SWAPPED<Problem, 3, 80>,  SWAPPED<Problem, 3, 144>, SWAPPED<Problem, 3, 176>, SWAPPED<Problem, 3, 192>,
    SWAPPED<Problem, 4, 112>};

using Run = void(const Problem &, int splits);

template <int GROUPS, int ROWS> constexpr Option<Run> option(float step_us, float latency_us)
{
    using Shape = Tile<Problem, GROUPS, ROWS, true>;
    return {Shape::ROWS,
            Shape::COLS,
            Shape::DEPTH,
            step_us,
            0.3f,
            run_ragged<Shape, 2>,
            Ragged<Shape, 2>::RESIDENT,
            latency_us};
}

static const Option<Run> RAGGED[] = {option<1, 32>(0.40f, 0.48f), option<2, 32>(0.55f, 0.6f),
                                     option<2, 64>(0.68f, 0.7f), option<2, 96>(0.94f, 0.85f),
                                     option<2, 128>(1.12f, 0.97f)};

struct Decision {
    Planned<Problem> padded;
    Choice<Run> ragged; // has no option if the other is better
};

static Decision decide(int m, int n, int k)
{
    const Planned<Problem> padded = best_plan(KERNELS, Problem{m, padded_length(n), k, padded_length(k)});
    const float copies_us = padding_us(m, k) + padding_us(k, n) + padding_us(m, n);
    const Choice<Run> ragged = choose(RAGGED, m, n, k);
    return {padded, copies_us > 0 && ragged.us < padded.us + copies_us ? ragged : Choice<Run>{}};
}

void gemm(int m, int n, int k, const half *a, const half *b, half *c)
{
    const Decision &best = for_this_shape(m, n, k, [&] { return decide(m, n, k); });
    if (best.ragged.option != nullptr)
        best.ragged.option->run({m, n, k, k, a, b, c}, best.ragged.splits);
    else
        with_whole_chunks(m, n, k, a, b, c,
                          [&](const Problem &p) { best.padded.kernel.run(p, best.padded.plan); });
}
