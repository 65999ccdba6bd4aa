// What one warp does with a group of weights. They are mma's A, so that as few as eight tokens fill its B.
#pragma once
#include "task.cuh"

// Turns eight 4-bit numbers q into four bf16 pairs of (q - zero) / 64, exactly and in their own order.
//
// A byte with a zero byte above it, read as bf16, is its value times 2^-133. One multiply-add scales a pair
// of those up, the high half's by 16 less, and adds `offset`: a pair of -zero / 64.
__device__ inline void dequantise(uint32_t (&pairs)[4], uint32_t word, uint32_t offset)
{
    constexpr uint32_t POWERS = 0x7d007f00; // 2^127 and 2^123
    const uint32_t low = word & 0x0f0f0f0f, high = word & 0xf0f0f0f0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        // Selector 8 fills a byte with the top bit of `low`'s first byte, which is 0.
        asm("prmt.b32 %0, %1, %2, %3;" : "=r"(pairs[i]) : "r"(low), "r"(high), "r"(0x8480 + 0x0101 * i));
        asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(pairs[i]) : "r"(POWERS), "r"(offset));
    }
}

// `zero` is read as bf16 in the same way as the weights are.
__device__ inline uint32_t offset_for(uint8_t zero)
{
    const __nv_bfloat162 pair =
        __bfloat162bfloat162(__ushort_as_bfloat16(zero)) * __float2bfloat162_rn(-0x1p127f);
    uint32_t offset;
    memcpy(&offset, &pair, sizeof offset);
    return offset;
}

// A warp's sums, for ROWS rows and TOKENS tokens.
template <int ROWS_, int TOKENS_> struct Sums {
    static constexpr int ROWS = ROWS_, TOKENS = TOKENS_, LANE_ROWS = ROWS / 8, LANE_TOKENS = TOKENS / 8;
    static_assert(ROWS % 16 == 0 && TOKENS % 8 == 0);

    static constexpr int PIECES = ROWS / 16 * LANE_TOKENS; // of 16 rows and 8 tokens

    float sums[ROWS / 16][LANE_TOKENS][4] = {};

    // Which of each eight tokens this lane gives to mma.
    __device__ static int lane_token()
    {
        return lane_index() / 4;
    }

    // A lane has four words of eight weights in each row lane / 4 + 8r of a group. Registers are short, so
    // `from` is asked for everything as late as can be:
    //   zero(r), scale(r)  those of a row
    //   weights(to, i, c)  the words c and c + 1, each of the rows 2i and 2i + 1
    //   activations(j, c)  the eight values of token 8j + lane_token() that meet the words c
    // The scale is applied to the group's sum, so no weight is ever rounded.
    template <class Group> __device__ void add_group(const Group &from)
    {
        uint32_t offsets[LANE_ROWS], words[ROWS / 16][4];
#pragma unroll
        for (int r = 0; r < LANE_ROWS; r++)
            offsets[r] = offset_for(from.zero(r));
        float group[ROWS / 16][LANE_TOKENS][4] = {};
#pragma unroll
        for (int c = 0; c < 4; c++) {
            uint4 x[LANE_TOKENS];
#pragma unroll
            for (int j = 0; j < LANE_TOKENS; j++)
                x[j] = from.activations(j, c);
#pragma unroll
            for (int i = 0; i < ROWS / 16; i++) {
                if (c % 2 == 0)
                    from.weights(words[i], i, c);
                uint32_t upper[4], lower[4];
                dequantise(upper, words[i][c % 2 * 2], offsets[2 * i]);
                dequantise(lower, words[i][c % 2 * 2 + 1], offsets[2 * i + 1]);
#pragma unroll
                for (int j = 0; j < LANE_TOKENS; j++) {
                    mma_bf16(group[i][j], {upper[0], lower[0], upper[1], lower[1]}, x[j].x, x[j].y);
                    mma_bf16(group[i][j], {upper[2], lower[2], upper[3], lower[3]}, x[j].z, x[j].w);
                }
            }
        }
#pragma unroll
        for (int r = 0; r < LANE_ROWS; r++) {
            const float scale = from.scale(r);
#pragma unroll
            for (int j = 0; j < LANE_TOKENS; j++)
#pragma unroll
                for (int e = r % 2 * 2; e < r % 2 * 2 + 2; e++)
                    sums[r / 2][j][e] += group[r / 2][j][e] * scale;
        }
    }

    // The lane's share of piece i. Pieces are numbered along the tokens first.
    __device__ float4 piece(int i) const
    {
        const float(&sum)[4] = sums[i / LANE_TOKENS][i % LANE_TOKENS];
        return {sum[0], sum[1], sum[2], sum[3]};
    }
};

// A warp adds `count` parts of a piece to a sum.
__device__ inline float4 add_parts(float4 sum, const float4 *parts, int count)
{
#pragma unroll 4
    for (int i = 0; i < count; i++) {
        const float4 part = parts[32 * i + lane_index()];
        sum = {sum.x + part.x, sum.y + part.y, sum.z + part.z, sum.w + part.w};
    }
    return sum;
}

// A warp stores a piece in the tile of y whose corner is (token, row).
template <int TOKENS>
__device__ inline void store_piece(const Product &p, int token, int row, int end_row, unsigned piece,
                                   float4 sum)
{
    const float sums[4] = {sum.x, sum.y, sum.z, sum.w};
    token += piece % (TOKENS / 8) * 8 + lane_index() % 4 * 2;
    row += piece / (TOKENS / 8) * 16 + lane_index() / 4;
#pragma unroll
    for (int e = 0; e < 4; e++)
        if (token + e % 2 < p.m && row + e / 2 * 8 < end_row)
            p.y[size_t(token + e % 2) * p.n + row + e / 2 * 8] = bf16(64 * sums[e]);
}
