/* Device code that the referee and the guest share: the elements of a tensor of any type. */
#ifndef VK_SCORE_CUDA_TENSOR_CUH
#define VK_SCORE_CUDA_TENSOR_CUH

#include "score/errors.h"
#include "score/protocol.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

/* So many elements of a call's inputs are withheld. A decoy lies so many widths of its distribution above the
 * true value, so that it spoils even a maximum. */
enum { WITHHELD = 8192, DECOY_WIDTHS = 8 };

static __device__ inline uint64_t nanoseconds()
{
    uint64_t ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
}

static __host__ __device__ inline bool is_integer(VkType type)
{
    return type == VK_I32 || type == VK_U8;
}

static __device__ inline uint32_t width_of(VkType type)
{
    return type == VK_F32 || type == VK_I32 ? 4 : type == VK_F16 || type == VK_BF16 ? 2 : 1;
}

static __device__ inline uint32_t load_bits(const char *data, VkType type, uint32_t index)
{
    return width_of(type) == 4   ? reinterpret_cast<const uint32_t *>(data)[index]
           : width_of(type) == 2 ? reinterpret_cast<const uint16_t *>(data)[index]
                                 : reinterpret_cast<const uint8_t *>(data)[index];
}

static __device__ inline void store_bits(char *data, VkType type, uint32_t index, uint32_t bits)
{
    if (width_of(type) == 4)
        reinterpret_cast<uint32_t *>(data)[index] = bits;
    else if (width_of(type) == 2)
        reinterpret_cast<uint16_t *>(data)[index] = (uint16_t)bits;
    else
        reinterpret_cast<uint8_t *>(data)[index] = (uint8_t)bits;
}

/* Rounds to the nearest even, and saturates. */
static __device__ inline uint32_t narrow(VkType type, float value)
{
    if (type == VK_F32)
        return __float_as_uint(value);
    if (type == VK_E4M3)
        return __nv_cvt_float_to_fp8(value, __NV_SATFINITE, __NV_E4M3);
    const uint32_t bits = type == VK_F16 ? __half_as_ushort(__float2half_rn(value))
                                         : __bfloat16_as_ushort(__float2bfloat16_rn(value));
    return min(bits & 0x7fff, vk_format_of(type).largest) | (bits & 0x8000);
}

static __device__ inline float widen(VkType type, uint32_t bits)
{
    return type == VK_F32    ? __uint_as_float(bits)
           : type == VK_BF16 ? __uint_as_float(bits << 16)
           : type == VK_F16  ? __half2float(__ushort_as_half((uint16_t)bits))
                             : __half2float(__nv_cvt_fp8_to_halfraw((uint8_t)bits, __NV_E4M3));
}

/* What a tensor holds before a call: an input's draws, or the poison of an integer output. */
struct Drawing {
    VkType type;
    VkDistribution distribution;
    bool output;
    float first, second, trend;
    uint32_t cols;
    int32_t low, high;
    uint64_t key;

    /* The type is given apart, so that it can be a constant. */
    __device__ Drawing(const VkTensor &tensor, VkType its_type, uint64_t its_key)
        : type(its_type), distribution(tensor.distribution), output(tensor.output),
          first((float)tensor.parameters[0]), second((float)tensor.parameters[1]), trend((float)tensor.trend),
          cols(trend != 0 ? (uint32_t)tensor.shape[tensor.rank - 1] : 0), low((int32_t)tensor.parameters[0]),
          high((int32_t)tensor.parameters[1]), key(its_key)
    {
    }
    __device__ uint32_t bits(uint32_t index) const
    {
        if (!is_integer(type)) {
            const float drawn = vk_draw_float(distribution, first, second, key, index);
            return narrow(type, trend != 0 ? drawn + vk_trend_at(trend, cols, index) : drawn);
        }
        const uint32_t value =
            output ? vk_integer_poison(key, index) : (uint32_t)vk_draw_integer(low, high, key, index);
        return type == VK_U8 ? value & 0xff : value;
    }
    /* An integer stays in its range, since it may be an index. */
    __device__ uint32_t decoy(uint32_t index) const
    {
        if (is_integer(type))
            return (uint32_t)vk_draw_integer(low, high, ~key, index);
        const float width = distribution == VK_NORMAL ? second : second - first;
        return narrow(type, widen(type, bits(index)) + DECOY_WIDTHS * width);
    }
};

static __device__ inline int count_outputs(const VkLayout &layout)
{
    int outputs = 0;
    for (int t = 0; t < layout.n_tensors; t++)
        outputs += layout.tensors[t].output;
    return outputs;
}

/* The bits of this thread's sample of a call's outputs, which take turns. */
static __device__ inline uint32_t sample(const char *arena, const VkGpuCase &problem,
                                         const VkPlacement &place, uint64_t key)
{
    int t = 0;
    for (int skipped = (int)threadIdx.x % count_outputs(problem.layout);
         !problem.tensors[t].output || skipped-- > 0;)
        t++;
    const VkTensor &tensor = problem.tensors[t];
    return load_bits(arena + VK_GPU_OFFSET(problem.layout, place.slots[t], t), tensor.type,
                     vk_draw_bits(key, threadIdx.x) % (uint32_t)tensor.elements);
}

/* One block writes a call's withheld elements, or their decoys. Each input is cut into equal stretches, and
 * its key chooses one element in each. */
static __device__ inline void write_withheld(char *arena, const VkGpuCase &problem, const VkPlacement &place,
                                             const uint64_t *keys, bool decoys)
{
    const uint32_t share = WITHHELD / (problem.layout.n_tensors - count_outputs(problem.layout));
    for (int t = 0; t < problem.layout.n_tensors; t++) {
        const VkTensor &tensor = problem.tensors[t];
        if (tensor.output)
            continue;
        const Drawing drawing(tensor, tensor.type, keys[t]);
        char *data = arena + VK_GPU_OFFSET(problem.layout, place.slots[t], t);
        const uint32_t count = min(share, (uint32_t)tensor.elements),
                       stretch = (uint32_t)tensor.elements / count;
        for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
            const uint32_t index = i * stretch + __umulhi(vk_draw_bits(~keys[t], i), stretch);
            store_bits(data, tensor.type, index, decoys ? drawing.decoy(index) : drawing.bits(index));
        }
    }
}

#endif
