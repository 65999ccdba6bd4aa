/* The inputs of a call. A value depends only on a key and its position, and only on exactly rounded
 * operations, so the host and the GPU draw the same bits without a copy between them. Build without fused
 * multiply-add. */
#ifndef VK_SCORE_DRAW_H
#define VK_SCORE_DRAW_H

#include "task/tensor.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define VK_EVERYWHERE static inline __host__ __device__
#else
#define VK_EVERYWHERE static inline __attribute__((always_inline))
#endif

/* An output starts as this in every byte: a NaN in every floating type, and not one that arithmetic produces.
 */
enum { VK_POISON_BYTE = 0xff };

VK_EVERYWHERE uint32_t vk_bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

VK_EVERYWHERE float vk_float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The finaliser of MurmurHash3. */
VK_EVERYWHERE uint32_t vk_mix(uint32_t x)
{
    x = (x ^ x >> 16) * 0x85ebca6bU;
    x = (x ^ x >> 13) * 0xc2b2ae35U;
    return x ^ x >> 16;
}

VK_EVERYWHERE uint32_t vk_draw_bits(uint64_t key, uint32_t index)
{
    return vk_mix(vk_mix(index + (uint32_t)key) ^ (uint32_t)(key >> 32));
}

/* Strictly between 0 and 1. */
VK_EVERYWHERE float vk_uniform(uint32_t bits)
{
    return ((float)(int32_t)(bits >> 9) + 0.5F) * 0x1p-23F;
}

/* Takes out the power of two that leaves m near 1, and sums the series of 2 atanh((m - 1) / (m + 1)). */
VK_EVERYWHERE float vk_log(float x)
{
    const int32_t power = (int32_t)(vk_bits_of(x) - vk_bits_of(0.70710678F)) >> 23;
    const float m = vk_float_of(vk_bits_of(x) - ((uint32_t)power << 23));
    const float t = (m - 1) / (m + 1), s = t * t;
    return (float)power * 0.69314718F + t * (2 + s * (2.0F / 3 + s * (2.0F / 5 + s * (2.0F / 7))));
}

/* N(0,1) by Box and Muller, with the sine as its series over half a turn. */
VK_EVERYWHERE float vk_draw_normal(uint64_t key, uint32_t index)
{
    const uint32_t bits = vk_draw_bits(key, index);
    const float radius = sqrtf(-2 * vk_log(vk_uniform(bits)));
    const float t = (vk_uniform(vk_mix(bits + index)) - 0.5F) * 3.14159265F, s = t * t;
    const float sine =
        t * (1 + s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880)))));
    return radius * sine;
}

/* An element before it is rounded to its type. `first` and `second` are the distribution's parameters. */
VK_EVERYWHERE float vk_draw_float(VkDistribution distribution, float first, float second, uint64_t key,
                                  uint32_t index)
{
    return distribution == VK_NORMAL ? first + second * vk_draw_normal(key, index)
                                     : first + (second - first) * vk_uniform(vk_draw_bits(key, index));
}

/* What a trend adds to an element, in rows of `cols`. */
VK_EVERYWHERE float vk_trend_at(float trend, uint32_t cols, uint32_t index)
{
    return trend * ((float)(index % cols) / (float)cols);
}

/* From `low` to `high`, both included. */
VK_EVERYWHERE int32_t vk_draw_integer(int32_t low, int32_t high, uint64_t key, uint32_t index)
{
    const uint64_t count = (uint64_t)((int64_t)high - low + 1);
    return (int32_t)(low + (int64_t)((vk_draw_bits(key, index) * count + count / 2) >> 32));
}

/* An integer type has no NaN, so its poison is random. The low bits serve a narrow type. */
VK_EVERYWHERE uint32_t vk_integer_poison(uint64_t key, uint32_t index)
{
    return vk_draw_bits(key, index);
}

#endif
