// Asynchronous copies from global to shared memory (cp.async, sm_80 and later).
#pragma once
#include "problem.cuh"

// Copies one chunk, or writes zeros without reading if it is not `inside` its matrix.
__device__ inline void copy_chunk(uint32_t to, const void *from, bool inside)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(inside ? 16 : 0)
                 : "memory");
}

__device__ inline void copy_float(uint32_t to, const float *from, bool inside)
{
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from), "r"(inside ? 4 : 0)
                 : "memory");
}

__device__ inline void commit_copies()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// Returns when all but the last PENDING groups of every thread in the block have landed.
template <int PENDING> __device__ inline void await_copies()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
    __syncthreads();
}

// A ROWS x COLS piece of a matrix in shared memory. A swizzled one permutes the chunks of each row, so that a
// column of chunks over eight rows, which is what ldmatrix reads, falls into 32 different banks.
template <int ROWS, int COLS, int THREADS, bool SWIZZLED> struct Panel {
    static constexpr int CHUNKS = COLS / CHUNK; // in a row
    static constexpr int ROW_BYTES = 16 * CHUNKS, BYTES = ROWS * ROW_BYTES;
    static constexpr int PASS_ROWS = THREADS / CHUNKS; // the block copies this many rows at once
    static_assert(THREADS % CHUNKS == 0 && (ROWS % PASS_ROWS == 0 || ROWS < PASS_ROWS));
    static_assert(!SWIZZLED || CHUNKS == 4 || CHUNKS % 8 == 0);

    __device__ static uint32_t twist(uint32_t row)
    {
        return 16 * (!SWIZZLED ? 0 : CHUNKS == 4 ? row / 2 % 4 : row % 8);
    }

    __device__ static uint32_t offset(uint32_t row, uint32_t chunk)
    {
        return row * ROW_BYTES + (16 * chunk ^ twist(row));
    }

    // One thread's share of copying panels out of a matrix, as a window that slides over it.
    struct Source {
        const gemm_t *from;
        int stride, rows_left, cols_left;

        __device__ Source(const gemm_t *matrix, int rows, int cols, int row, int col) : stride(cols)
        {
            row += threadIdx.x / CHUNKS;
            col += threadIdx.x % CHUNKS * CHUNK;
            from = matrix + size_t(row) * stride + col;
            rows_left = rows - row;
            cols_left = cols - col;
        }

        // Starts one of `parts` equal parts of the copy, so that the caller can spread it among arithmetic.
        __device__ void copy(uint32_t panel, int part = 0, int parts = 1) const
        {
            if (ROWS < PASS_ROWS && threadIdx.x >= ROWS * CHUNKS)
                return;
            const uint32_t first = offset(threadIdx.x / CHUNKS, threadIdx.x % CHUNKS);
#pragma unroll
            for (int row = 0; row < ROWS; row += PASS_ROWS)
                if (row * parts / ROWS == part)
                    copy_chunk(panel + (first ^ twist(row)) + row * ROW_BYTES, from + size_t(row) * stride,
                               row < rows_left && cols_left > 0);
        }

        __device__ void move_down()
        {
            from += size_t(ROWS) * stride;
            rows_left -= ROWS;
        }

        __device__ void move_right()
        {
            from += COLS;
            cols_left -= COLS;
        }
    };
};
