#include "task/listing.h"

#include "tsv/columns/score.h"
#include "tsv/row.h"

static char *scored_labels(const VkTask *task)
{
    GString *labels = g_string_new(NULL);
    for (int i = 0; i < task->n_cases; i++)
        g_string_append_printf(labels, "%s%s", i ? " " : "", task->cases[i].label);
    return g_string_free(labels, FALSE);
}

static bool is_default(const VkTask *task)
{
    return g_str_equal(task->name, vk_task_default_name(task->backend, NULL));
}

void vk_task_emit(const VkTask *task)
{
    g_autofree char *labels = scored_labels(task), *tiers = g_strjoinv(" ", (char **)task->tiers);
    g_autoptr(VkRow) row = vk_row_new(&vk_task_list_table);
    vk_row_set(row, "backend", task->backend);
    vk_row_set(row, "task", task->name);
    vk_row_set(row, "default", is_default(task) ? "yes" : "no");
    vk_row_set(row, "title", task->title);
    vk_row_set(row, "unit", task->unit);
    vk_row_set(row, "cases", labels);
    vk_row_set(row, "tiers", tiers);
    vk_row_set(row, "signature", task->signature);
    vk_row_set(row, "sha", task->sha);
    vk_row_set(row, "folder", task->folder);
    vk_row_emit(row);
}

static char *describe_tensors(const VkCase *problem)
{
    GString *text = g_string_new(NULL);
    for (const VkTensor *tensor = problem->tensors; tensor < problem->tensors + problem->n_tensors;
         tensor++) {
        g_string_append_printf(text, "%s%s", text->len ? " " : "", vk_type_name(tensor->type));
        for (int side = 0; side < tensor->rank; side++)
            g_string_append_printf(text, "%c%d", side ? 'x' : ':', tensor->shape[side]);
        if (tensor->output)
            g_string_append(text, ":output");
        else
            g_string_append_printf(text, ":%s:%.9g:%.9g",
                                   tensor->distribution == VK_NORMAL ? "normal" : "uniform",
                                   tensor->parameters[0], tensor->parameters[1]);
        if (tensor->trend != 0)
            g_string_append_printf(text, ":%.9g", tensor->trend);
    }
    return g_string_free(text, FALSE);
}

void vk_task_emit_case(const VkTask *task, const VkCase *problem)
{
    g_autofree char *tensors = describe_tensors(problem);
    g_autoptr(GString) bounds = g_string_new(NULL);
    for (int tier = 0; tier < task->n_tiers; tier++)
        g_string_append_printf(bounds, "%s%.3g", tier ? " " : "", problem->bounds[tier]);
    g_autoptr(VkRow) row = vk_row_new(&vk_case_list_table);
    vk_row_set(row, "backend", task->backend);
    vk_row_set(row, "task", task->name);
    vk_row_set(row, "kind", vk_case_kind_name(problem->kind));
    vk_row_set(row, "case", problem->label);
    vk_row_set_number(row, "flops", problem->flops);
    vk_row_set_number(row, "bytes", problem->bytes);
    vk_row_set_number(row, "warmup", problem->warmup);
    vk_row_set_number(row, "iters", problem->iters);
    vk_row_set(row, "bounds", bounds->str);
    vk_row_set(row, "tensors", tensors);
    vk_row_emit(row);
}

void vk_task_emit_cases(const VkTask *task)
{
    for (int i = 0; i < task->n_cases; i++)
        vk_task_emit_case(task, &task->cases[i]);
    for (int i = 0; i < task->n_edges; i++)
        vk_task_emit_case(task, &task->edges[i]);
}

void vk_task_print_line(const VkTask *task)
{
    g_autofree char *labels = scored_labels(task), *title = vk_printable(task->title);
    printf("%-4s  %-16s  %-26s  %-6s  %s%s\n", task->backend, task->name, title, task->unit, labels,
           is_default(task) ? "  (default)" : "");
}
