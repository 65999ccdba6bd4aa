#include "base/tool.h"
#include "score/doctor/doctor.h"
#include "score/referee/reference.h"

static void print_words(const VkRow *row)
{
    printf("%-5s %-13s %s\n", vk_row_get(row, "status"), vk_row_get(row, "check"),
           vk_row_get(row, "finding"));
    if (!vk_row_is(row, "remedy", VK_NA))
        printf("%19s %s\n", "remedy:", vk_row_get(row, "remedy"));
    fflush(stdout);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    static char *backend, *type;
    gboolean words = FALSE;
    const GOptionEntry options[] = {
        {"backend", 0, 0, G_OPTION_ARG_STRING, &backend, "cpu or cuda (the default where a GPU answers)",
         "B"},
        {"float", 0, 0, G_OPTION_ARG_STRING, &type, "The task to test: f16 or f32", "F"},
        {"words", 0, 0, G_OPTION_ARG_NONE, &words, "Print for a person instead of as a table", NULL},
        G_OPTION_ENTRY_NULL,
    };
    vk_tool_start(argv, NULL, "Checks this machine, and tests the referee on its device.", options);
    vk_reference_prepare();
    return vk_tool_finish(vk_examine(backend, type, words ? print_words : vk_row_emit) ? VK_EXIT_DONE
                                                                                       : VK_EXIT_NO);
}
