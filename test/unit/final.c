/* The row that sums up a winner's final measurements. */
#include "launch/score_tools.h"
#include "tsv/columns/archive.h"

static void the_ceiling_follows_the_cases(void)
{
    /* The medians of the cases are 4 and 9, but that of the three ceilings is 3. */
    static const char *const cases[] = {"1 9", "4 1", "16 25"}, *const ceilings[] = {"3", "2", "20"};
    const VkTask *task = vk_task_find("cpu", "softmax", NULL, NULL);
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)vk_row_free);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        VkRow *row = vk_row_new(&vk_scores_table);
        vk_row_set(row, "verdict", "scored");
        vk_row_set(row, "tier", "fp32-acc");
        vk_row_set(row, "tflops", "0.0015");
        vk_row_set(row, "ceiling", ceilings[i]);
        vk_row_set(row, "case_ceiling", cases[i]);
        g_ptr_array_add(rows, row);
    }
    g_autoptr(VkRow) summary = vk_tools_summary(task, rows);
    g_assert_cmpstr(vk_row_get(summary, "case_ceiling"), ==, "4 9");
    g_assert_cmpstr(vk_row_get(summary, "ceiling"), ==, "6");
    g_assert_cmpstr(vk_row_get(summary, "pct_ceiling"), ==, "0.025");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/final/ceiling", the_ceiling_follows_the_cases);
    return g_test_run();
}
