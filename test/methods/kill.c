/* Preloaded into vk-run, kills it at the journal's answer number KILL_AT of this start: just before that is
 * written, or just after if KILL_AFTER is set. */
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static long remaining;
static bool after;

__attribute__((constructor)) static void arm(void)
{
    const char *at = getenv("KILL_AT");
    remaining = at ? strtol(at, NULL, 10) : 0;
    after = getenv("KILL_AFTER") != NULL;
    unsetenv("LD_PRELOAD");
}

static bool is_answer(const void *data, size_t size)
{
    return memmem(data, size, " call=", strlen(" call=")) || memmem(data, size, "\tcall=", strlen("\tcall="));
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
ssize_t write(int fd, const void *data, size_t size)
{
    const bool due = is_answer(data, size) && --remaining == 0;
    if (due && !after)
        raise(SIGKILL);
    const ssize_t written = syscall(SYS_write, fd, data, size);
    if (due)
        raise(SIGKILL);
    return written;
}
