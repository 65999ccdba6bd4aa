// The kernel of the upper rungs (Hopper only). Two warps fill a ring of stages, and eight
// multiply. A tile has as many rows as the plan gives it, so each warp runs the loop that is unrolled
// for its own number of strips.
#pragma once
#include "copies.cuh"
#include "plan.cuh"
#include "warp.cuh"

#include "../common/cluster.cuh"
#include "../sm80/ptx.cuh"

template <class T> __device__ inline T *in_shared(uint32_t address)
{
    return static_cast<T *>(__cvta_shared_to_generic(address));
}

__device__ inline void sync_math_warps()
{
    asm volatile("bar.sync 1, %0;" ::"n"(32 * MATH_WARPS) : "memory");
}

static __device__ unsigned last_calls[256]; // one for each SM

// Whether another block of this call has come to this SM. That happens if an SM is busy with some other
// kernel while the call starts early. It would then last for ever: the crowded SM has no room when the next
// call starts, whose spare block crowds another. So a crowded block keeps the next call waiting until this
// one has ended.
__device__ inline bool is_crowded(unsigned call)
{
    unsigned sm;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    return atomicExch(&last_calls[sm % 256], call) == call;
}

// A lane's view of one group in a stage; see Sums::add_group. The addresses are those of its first words.
struct StagedGroup {
    uint32_t words, x;
    const bf16 *scales;
    const uint8_t *zeros;

    __device__ uint8_t zero(int r) const
    {
        return zeros[8 * r];
    }

    __device__ float scale(int r) const
    {
        return scales[8 * r];
    }

    __device__ void weights(uint32_t (&to)[4], int i, int c) const
    {
        load_matrices(to, (words ^ 16 * c) + 16 * 128 * i);
    }

    // The second half of the group lies in the next row of the box, which is swizzled one chunk further.
    __device__ uint4 activations(int j, int c) const
    {
        return in_shared<uint4>(x ^ c % 2 * 64 ^ c / 2 * (128 + 16))[j * STEP_GROUPS * GROUP];
    }
};

