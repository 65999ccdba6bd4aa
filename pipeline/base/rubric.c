#include "base/rubric.h"

#include "base/paths.h"
#include "base/reader.h"

#include <math.h>

static const char *const tier_names[] = {"fp32-acc", "relaxed", "fp16-acc", VK_NA};

static double positive(VkReader *reader, const char *name, bool zero_allowed)
{
    double value = NAN;
    vk_reader_number(reader, vk_reader_column(reader, name), &value, NULL);
    if (!(value >= 0 && value <= G_MAXINT) || (value == 0 && !zero_allowed))
        vk_reader_fail(reader, NULL, "column '%s' needs a positive number", name);
    return value;
}

static int count(VkReader *reader, const char *name, bool zero_allowed)
{
    const double value = positive(reader, name, zero_allowed);
    if (value != floor(value))
        vk_reader_fail(reader, NULL, "column '%s' needs a whole number", name);
    return (int)value;
}

static const char *one_of(VkReader *reader, const char *name, const char *first, const char *second)
{
    g_autofree char *value =
        g_strstrip(g_ascii_strdown(vk_reader_text(reader, vk_reader_column(reader, name)), -1));
    if (!g_str_equal(value, first) && !g_str_equal(value, second))
        vk_reader_fail(reader, NULL, "column '%s' is '%s', not %s or %s", name, value, first, second);
    return g_str_equal(value, first) ? first : second;
}

static VkTask read_task(VkReader *reader)
{
    VkTask task = {
        .backend = one_of(reader, "backend", "cpu", "cuda"),
        .type = one_of(reader, "float", "f16", "f32"),
        .shape = {count(reader, "m", false), count(reader, "n", false), count(reader, "k", false)},
        .warmup = count(reader, "warmup", true),
        .iters = count(reader, "iters", false),
        .tensor_cores = g_str_equal(one_of(reader, "tensor_cores", "yes", "no"), "yes"),
    };
    if (g_str_equal(task.backend, "cpu") && g_str_equal(task.type, "f16"))
        vk_reader_fail(reader, NULL, "the cpu back end has no f16");
    for (VkTier tier = 0; tier < VK_TIER_NONE; tier++)
        task.norm_bound[tier] = positive(reader, tier_names[tier], false);
    return task;
}

static const GArray *rubric(void)
{
    static GArray *tasks;
    if (!tasks) {
        g_autofree char *path = vk_seed_path("tasks.tsv");
        const char *const *columns = VK_COLUMNS("backend", "float", "m", "n", "k", "warmup", "iters",
                                                "tensor_cores", "fp32-acc", "relaxed", "fp16-acc");
        g_autoptr(VkReader) reader = vk_reader_open(path, columns, NULL);
        tasks = g_array_new(FALSE, FALSE, sizeof(VkTask));
        while (vk_reader_next(reader, NULL)) {
            const VkTask task = read_task(reader);
            if (vk_task_find(task.backend, task.type))
                vk_reader_fail(reader, NULL, "a second task for %s %s", task.backend, task.type);
            g_array_append_val(tasks, task);
        }
    }
    return tasks;
}

const VkTask *vk_task_find(const char *backend, const char *type)
{
    const GArray *tasks = rubric();
    for (guint i = 0; i < tasks->len; i++) {
        const VkTask *task = &g_array_index(tasks, VkTask, i);
        if (g_str_equal(task->backend, backend) && (!type || g_str_equal(task->type, type)))
            return task;
    }
    return NULL;
}

const VkTask *vk_task_require(const char *backend, const char *type, GError **error)
{
    const VkTask *found = vk_task_find(backend, type);
    if (found)
        return found;
    g_autoptr(GString) known = g_string_new(NULL);
    for (guint i = 0; i < rubric()->len; i++) {
        const VkTask *task = &g_array_index(rubric(), VkTask, i);
        g_string_append_printf(known, "%s%s %s", i ? ", " : "", task->backend, task->type);
    }
    vk_fail(error, "the rubric has no task '%s%s%s'; it has %s", backend, type ? " " : "", type ? type : "",
            known->str);
    return NULL;
}

const VkTask *vk_task_of_source(const char *path, const char *type, GError **error)
{
    if (g_str_has_suffix(path, ".c") || g_str_has_suffix(path, ".cu"))
        return vk_task_require(g_str_has_suffix(path, ".c") ? "cpu" : "cuda", type, error);
    vk_fail(error, "%s: a kernel's name ends in .c (CPU) or .cu (CUDA)", path);
    return NULL;
}

double vk_tier_bound(const VkTask *task, VkShape shape, VkTier tier)
{
    /* The norm of N rounding errors scatters by up to 1.7 / sqrt(N) of itself; allow six times that. */
    const double scatter =
        10 / sqrt((double)shape.m * shape.n) - 10 / sqrt((double)task->shape.m * task->shape.n);
    /* Tensor cores truncate as they accumulate, so their error grows in proportion to k. */
    const double drift = (shape.k - task->shape.k) * 0x1p-29;
    const double bound = task->norm_bound[tier] * (1 + MAX(scatter, 0));
    return drift > 0 ? hypot(bound, drift) : bound;
}

VkTier vk_tier_of_norm_error(const VkTask *task, VkShape shape, double norm_error)
{
    VkTier tier = norm_error >= 0 ? 0 : VK_TIER_NONE;
    while (tier < VK_TIER_NONE && norm_error > vk_tier_bound(task, shape, tier))
        tier++;
    return tier;
}

VkTier vk_tier_of_mean_error(double error)
{
    static const double bands[VK_TIER_NONE] = {1e-4, 5e-3, 0.1};
    VkTier tier = error >= 0 ? 0 : VK_TIER_NONE;
    while (tier < VK_TIER_NONE && error >= bands[tier])
        tier++;
    return tier;
}

const char *vk_tier_name(VkTier tier)
{
    return tier_names[tier];
}
