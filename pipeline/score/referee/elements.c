#include "score/referee/elements.h"

#include "score/errors.h"
#include "score/referee/vectorised.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CHUNK = 1024, DOUBLE_MANTISSA = 52, DOUBLE_BIAS = 1023 };

void *vk_tensor_memory(size_t bytes)
{
    const size_t huge_page = 2 << 20;
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= huge_page ? huge_page : 64, bytes) != 0)
        vk_die("no memory for a tensor of %zu bytes", bytes);
    if (bytes >= huge_page)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

/* Scaled by the difference of the biases, a double has the narrow type's exponent and mantissa as its leading
 * bits, for subnormal values too. */
VK_VECTORISED void vk_narrow(VkType type, const float *values, size_t count, void *data)
{
    if (type == VK_F32) {
        memcpy(data, values, count * sizeof *values);
        return;
    }
    const VkFormat format = vk_format_of(type);
    const int shift = DOUBLE_MANTISSA - format.mantissa;
    const double scale = ldexp(1, format.bias - DOUBLE_BIAS);
    for (size_t i = 0; i < count; i++) {
        const double scaled = fabsf(values[i]) * scale;
        uint64_t bits;
        memcpy(&bits, &scaled, sizeof bits);
        const uint64_t nearest = (bits + ((uint64_t)1 << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
        const uint32_t code =
            MIN((uint32_t)nearest, format.largest) | (vk_bits_of(values[i]) >> 31) * format.sign;
        if (type == VK_E4M3)
            ((uint8_t *)data)[i] = (uint8_t)code;
        else
            ((uint16_t *)data)[i] = (uint16_t)code;
    }
}

VK_VECTORISED void vk_widen(VkType type, const void *data, size_t count, float *values)
{
    if (type == VK_F32) {
        memcpy(values, data, count * sizeof *values);
        return;
    }
    const VkFormat format = vk_format_of(type), wide = vk_format_of(VK_F32);
    const float scale = ldexpf(1, wide.bias - format.bias);
    for (size_t i = 0; i < count; i++) {
        const uint32_t code = type == VK_E4M3 ? ((const uint8_t *)data)[i] : ((const uint16_t *)data)[i];
        const uint32_t size = code & (format.sign - 1), sign = code & format.sign ? wide.sign : 0;
        const float value = vk_float_of(size << (wide.mantissa - format.mantissa) | sign) * scale;
        values[i] = size > format.largest ? NAN : value;
    }
}

double vk_element(VkType type, const void *data, size_t index)
{
    if (vk_type_is_integer(type))
        return type == VK_U8 ? ((const uint8_t *)data)[index] : ((const int32_t *)data)[index];
    float value;
    vk_widen(type, (const char *)data + index * vk_type_bytes(type), 1, &value);
    return value;
}

VK_VECTORISED static void draw_floats(const VkTensor *tensor, uint64_t key, uint32_t first, uint32_t count,
                                      float *values)
{
    const float p0 = (float)tensor->parameters[0], p1 = (float)tensor->parameters[1];
    /* A loop for each, since the compiler does not vectorise the choice. */
    if (tensor->distribution == VK_NORMAL) {
        for (size_t i = 0; i < count; i++)
            values[i] = vk_draw_float(VK_NORMAL, p0, p1, key, first + (uint32_t)i);
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = vk_draw_float(VK_UNIFORM, p0, p1, key, first + (uint32_t)i);
    }
    for (uint32_t i = 0; tensor->trend != 0 && i < count; i++)
        values[i] += vk_trend_at((float)tensor->trend, (uint32_t)tensor->shape[tensor->rank - 1], first + i);
}

/* An input's draws, or an output's poison. */
VK_VECTORISED static void draw_integers(const VkTensor *tensor, uint64_t key, void *data)
{
    const int32_t low = (int32_t)tensor->parameters[0], high = (int32_t)tensor->parameters[1];
    const bool bytes = tensor->type == VK_U8, output = tensor->output;
    for (size_t i = 0, count = tensor->elements; i < count; i++) {
        const uint32_t value = output ? vk_integer_poison(key, (uint32_t)i)
                                      : (uint32_t)vk_draw_integer(low, high, key, (uint32_t)i);
        if (bytes)
            ((uint8_t *)data)[i] = (uint8_t)value;
        else
            ((uint32_t *)data)[i] = value;
    }
}

void vk_draw_tensor(const VkTensor *tensor, uint64_t key, void *data)
{
    const uint32_t elements = (uint32_t)tensor->elements;
    if (vk_type_is_integer(tensor->type)) {
        draw_integers(tensor, key, data);
    } else if (tensor->type == VK_F32) {
        draw_floats(tensor, key, 0, elements, data);
    } else {
        float values[CHUNK];
        for (uint32_t first = 0; first < elements; first += CHUNK) {
            const uint32_t count = MIN(CHUNK, elements - first);
            draw_floats(tensor, key, first, count, values);
            vk_narrow(tensor->type, values, count, (char *)data + first * vk_type_bytes(tensor->type));
        }
    }
}

void vk_poison_tensor(const VkTensor *tensor, uint64_t key, void *data)
{
    if (vk_type_is_integer(tensor->type))
        draw_integers(tensor, key, data);
    else
        memset(data, VK_POISON_BYTE, tensor->bytes);
}

VkCase vk_with_wide_outputs(const VkCase *problem)
{
    VkCase wide = *problem;
    for (VkTensor *tensor = wide.tensors; tensor < wide.tensors + wide.n_tensors; tensor++) {
        if (tensor->output && !vk_type_is_integer(tensor->type)) {
            tensor->type = VK_F32;
            tensor->bytes = tensor->elements * sizeof(float);
        }
    }
    return wide;
}
