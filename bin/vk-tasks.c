/* vk-tasks: lists the tasks, and shows what their contracts come to. */
#include "base/tool.h"
#include "task/listing.h"
#include "tsv/row.h"

static gboolean cases, header, words;
static char **labels;
static int drawn, status = VK_EXIT_DONE;

static void show_cases(const VkTask *task)
{
    VkCase problem;
    if (!labels)
        vk_task_emit_cases(task);
    for (char **label = labels; label && *label; label++) {
        vk_task_parse_case(task, *label, &problem, NULL);
        vk_task_emit_case(task, &problem);
    }
    for (int i = 0; i < drawn && task->draws; i++) {
        vk_task_draw(task, (uint32_t)i + 1, &problem, NULL);
        vk_task_emit_case(task, &problem);
    }
}

static void show(const char *backend, const char *name)
{
    g_autoptr(GError) error = NULL;
    const VkTask *task = vk_task_find(backend, name, NULL, &error);
    if (!task) {
        /* One mistake can spoil every task. */
        static const char *said;
        if (g_strcmp0(said, error->message) != 0)
            vk_say("%s", error->message);
        said = g_intern_string(error->message);
        status = VK_EXIT_TROUBLE;
    } else if (header) {
        fputs(task->header, stdout);
    } else if (cases) {
        show_cases(task);
    } else if (words) {
        vk_task_print_line(task);
    } else {
        vk_task_emit(task);
    }
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    static char *only;
    const GOptionEntry options[] = {
        {"backend", 0, 0, G_OPTION_ARG_STRING, &only, "Only the tasks of cpu, or of cuda", "NAME"},
        {"cases", 0, 0, G_OPTION_ARG_NONE, &cases, "Give a row for each scored case and each edge", NULL},
        {"case", 0, 0, G_OPTION_ARG_STRING_ARRAY, &labels, "Give this case in their place; may be repeated",
         "LABEL"},
        {"drawn", 0, 0, G_OPTION_ARG_INT, &drawn, "Add the drawn cases of the seeds 1 to N", "N"},
        {"header", 0, 0, G_OPTION_ARG_NONE, &header, "Print the header of one task (of cpu, by default)",
         NULL},
        {"words", 0, 0, G_OPTION_ARG_NONE, &words, "Give a line for people in place of a row", NULL},
        G_OPTION_ENTRY_NULL,
    };
    char **wanted = vk_tool_start(argv, "[TASK...]", "Lists the tasks, and checks their contracts.", options);
    if (drawn < 0)
        vk_die("--drawn wants a number from 0 up, not %d", drawn);
    cases = cases || labels || drawn > 0;
    if (cases + header + words > 1)
        vk_die("--cases, --header and --words exclude each other");
    if (header && g_strv_length(wanted) != 1)
        vk_die("--header needs the name of one task");
    const char *const *backends = only || header ? VK_COLUMNS(only ?: "cpu") : VK_COLUMNS("cpu", "cuda");
    if (!vk_task_default_name(*backends, NULL))
        vk_die("unknown back end '%s': it is cpu or cuda", *backends);
    for (char **name = wanted; *name; name++) {
        bool found = false;
        for (const char *const *backend = backends; *backend; backend++) {
            g_auto(GStrv) names = vk_task_names(*backend);
            if (g_strv_contains((const char *const *)names, *name)) {
                show(*backend, *name);
                found = true;
            }
        }
        if (!found)
            show(*backends, *name);
    }
    for (const char *const *backend = backends; !*wanted && *backend; backend++) {
        g_auto(GStrv) names = vk_task_names(*backend);
        for (char **name = names; *name; name++)
            show(*backend, *name);
    }
    return vk_tool_finish(status);
}
