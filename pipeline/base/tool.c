#include "base/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

char **vk_tool_start(char **argv, const char *operands, const char *summary, const GOptionEntry *options)
{
    /* The next file that is opened must not take the place of a stream that the caller closed. */
    for (int fd = 0; fd <= 2; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);

    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");

    /* Stdout is for rows. */
    g_log_writer_default_set_use_stderr(TRUE);

    gboolean version = FALSE;
    const GOptionEntry common[] = {
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version and exit", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *manual = g_strdup_printf("The manual is %s(1).", program_invocation_short_name);
    g_autoptr(GOptionContext) context = g_option_context_new(operands);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, manual);
    if (options)
        g_option_context_add_main_entries(context, options, NULL);
    g_option_context_add_main_entries(context, common, NULL);

    int argc = (int)g_strv_length(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        vk_die("%s (see --help)", error->message);
    if (version) {
        printf("%s (VibeKernel) %s\n", program_invocation_short_name, VK_VERSION);
        _Exit(vk_tool_finish(VK_EXIT_DONE));
    }

    /* GLib leaves the "--" in place when an operand after it looks like an option. */
    for (int i = 1; i < argc; i++) {
        if (g_str_equal(argv[i], "--")) {
            memmove(&argv[i], &argv[i + 1], (size_t)(argc - i - 1) * sizeof *argv);
            argc--;
            break;
        }
    }
    argv[argc] = NULL;
    if (!operands && argc > 1)
        vk_die("unexpected argument '%s' (see --help)", argv[1]);
    return argv + 1;
}

int vk_tool_finish(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        vk_fail_errno(NULL, "cannot write the output");
    return status;
}
