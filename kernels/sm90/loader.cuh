// The copies that fill a step of a tile (tile.cuh). One thread starts them all.
#pragma once
#include "../common/schedule.cuh"
#include "tile.cuh"

// The blocks of a cluster hold a rectangle of tiles, numbered down its columns. There are 1, 2 or 4 of them.
// Tiles one above the other share each read of B, and tiles side by side share each read of A.
struct Cluster {
    int down = 1, across = 1;

    __host__ __device__ int blocks() const
    {
        return down * across;
    }

    // Divides by 1, 2 or 4. A true division would hold up the first copy of every call.
    __device__ static int divide(int count, int by)
    {
        return count >> by / 2;
    }
};

// The copy engine is slower to make up rows beyond an edge than to fetch real ones. So the last, short box of
// a K-major matrix has a map of its own, and boxes that lie wholly outside are left out. The stale data in
// their place reaches only sums that are never stored.
struct Maps {
    CUtensorMap whole, last;

    template <class T>
    static Maps of(const T *matrix, int rows, int cols, int box_rows, bool wide_reads = false)
    {
        const CUtensorMap whole = tensor_map(matrix, rows, cols, box_rows, wide_reads);
        return {whole,
                rows % box_rows == 0 ? whole : tensor_map(matrix, rows, cols, rows % box_rows, wide_reads)};
    }
};

template <class Tile> struct Operands {
    using P = typename Tile::Product;
    // A K-major B comes in one box for each matrix, or in two if a box, which has at most 256 rows, is too
    // small. Blocks that share B each fetch some rows of every box.
    static constexpr int BOXES = !P::K_MAJOR        ? Tile::LOADED_COLS / BOX_COLS
                                 : Tile::COLS > 256 ? 2
                                                    : P::MATRICES;
    static constexpr int BOX_ROWS = P::MATRICES * Tile::LOADED_COLS / BOXES, BOX_BYTES = BOX_ROWS * ROW_BYTES;

    Maps a, b[P::MATRICES];

    explicit Operands(const P &p, const Cluster &cluster = {}, bool wide_reads = false)
        : a(Maps::of(p.a, p.m, p.lda, Tile::ROWS))
    {
        if constexpr (P::K_MAJOR)
            for (int i = 0; i < P::MATRICES; i++)
                b[i] = Maps::of(p.b_matrix(i), p.n, p.k, BOX_ROWS / cluster.down, wide_reads);
        else
            b[0].whole = tensor_map(p.b, p.k, p.n, BOX_ROWS / cluster.down);
    }

    __device__ void prefetch_maps() const
    {
        prefetch_map(a.whole);
        prefetch_map(a.last);
#pragma unroll
        for (const Maps &maps : b) {
            prefetch_map(maps.whole);
            if constexpr (P::K_MAJOR)
                prefetch_map(maps.last);
        }
    }
};

// Where a block's steps come from.
template <class Tile> struct Feed {
    const Operands<Tile> &from;
    int m, n;
    int down = 1, across = 1;              // the sides of the cluster
    int y = 0, x = 0;                      // this block's place in it
    int a_blocks = 1, b_blocks = 1;        // masks of the blocks that receive what this one shares
    int b_rows = Operands<Tile>::BOX_ROWS; // this block's share of a box
    uint64_t a_policy = l2_policy(false), b_policy = l2_policy(false);

    __device__ Feed(const Operands<Tile> &operands, const typename Tile::Product &p)
        : from(operands), m(p.m), n(p.n)
    {
    }

    __device__ Feed(const Operands<Tile> &operands, const typename Tile::Product &p, const Cluster &cluster,
                    int rank)
        : from(operands), m(p.m), n(p.n), down(cluster.down), across(cluster.across), y(rank & (down - 1)),
          x(Cluster::divide(rank, down)), a_blocks((down == 1 ? (1 << across) - 1 : 0b101) << y),
          b_blocks(((1 << down) - 1) << x * down), b_rows(Cluster::divide(Operands<Tile>::BOX_ROWS, down))
    {
    }
};

// The copies of one job.
template <class Tile> struct Loader {
    using P = typename Tile::Product;
    using From = Operands<Tile>;

    const Feed<Tile> &feed;
    const Job job;
    const From &from = feed.from;
    // Do not clamp the count of rows and then compare it with ROWS: built by CUDA 13.0, that code hangs.
    const bool is_short = job.row + Tile::ROWS > feed.m;
    const int rows = job.row >= feed.m ? 0 : is_short ? feed.m - job.row : Tile::ROWS;
    const int cols = job.col >= feed.n
                         ? 0
                         : smaller(Tile::LOADED_COLS, round_up(feed.n - job.col, P::K_MAJOR ? 1 : BOX_COLS));
    const CUtensorMap &a = is_short ? from.a.last : from.a.whole;
    const int first_b_row = feed.y * feed.b_rows;

    // Blocks that share A take turns to fetch it. The copies are urgent, so the barrier hears of their bytes
    // last.
    template <bool SHARE_A = false, bool SHARE_B = false>
    __device__ void load(uint32_t stage, uint32_t barrier, int step) const
    {
        const uint32_t to = stage + Tile::A_BYTES + first_b_row * ROW_BYTES;
        for_each_box(step, [&](int i, const CUtensorMap &map, int row, int col) {
            if constexpr (SHARE_B)
                multicast_box(to + i * From::BOX_BYTES, map, row, col, barrier, feed.b_policy, feed.b_blocks);
            else
                load_box(to + i * From::BOX_BYTES, map, row, col, barrier, feed.b_policy);
        });
        if (rows > 0 && !SHARE_A)
            load_box(stage, a, job.row, step * Tile::DEPTH, barrier, feed.a_policy);
        else if (rows > 0 && (step & (feed.across - 1)) == feed.x)
            multicast_box(stage, a, job.row, step * Tile::DEPTH, barrier, feed.a_policy, feed.a_blocks);
        barrier_expect(barrier, (rows + P::MATRICES * cols) * ROW_BYTES);
    }

    // Has L2 fetch this block's share of B.
    __device__ void prefetch(int step) const
    {
        for_each_box(step,
                     [](int, const CUtensorMap &map, int row, int col) { prefetch_box(map, row, col); });
    }

  private:
    // Calls copy(box, map, row, col) for this block's share of each box of B.
    template <class Copy> __device__ void for_each_box(int step, Copy copy) const
    {
#pragma unroll
        for (int i = 0; i < From::BOXES; i++)
            if constexpr (P::K_MAJOR) {
                const Maps &maps = from.b[i % P::MATRICES];
                const int row = i / P::MATRICES * From::BOX_ROWS + first_b_row;
                if (row < cols)
                    copy(i, job.col + row + feed.b_rows > feed.n ? maps.last : maps.whole, job.col + row,
                         step * Tile::DEPTH);
            } else if (i * BOX_COLS < cols) {
                copy(i, from.b[0].whole, step * Tile::DEPTH + first_b_row, job.col + i * BOX_COLS);
            }
    }
};
