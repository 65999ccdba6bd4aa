#include "launch/worker/question.h"

#include "launch/score_tools.h"

enum { VERSION_LIMIT = 999999 };

bool vk_question_parse(const VkTask *task, char *const *words, VkQuestion *question, GError **error)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(words[0], 10, 0, VERSION_LIMIT, &number, NULL))
        return vk_fail(error, "The version must be a whole number up to %d.", VERSION_LIMIT);
    *question = (VkQuestion){.label = words[1] && !g_str_equal(words[1], "-") ? words[1] : NULL,
                             .seed = words[1] ? words[2] : NULL,
                             .problem = *task->cases};
    g_snprintf(question->version, sizeof question->version, "%d", (int)number);
    if (question->seed && !g_regex_match_simple("^[0-9a-f]{1,32}\\z", question->seed, G_REGEX_RAW, 0))
        return vk_fail(error, "A seed is as a failure gives it: up to 32 of the digits 0-9 and a-f.");
    /* The reader's own message may name a path, which a worker must not learn. */
    g_autoptr(GError) withheld = NULL;
    return !question->label || vk_task_parse_case(task, question->label, &question->problem, &withheld) ||
           vk_fail(error,
                   "That is no case of this task, or too large a one. Give sizes, as in %s, or a case as a "
                   "failure names it.",
                   task->cases->shape);
}

static void append_sizes(GString *text, const VkCase *problem, const char *separator)
{
    for (int i = 0; i < problem->n_sizes; i++)
        g_string_append_printf(text, "%s%d", i ? separator : "", problem->sizes[i]);
}

char *vk_task_facts(const VkTask *task, const char *arch)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s %s ", task->backend, task->type, arch);
    append_sizes(text, task->cases, " ");
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

char *vk_profile_header(const VkTask *task, const char *arch, const VkQuestion *question)
{
    const VkCase *problem = &question->problem;
    g_autofree char *source = vk_source_path(task, question->version);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "// %s %s %s\n//", task->backend, arch, source);
    for (const char *const *name = task->defines; *name; name++)
        g_string_append_printf(text, " -D%s", *name);
    g_string_append_printf(text, "\n#include \"%s\"\n#define PROFILED_ENTRY %s\n", task->header_name,
                           task->entry);
    g_string_append(text, "#define PROFILED_ARGUMENTS(t) ");
    append_sizes(text, problem, ", ");
    for (int i = 0; i < problem->n_tensors; i++)
        g_string_append_printf(text, ", t[%d]", i);
    g_string_append(text, "\n#define PROFILED_TENSORS");
    for (const VkTensor *tensor = problem->tensors; tensor < problem->tensors + problem->n_tensors; tensor++)
        g_string_append_printf(text, " {\"%s\", %zu, %zu, \"%s\", %.9g, %.9g, %.9g, %d},",
                               vk_type_name(tensor->type), vk_type_bytes(tensor->type), tensor->elements,
                               tensor->output                      ? "output"
                               : tensor->distribution == VK_NORMAL ? "normal"
                                                                   : "uniform",
                               tensor->parameters[0], tensor->parameters[1], tensor->trend,
                               tensor->shape[tensor->rank - 1]);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
