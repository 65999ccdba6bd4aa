/* Cases of the shipped tasks, and tasks that a run has pinned. */
#include "task/task.h"

#include "base/file.h"
#include "base/hash.h"
#include "score/build/bundle.h"

#include <math.h>

static void assert_replays(const VkTask *task, const VkCase *problem)
{
    VkCase again;
    vk_task_parse_case(task, problem->label, &again, NULL);
    g_assert_cmpstr(again.label, ==, problem->label);
    g_assert_cmpint(again.kind, ==, problem->kind);
    for (int i = 0; i < problem->n_tensors; i++) {
        const VkTensor *first = &problem->tensors[i], *second = &again.tensors[i];
        g_assert_cmpuint(first->bytes, ==, second->bytes);
        g_assert_cmpint(first->distribution, ==, second->distribution);
        g_assert_true(first->parameters[0] == second->parameters[0] &&
                      first->parameters[1] == second->parameters[1]);
    }
}

static void labels_replay(void)
{
    /* The ranges that the statements promise. */
    static const struct {
        const char *name;
        int most_first, least_second, most_second;
    } ranges[] = {{"attention", 64, 1, 2203}, {"softmax", 8192, 1, 65536}, {"topk", 8192, 64, 65536}};
    for (size_t t = 0; t < G_N_ELEMENTS(ranges); t++) {
        const VkTask *task = vk_task_find("cpu", ranges[t].name, NULL, NULL);
        for (int i = 0; i < task->n_cases; i++)
            assert_replays(task, &task->cases[i]);
        for (int i = 0; i < task->n_edges; i++)
            assert_replays(task, &task->edges[i]);
        g_autoptr(GHashTable) shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (uint32_t i = 0; i < 200; i++) {
            VkCase drawn;
            vk_task_draw(task, UINT32_MAX - i, &drawn, NULL);
            assert_replays(task, &drawn);
            g_assert_cmpint(drawn.sizes[0], <=, ranges[t].most_first);
            g_assert_true(drawn.sizes[1] >= ranges[t].least_second &&
                          drawn.sizes[1] <= ranges[t].most_second);
            g_hash_table_add(shapes, g_strdup(drawn.shape));
        }
        g_assert_cmpuint(g_hash_table_size(shapes), >, 180);
    }
}

static void bad_labels(void)
{
    static const char *const bad[][2] = {
        {"", "is not rows x cols"},
        {"3", "is not rows x cols"},
        {"3x0", "each from 1"},
        {"3x99999999999999999999", "each from 1"},
        {"3x4,mean", "not NAME=VALUE"},
        {"3x4,meen=1", "has no effect"},
        {"3x4,drawn=-1", "seed of 32 bits"},
        {"3x4,drawn=1", "not what its seed draws"},
        {"40000x40000", "the limit is 4 GiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        VkCase problem;
        g_assert_false(
            vk_task_parse_case(vk_task_find("cpu", "softmax", NULL, NULL), bad[i][0], &problem, &error));
        g_assert_nonnull(strstr(error->message, bad[i][1]));
    }
}

/* Excess errors that were measured on an H200: cuBLAS, partial sums rounded to f16, and sums in f16. */
static void tiers_of_f16(void)
{
    const VkTask *task = vk_task_find("cuda", NULL, NULL, NULL);
    g_assert_true(task == vk_task_find("cuda", "NA", "f16", NULL));
    g_assert_cmpint(vk_task_tier_of_error(task, task->cases, 5.0e-6), ==, 0);
    g_assert_cmpint(vk_task_tier_of_error(task, task->cases, 2.8e-5), ==,
                    vk_task_tier_named(task, "relaxed"));
    g_assert_cmpstr(vk_task_tier_name(task, vk_task_tier_of_error(task, task->cases, 2.34e-3)), ==,
                    "fp16-acc");
    g_assert_cmpint(vk_task_tier_of_error(task, task->cases, NAN), ==, VK_NO_TIER);
    VkCase deep;
    vk_task_case_of_sizes(task, (int[]){4096, 4096, 16384}, &deep, NULL);
    g_assert_cmpint(vk_task_tier_of_error(task, &deep, 1.9e-5), ==, 0);
}

static void pinned(void)
{
    g_autofree char *inputs = vk_scratch_folder(NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(vk_task_of_inputs(inputs, "cpu", "topk", NULL, &error));
    const VkTask *task = vk_task_find("cpu", "topk", NULL, NULL);
    vk_task_pin(task, inputs, NULL);
    const VkTask *copy = vk_task_of_inputs(inputs, "cpu", "topk", NULL, NULL);
    g_assert_true(g_str_has_prefix(copy->folder, inputs));
    g_assert_cmpstr(copy->sha, ==, task->sha);
    vk_remove_tree(inputs, NULL);
}

static void format_1(void)
{
    g_autofree char *inputs = vk_scratch_folder(NULL), *path = g_build_filename(inputs, "tasks.tsv", NULL);
    vk_write_file(path,
                  "backend\tfloat\tm\tn\tk\twarmup\titers\ttensor_cores\tfp32-acc\trelaxed\tfp16-acc\n"
                  "cuda\tf16\t64\t128\t256\t2\t7\tyes\t2.12e-4\t8e-4\t1.2e-2\n"
                  "cpu\tf32\t64\t64\t64\tten\t7\tno\t1e-5\t6e-4\t1.2e-2\n",
                  -1, NULL);
    const VkTask *task = vk_task_of_inputs(inputs, "cuda", NULL, "f16", NULL);
    g_assert_cmpstr(task->cases->label, ==, "64x128x256");
    g_assert_cmpint(task->cases->iters, ==, 7);
    g_assert_cmpfloat_with_epsilon(task->cases->bounds[0], 4.25e-5, 1e-7);
    const char *values = "cuda f16 64 128 256 2 7 1 0.000212 0.0008 0.012";
    g_autofree char *hash = vk_short_hash(values, strlen(values));
    g_assert_cmpstr(task->sha, ==, hash);
    g_autoptr(GError) error = NULL;
    g_assert_null(vk_task_of_inputs(inputs, "cpu", NULL, "f32", &error));
    g_assert_true(g_str_has_suffix(error->message, "tasks.tsv: column 'warmup' needs a number"));
    vk_remove_tree(inputs, NULL);
}

static void reference_of_another_signature(void)
{
    g_autofree char *inputs = vk_scratch_folder(NULL);
    g_autofree char *path = g_build_filename(inputs, "tasks/cpu/softmax/reference.c", NULL);
    g_setenv("VK_CACHE", inputs, TRUE);
    vk_task_pin(vk_task_find("cpu", "softmax", NULL, NULL), inputs, NULL);
    vk_write_file(path, "\r\nvoid reference(int rows, int cols, const float *x, double *y) {}\r\n", -1, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(
        vk_bundle_build_reference(vk_task_of_inputs(inputs, "cpu", "softmax", NULL, NULL), NULL, &error));
    g_assert_nonnull(strstr(error->message, "reference.c:2:6: error: conflicting types"));
    vk_remove_tree(inputs, NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/task/labels-replay", labels_replay);
    g_test_add_func("/task/bad-labels", bad_labels);
    g_test_add_func("/task/tiers-of-f16", tiers_of_f16);
    g_test_add_func("/task/pinned", pinned);
    g_test_add_func("/task/format-1", format_1);
    g_test_add_func("/task/reference-of-another-signature", reference_of_another_signature);
    return g_test_run();
}