template <int TOKENS> struct Block {
    const Maps &maps;
    const Product &p;
    const Plan &plan;
    const Layout &layout;
    const Job job = Job(p, plan, layout);
    const int warp = warp_index(), row_warps = over(MATH_WARPS, plan.k_warps);

    __device__ void make_barriers() const
    {
        if (threadIdx.x < layout.stages) {
            barrier_init(layout.full(threadIdx.x), 2);
            barrier_init(layout.empty(threadIdx.x), STEP_GROUPS * smaller(row_warps, layout.strips));
            fence_for_copy_engine();
        }
        if (plan.split > 1 && threadIdx.x == 32)
            expect_messages(layout.inbox_filled(),
                            over(layout.pieces - job.rank + plan.split - 1, plan.split) * (plan.split - 1) *
                                PIECE_BYTES);
        __syncthreads();
        if (plan.split > 1)
            announce_ready();
    }

    // The warps that will multiply have nothing to do yet, and ask L2 for the block's first steps.
    __device__ void prefetch() const
    {
        const int groups = smaller(STEP_GROUPS * plan.prefetched_steps, job.end_group - job.first_group);
        const int rows = job.end_row - job.row;
        const int first_col = job.first_group * GROUP, token = job.token + blockIdx.z;
        if (blockIdx.z < TOKENS && token < p.m && threadIdx.x == 32 * MATH_WARPS / 2)
            prefetch_chunks(p.x + size_t(token) * p.k + first_col,
                            (job.end_group - job.first_group) * GROUP / 8);
        const int group = 32 * MATH_WARPS - 1 - threadIdx.x;
        if (group < groups) {
            prefetch_run(maps.scales, job.first_scale(p, job.first_group + group) & ~15);
            prefetch_run(maps.zeros, job.first_scale(p, job.first_group + group) & ~15);
        }
        if (int(threadIdx.x) < rows)
            prefetch_chunks(p.w + (size_t(job.row + threadIdx.x) * p.k + first_col) / 2, groups * GROUP / 32);
    }

    // Calls copy(group, stage, barrier) for each step, as soon as a stage is free.
    template <class Copy> __device__ void fill_stages(Copy copy) const
    {
        await_previous_kernel();
        int slot = 0;
        uint32_t parity = 1;
#pragma unroll 1
        for (int group = job.first_group; group < job.end_group; group += STEP_GROUPS) {
            barrier_wait(layout.empty(slot), parity);
            copy(group, shared_base() + slot * layout.stage_bytes, layout.full(slot));
            if (++slot == layout.stages)
                slot = 0, parity ^= 1;
        }
    }

    __device__ void copy_boxes() const
    {
        const int bytes = STEP_GROUPS * (layout.rows * GROUP / 2 + layout.tokens * GROUP * 2);
        const uint64_t policy = l2_policy(false);
        prefetch_map(maps.w);
        prefetch_map(maps.x);
        const bool crowded = plan.call != 0 && is_crowded(plan.call);
        fill_stages([&](int group, uint32_t stage, uint32_t full) {
            barrier_expect(full, bytes);
            load_box(stage, maps.w, job.row, group * GROUP / 2, full, policy);
            load_box(stage + layout.x, maps.x, {job.token, 2 * group, 0}, full);
            if (job.end_group - group <= STEP_GROUPS * (plan.lead_steps + 1) && !crowded)
                allow_next_kernel();
        });
    }

    // A thread starts only one copy every few dozen cycles, so these have a warp of their own.
    __device__ void copy_runs() const
    {
        fill_stages([&](int group, uint32_t stage, uint32_t full) {
            barrier_expect(full, STEP_GROUPS * layout.run * 3);
#pragma unroll
            for (int g = 0; g < STEP_GROUPS; g++) {
                const int first = job.first_scale(p, group + g) & ~15;
                load_run(stage + layout.scales + g * layout.run_bytes, maps.scales, first, full);
                load_run(stage + layout.zeros + g * layout.run_bytes, maps.zeros, first, full);
            }
        });
    }

    // Where a lane reads in each stage, if its warp takes the group `half` and the rows from `row` on.
    // ldmatrix gives lane l word l % 4 of each 16 bytes of weights, which meets chunk l % 4 of 32
    // activations. In a box, chunk c of row r lies at place c ^ (r % 8).
    struct Places {
        uint32_t weights, x, row, runs;
    };

    __device__ Places places(unsigned half, int row) const
    {
        const unsigned lane = lane_index(), token = Sums<16, TOKENS>::lane_token();
        const unsigned x_row = 2 * (STEP_GROUPS * token + half);
        Places at = {128 * (row + lane % 16) + 16 * ((4 * half + lane / 16) ^ lane % 8),
                     layout.x + 128 * x_row + 16 * (lane % 4 ^ x_row % 8), row + lane / 4,
                     half * layout.run_bytes};
        asm("" : "+r"(at.weights), "+r"(at.x), "+r"(at.row)); // or they are worked out again in every step
        return at;
    }

    __device__ StagedGroup group_in(uint32_t stage, const Places &at, int first_scale) const
    {
        return {stage + at.weights, stage + at.x,
                in_shared<bf16>(stage + layout.scales + at.runs) + (first_scale & 15) + at.row,
                in_shared<uint8_t>(stage + layout.zeros + at.runs) + (first_scale & 15) + at.row};
    }

    // A warp's whole work, if it has STRIPS strips or fewer. Its sums end up in the ring's memory.
    template <int STRIPS> __device__ void consume(int first_strip, int strips) const
    {
        if constexpr (STRIPS > 1)
            if (strips < STRIPS)
                return consume<STRIPS - 1>(first_strip, strips);
        using Warp = Sums<16 * STRIPS, TOKENS>;
        const int turn = warp & (plan.k_warps - 1);
        const Places at = places(turn % STEP_GROUPS, 16 * first_strip);
        Warp sums;
        int slot = turn / STEP_GROUPS;
        uint32_t parity = 0;
#pragma unroll 1
        for (int group = job.first_group + turn; group < job.end_group; group += plan.k_warps) {
            barrier_wait(layout.full(slot), parity);
            sums.add_group(
                group_in(shared_base() + slot * layout.stage_bytes, at, job.first_scale(p, group)));
            fence_for_copy_engine(); // without it, the next copy can overtake the warp's last loads
            __syncwarp();
            if (lane_index() == 0)
                asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(layout.empty(slot)) : "memory");
            if ((slot += plan.k_warps / STEP_GROUPS) >= layout.stages)
                slot -= layout.stages, parity ^= 1;
        }
        sync_math_warps();
#pragma unroll
        for (int i = 0; i < Warp::PIECES; i++)
            parts(first_strip * TOKENS / 8 + i)[32 * turn + lane_index()] = sums.piece(i);
    }

    __device__ void consume() const
    {
        const int set = over(warp, plan.k_warps), least = over(layout.strips, row_warps),
                  longer = layout.strips - least * row_warps;
        const int strips = least + (set < longer);
        if (strips > 0)
            consume<most_strips(TOKENS)>(set * least + smaller(set, longer), strips);
        else
            sync_math_warps();
        sync_math_warps();
    }

    // A piece's sums: one part for each of the k_warps.
    __device__ float4 *parts(int piece) const
    {
        return in_shared<float4>(shared_base()) + 32 * plan.k_warps * piece;
    }

    // The blocks of a cluster own the pieces in turn. Each sends its sums of the others' pieces to their
    // inboxes, and adds what it gets in a fixed order.
    __device__ void store() const
    {
        const int others = plan.split - 1;
        const auto inbox = [&](int piece) {
            return in_shared<float4>(shared_base() + layout.inbox) + 32 * others * over(piece, plan.split);
        };
        if (others > 0) {
            await_ready();
#pragma unroll 1
            for (int piece = warp; piece < layout.pieces; piece += MATH_WARPS) {
                const int owner = piece & others;
                if (owner != job.rank)
                    send(owner, inbox(piece) + 32 * ((job.rank - owner - 1) & others) + lane_index(),
                         layout.inbox_filled(), add_parts({}, parts(piece), plan.k_warps));
            }
            barrier_wait(layout.inbox_filled(), 0);
        }
#pragma unroll 1
        for (int piece = warp * plan.split + job.rank; piece < layout.pieces;
             piece += MATH_WARPS * plan.split)
            store_piece<TOKENS>(p, job.token, job.row, job.end_row, piece,
                                add_parts(add_parts({}, parts(piece), plan.k_warps), inbox(piece), others));
    }
};

