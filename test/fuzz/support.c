#include "support.h"

#include "base/file.h"

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static char *folder;

static void remove_folder(void)
{
    vk_remove_tree(folder, NULL);
}

/* libFuzzer's own limit is in wall time. On SIGUSR1 it prints its totals and ends. */
static void on_cpu_limit(int number G_GNUC_UNUSED)
{
    raise(SIGUSR1);
}

/* libFuzzer keeps the input only if the process aborts. */
static void on_log(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    g_log_default_handler(domain, level, message, data);
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
        abort();
}

static void on_die(const char *message G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    abort();
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    g_log_set_default_handler(on_log, NULL);
    signal(SIGXCPU, on_cpu_limit);
    vk_on_die(on_die, NULL);
    folder = vk_scratch_folder(NULL);
    return atexit(remove_folder);
}

const char *fuzz_folder(void)
{
    return folder;
}

char *fuzz_write(const char *name, const void *data, size_t size)
{
    char *path = g_build_filename(folder, name, NULL);
    unlink(path);
    g_assert_true(g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

void fuzz_unpack(const uint8_t *data, size_t size, const char *const *names)
{
    for (; *names; names++) {
        g_autofree char *title = g_strdup_printf("==> %s <==\n", *names);
        g_autofree char *path = g_build_filename(folder, *names, NULL);
        unlink(path);
        const uint8_t *start = memmem(data, size, title, strlen(title));
        if (!start)
            continue;
        start += strlen(title);
        const uint8_t *end = memmem(start, (size_t)(data + size - start), "\n==> ", 5) ?: data + size;
        g_free(fuzz_write(*names, start, (size_t)(end - start)));
    }
}

size_t fuzz_piece(const uint8_t *data, size_t size, size_t done)
{
    const size_t piece = 1 + done / 2 + data[done] % 7;
    return MIN(piece, size - done);
}
