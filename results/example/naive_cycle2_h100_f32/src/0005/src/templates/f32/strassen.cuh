// Strassen's method round a kernel. A level cuts each matrix into 2 x 2 blocks and makes C from seven
// products of sums of blocks, where the plain way needs eight. All levels are applied in one pass over each
// matrix, and the pass over A also transposes it, which saves the kernel the trouble.
#pragma once
#include "../common/problem.cuh"

enum Operand { OF_A, OF_B, OF_C };

__host__ __device__ constexpr int product_count(int levels)
{
    return levels == 0 ? 1 : 7 * product_count(levels - 1);
}

// The sign (-1, 0 or 1) with which block (row, col) of A or B enters a product, or a product that block of C.
template <int LEVELS> __device__ constexpr int sign(Operand operand, int product, int row, int col)
{
    constexpr signed char SIGNS[3][7][4] = {
        {{1, 0, 0, 1}, {0, 0, 1, 1}, {1, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 0, 0}, {-1, 0, 1, 0}, {0, 1, 0, -1}},
        {{1, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}, {0, 0, 0, 1}, {1, 1, 0, 0}, {0, 0, 1, 1}},
        {{1, 0, 0, 1}, {0, 0, 1, -1}, {0, 1, 0, 1}, {1, 0, 1, 0}, {-1, 1, 0, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}}};
    if constexpr (LEVELS == 0)
        return 1;
    else
        return SIGNS[operand][product % 7][row % 2 * 2 + col % 2] *
               sign<LEVELS - 1>(operand, product / 7, row / 2, col / 2);
}

__device__ inline void add_signed(float &sum, int sign, float value)
{
    if (sign != 0)
        sum += sign > 0 ? value : -value;
}

// A matrix seen as SIDE x SIDE blocks, with zeros beyond its edges.
template <int LEVELS, class T> struct Blocks {
    static constexpr int SIDE = 1 << LEVELS;
    T *matrix;
    int rows, cols, block_rows, block_cols;

    __host__ __device__ size_t block_size() const
    {
        return size_t(block_rows) * block_cols;
    }

    // Null beyond the matrix.
    __device__ T *find(int block, int row, int col) const
    {
        row += block / SIDE * block_rows;
        col += block % SIDE * block_cols;
        return row < rows && col < cols ? matrix + size_t(row) * cols + col : nullptr;
    }

    __device__ float read(int block, int row, int col) const
    {
        const T *at = find(block, row, col);
        return at != nullptr ? *at : 0;
    }

    // Turns one element of each block, as element(block) gives it, into that of each product's operand.
    template <Operand OPERAND, class Element> __device__ void write_operands(float *to, Element element) const
    {
        float values[SIDE * SIDE];
#pragma unroll
        for (int block = 0; block < SIDE * SIDE; block++)
            values[block] = element(block);
#pragma unroll
        for (int product = 0; product < product_count(LEVELS); product++) {
            float sum = 0;
#pragma unroll
            for (int block = 0; block < SIDE * SIDE; block++)
                add_signed(sum, sign<LEVELS>(OPERAND, product, block / SIDE, block % SIDE), values[block]);
            to[product * block_size()] = sum;
        }
    }
};

// A piece of each block goes through shared memory, so that both reads and writes run along rows.
constexpr int PIECE_ROWS = 32, PIECE_COLS = 16;

template <int LEVELS>
static __global__ void operands_a_kernel(float *operands, const Blocks<LEVELS, const float> a)
{
    constexpr int BLOCKS = 1 << 2 * LEVELS;
    __shared__ float pieces[BLOCKS][PIECE_COLS][PIECE_ROWS + 2];
    const int across = ceil_div(a.block_cols, PIECE_COLS);
    const int top = blockIdx.x / across * PIECE_ROWS, left = blockIdx.x % across * PIECE_COLS;
    int row = threadIdx.x / PIECE_COLS, col = threadIdx.x % PIECE_COLS;
#pragma unroll
    for (int block = 0; block < BLOCKS; block++)
        pieces[block][col][row] = a.read(block, top + row, left + col);
    __syncthreads();
    row = threadIdx.x % PIECE_ROWS;
    col = threadIdx.x / PIECE_ROWS;
    if (top + row < a.block_rows && left + col < a.block_cols)
        a.template write_operands<OF_A>(operands + size_t(left + col) * a.block_rows + top + row,
                                        [&](int block) { return pieces[block][col][row]; });
}

template <int LEVELS>
static __global__ void operands_b_kernel(float *operands, const Blocks<LEVELS, const float> b)
{
    const int row = int(thread_index() / b.block_cols), col = int(thread_index() % b.block_cols);
    if (row < b.block_rows)
        b.template write_operands<OF_B>(operands + thread_index(),
                                        [&](int block) { return b.read(block, row, col); });
}

// A thread turns one element of each product into the same element of each block of C.
template <int LEVELS>
static __global__ void result_kernel(const Blocks<LEVELS, float> c, const float *products)
{
    constexpr int SIDE = 1 << LEVELS;
    const int row = int(thread_index() / c.block_cols), col = int(thread_index() % c.block_cols);
    if (row >= c.block_rows)
        return;
    float sum[SIDE * SIDE] = {};
#pragma unroll
    for (int product = 0; product < product_count(LEVELS); product++) {
        const float value = products[product * c.block_size() + thread_index()];
#pragma unroll
        for (int block = 0; block < SIDE * SIDE; block++)
            add_signed(sum[block], sign<LEVELS>(OF_C, product, block / SIDE, block % SIDE), value);
    }
#pragma unroll
    for (int block = 0; block < SIDE * SIDE; block++)
        if (float *at = c.find(block, row, col))
            *at = sum[block];
}

// The length of a block along a side of this length: whole chunks, as the kernel wants.
constexpr int block_side(int side, int levels)
{
    return round_up(ceil_div(side, 1 << levels), CHUNK);
}

static Scratch<float> operands_a, operands_b, products;

// Calls multiply(Problem, count), for that many products whose matrices lie end to end, with A transposed.
template <int LEVELS, class Multiply>
static void with_strassen(int m, int n, int k, const float *a, const float *b, float *c, Multiply multiply)
{
    constexpr int COUNT = product_count(LEVELS);
    const int rows = block_side(m, LEVELS), cols = block_side(n, LEVELS), depth = block_side(k, LEVELS);
    const Blocks<LEVELS, const float> of_a = {a, m, k, rows, depth}, of_b = {b, k, n, depth, cols};
    const Blocks<LEVELS, float> of_c = {c, m, n, rows, cols};
    operands_a.reserve(COUNT * of_a.block_size());
    operands_b.reserve(COUNT * of_b.block_size());
    products.reserve(COUNT * of_c.block_size());

    const unsigned pieces = ceil_div(rows, PIECE_ROWS) * ceil_div(depth, PIECE_COLS);
    launch<operands_a_kernel<LEVELS>>({pieces, PIECE_ROWS * PIECE_COLS}, operands_a.data, of_a);
    launch<operands_b_kernel<LEVELS>>(thread_for_each(of_b.block_size()), operands_b.data, of_b);
    multiply(Problem{rows, cols, depth, rows, operands_a.data, operands_b.data, products.data}, COUNT);
    launch<result_kernel<LEVELS>>(thread_for_each(of_c.block_size()), of_c, products.data);
}
