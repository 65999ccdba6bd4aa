// Strassen's method round a kernel. A level cuts each matrix into 2 x 2 blocks and makes C from seven
// products of sums of blocks, where the plain way needs eight. All levels are applied in one pass over each
// matrix, and the pass over A also transposes it, which is all that happens with no levels.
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
    static constexpr int SIDE = 1 << LEVELS, COUNT = SIDE * SIDE;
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

    // Turns one element of each block into the same element of each product's operand.
    template <Operand OPERAND> __device__ void write_sums(float *to, const float (&element)[COUNT]) const
    {
#pragma unroll
        for (int product = 0; product < product_count(LEVELS); product++) {
            float sum = -0.0f;
#pragma unroll
            for (int block = 0; block < COUNT; block++)
                add_signed(sum, sign<LEVELS>(OPERAND, product, block / SIDE, block % SIDE), element[block]);
            to[product * block_size()] = sum;
        }
    }
};

constexpr int TURN_ROWS = 32, TURN_THREADS = 256;
template <int LEVELS> constexpr int TURN_COLS = 64 >> LEVELS; // less of each block where there are more

template <int LEVELS>
static __global__ void __launch_bounds__(TURN_THREADS)
    sum_a_kernel(float *to, const Blocks<LEVELS, const float> a)
{
    constexpr int COLS = TURN_COLS<LEVELS>, COUNT = 1 << 2 * LEVELS;
    __shared__ float turned[COUNT][COLS][TURN_ROWS + 1];
    const int across = ceil_div(a.block_cols, COLS);
    const int top = blockIdx.x / across * TURN_ROWS, left = blockIdx.x % across * COLS;
#pragma unroll
    for (int pass = 0; pass < TURN_ROWS * COLS; pass += TURN_THREADS) {
        const int row = (pass + threadIdx.x) / COLS, col = (pass + threadIdx.x) % COLS;
#pragma unroll
        for (int block = 0; block < COUNT; block++)
            turned[block][col][row] = a.read(block, top + row, left + col);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < TURN_ROWS * COLS; i += TURN_THREADS) {
        const int row = i % TURN_ROWS, col = i / TURN_ROWS;
        float element[COUNT];
#pragma unroll
        for (int block = 0; block < COUNT; block++)
            element[block] = turned[block][col][row];
        if (top + row < a.block_rows && left + col < a.block_cols)
            a.template write_sums<OF_A>(to + size_t(left + col) * a.block_rows + top + row, element);
    }
}

template <int LEVELS> static __global__ void sum_b_kernel(float *to, const Blocks<LEVELS, const float> b)
{
    constexpr int COUNT = 1 << 2 * LEVELS;
    if (thread_index() >= b.block_size())
        return;
    const int row = int(thread_index() / b.block_cols), col = int(thread_index() % b.block_cols);
    float element[COUNT];
#pragma unroll
    for (int block = 0; block < COUNT; block++)
        element[block] = b.read(block, row, col);
    b.template write_sums<OF_B>(to + thread_index(), element);
}

template <int LEVELS>
static __global__ void sum_c_kernel(const Blocks<LEVELS, float> c, const float *products)
{
    constexpr int SIDE = 1 << LEVELS;
    if (thread_index() >= c.block_size())
        return;
    const int row = int(thread_index() / c.block_cols), col = int(thread_index() % c.block_cols);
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

// Calls multiply(Problem, products), with A transposed and the products' matrices end to end.
template <int LEVELS, class Multiply>
static void with_strassen(int m, int n, int k, const float *a, const float *b, float *c, Multiply multiply)
{
    static Scratch<float> sums_a, sums_b, products;
    constexpr int PRODUCTS = product_count(LEVELS);
    const int rows = block_side(m, LEVELS), cols = block_side(n, LEVELS), depth = ceil_div(k, 1 << LEVELS);
    const Blocks<LEVELS, const float> of_a = {a, m, k, rows, depth}, of_b = {b, k, n, depth, cols};
    const Blocks<LEVELS, float> of_c = {c, m, n, rows, cols};

    const int turns = ceil_div(rows, TURN_ROWS) * ceil_div(depth, TURN_COLS<LEVELS>);
    launch<sum_a_kernel<LEVELS>>({unsigned(turns), TURN_THREADS},
                                 sums_a.reserve(PRODUCTS * of_a.block_size()), of_a);
    if (LEVELS == 0 && cols == n) {
        multiply(Problem{m, n, k, rows, sums_a.data, b, c}, 1);
        return;
    }
    launch<sum_b_kernel<LEVELS>>(thread_for_each(of_b.block_size()),
                                 sums_b.reserve(PRODUCTS * of_b.block_size()), of_b);
    products.reserve(PRODUCTS * of_c.block_size());
    multiply(Problem{rows, cols, depth, rows, sums_a.data, sums_b.data, products.data}, PRODUCTS);
    launch<sum_c_kernel<LEVELS>>(thread_for_each(of_c.block_size()), of_c, products.data);
}
