#include "score/device/device.h"

#include "base/paths.h"
#include "score/device/address_space.h"
#include "tsv/columns/referee.h"
#include "tsv/reader.h"

#include <math.h>

const VkDevice *vk_device(const char *backend, GError **error)
{
    static VkDevice cpu, gpu;
    if (backend && !g_str_equal(backend, "cpu") && !g_str_equal(backend, "cuda")) {
        vk_fail(error, "unknown back end '%s': it is cpu or cuda", backend);
        return NULL;
    }
    vk_require_address_space(0);
    g_autoptr(GError) absent = NULL;
    if (g_strcmp0(backend, "cpu") != 0 && (gpu.backend || vk_describe_gpu(&gpu, backend ? error : &absent)))
        return &gpu;
    return g_strcmp0(backend, "cuda") != 0 && (cpu.backend || vk_describe_cpu(&cpu)) ? &cpu : NULL;
}

bool vk_device_is_gpu(const VkDevice *device)
{
    return g_str_equal(device->backend, "cuda");
}

/* A figure that is copied from a data sheet as 4,096 or 4.096 must not give a wrong ceiling, or none. */
static GPtrArray *read_chips(void)
{
    g_autofree char *path = vk_seed_path("chips.tsv");
    GPtrArray *chips =
        vk_read_rows(path, &vk_chips_table, VK_COLUMNS("chip", "sms", "f32", "f16", "f16_acc"), NULL);
    for (guint i = 0; i < chips->len; i++) {
        for (const char *const *column = vk_chips_table.columns + 1; *column; column++) {
            const char *text = vk_row_get(chips->pdata[i], *column);
            const double number = vk_row_number(chips->pdata[i], *column);
            if (!g_str_equal(text, VK_NA) && !(number > 0 && number == floor(number)))
                vk_die("%s: %s of the %s is '%s'; write NA, or a whole number above 0 with no separator",
                       path, *column, vk_row_get(chips->pdata[i], "chip"), text);
        }
    }
    return chips;
}

/* The first row of seeds/chips.tsv whose chip stands in the name as whole words. */
static const VkRow *find_chip(const char *name)
{
    static GPtrArray *chips;
    if (!chips)
        chips = read_chips();
    g_autofree char *words = g_strdelimit(g_strconcat(" ", name, " ", NULL), "-", ' ');
    for (guint i = 0; i < chips->len; i++) {
        g_autofree char *chip = g_strconcat(" ", vk_row_get(chips->pdata[i], "chip"), " ", NULL);
        if (strcasestr(words, chip))
            return chips->pdata[i];
    }
    return NULL;
}

double vk_arithmetic_peak(const VkDevice *device, const char *type, bool half_sums, double mhz)
{
    if (!vk_device_is_gpu(device))
        return vk_core_flops_per_cycle() * mhz * 1e-6;
    const VkRow *chip = find_chip(device->name);
    if (!chip || !g_strv_contains(VK_COLUMNS("f32", "f16", "bf16", "e4m3"), type))
        return NAN;
    const bool faster = half_sums && g_strv_contains(VK_COLUMNS("f16", "e4m3"), type);
    g_autofree char *column = g_strconcat(type, faster ? "_acc" : "", NULL);
    /* The driver's count comes first: laptops and MIG slices have fewer SMs than their names suggest. */
    const double sms = isnan(device->units) ? vk_row_number(chip, "sms") : device->units;
    return sms * vk_row_number(chip, column) * mhz * 1e-6;
}

static size_t operand_bytes(const VkCase *problem)
{
    size_t elements = 0, bytes = 0;
    for (const VkTensor *tensor = problem->tensors; tensor < problem->tensors + problem->n_tensors;
         tensor++) {
        if (!tensor->output && tensor->elements >= elements) {
            bytes = tensor->elements > elements ? tensor->bytes : MAX(bytes, tensor->bytes);
            elements = tensor->elements;
        }
    }
    return bytes / MAX(elements, 1);
}

double vk_task_peak(const VkDevice *device, const VkTask *task, bool half_sums, double mhz)
{
    const double peak = vk_arithmetic_peak(device, task->type, half_sums, mhz);
    return vk_device_is_gpu(device) ? peak : peak * sizeof(float) / (double)operand_bytes(task->cases);
}

double vk_memory_bandwidth(const VkDevice *device)
{
    const VkRow *chip = vk_device_is_gpu(device) ? find_chip(device->name) : NULL;
    if (!chip)
        return NAN;
    /* The driver's figure comes first: cards of one name differ in their memory. */
    return device->gb_s > 0 ? device->gb_s : vk_row_number(chip, "gb_s");
}

double vk_roofline(const VkDevice *device, const VkCase *problem, double peak)
{
    const double gb_s = vk_device_is_gpu(device) ? vk_memory_bandwidth(device) : vk_core_gb_s(problem->bytes);
    const double memory_limit = problem->flops / problem->bytes * gb_s * 1e-3;
    return memory_limit < peak ? memory_limit : peak;
}