// Only the warps that copy wait for the previous kernel: nothing is stored before a copy has arrived. The
// first `prefetching` tiles of rows may start before it ends.
template <int TOKENS>
static __global__ void __launch_bounds__(32 * (MATH_WARPS + 2), 2)
    ring_kernel(const __grid_constant__ Maps maps, const __grid_constant__ Product p,
                const __grid_constant__ Plan plan, const __grid_constant__ Layout layout, int prefetching)
{
    const Block<TOKENS> block = {maps, p, plan, layout};
    block.make_barriers();
    if (block.warp < MATH_WARPS) {
        if (int(blockIdx.z) < prefetching)
            block.prefetch();
        block.consume();
        block.store();
    } else if (block.warp == MATH_WARPS) {
        if (elect_one())
            block.copy_boxes();
    } else if (elect_one()) {
        block.copy_runs();
    }
}

// The plan must fit (see Layout), and leave no block of a cluster without a step.
template <int TOKENS> static void run_ring(const Product &p, const Plan &plan)
{
    const Layout layout(p, plan);
    const Maps maps(p, layout.rows, layout.tokens, STEP_GROUPS, layout.run);
    const dim3 blocks(plan.split, ceil_div(p.m, TOKENS), plan.row_tiles);
    const bool early = plan.prefetched_steps > 0;
    launch<ring_kernel<TOKENS>>({blocks, 32 * (MATH_WARPS + 2), SHARED_BYTES, plan.split, early}, maps, p,
                                plan, layout, early ? ceil_div(2 * sm_count(), blocks.x * blocks.y) : 0);
}
