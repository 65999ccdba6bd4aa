#include "base/process.h"

#include "base/file.h"
#include "base/time.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const VkCommand *command;
    pid_t parent;
} Start;

static void prepare_child(void *data)
{
    const Start *start = data;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    if (start->command->own_session)
        setsid();
    if (start->command->prepare)
        start->command->prepare(start->command->prepare_data);
    /* Last, since a change of user clears it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != start->parent)
        _exit(VK_EXIT_TROUBLE);
}

pid_t vk_spawn(const VkCommand *command, GError **error)
{
    int targets[32];
    g_assert(command->n_pass <= G_N_ELEMENTS(targets));
    for (size_t i = 0; i < command->n_pass; i++)
        targets[i] = 3 + (int)i;
    Start start = {command, getpid()};
    GPid pid = -1;
    g_autoptr(GError) cause = NULL;
    if (g_spawn_async_with_pipes_and_fds(command->cwd, command->argv, command->env,
                                         G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, prepare_child,
                                         &start, command->in, command->out, command->err, command->pass,
                                         targets, command->n_pass, &pid, NULL, NULL, NULL, &cause))
        return pid;
    vk_fail(error, "%s", cause->message);
    return -1;
}

bool vk_await_input(int fd, double seconds)
{
    const double deadline = vk_monotonic() + seconds;
    struct pollfd wanted = {.fd = fd, .events = POLLIN};
    do {
        if (poll(&wanted, 1, (int)ceil(CLAMP(seconds, 0, 3600) * 1e3)) > 0)
            return true;
        seconds = deadline - vk_monotonic();
    } while (seconds > 0);
    return false;
}

int vk_wait(pid_t pid, double seconds)
{
    const double deadline = vk_monotonic() + seconds;
    /* Where the system has no pidfd, poll ignores the -1 and the loop ticks instead. */
    const int ended = (int)syscall(SYS_pidfd_open, pid, 0);
    int status = 0;
    pid_t reaped;
    while ((reaped = waitpid(pid, &status, WNOHANG)) == 0 && vk_monotonic() < deadline)
        vk_await_input(ended, ended < 0 ? 0.002 : deadline - vk_monotonic());
    if (reaped < 0)
        vk_fail_errno(NULL, "cannot wait for process %d", pid);
    if (ended >= 0)
        close(ended);
    if (reaped == 0)
        return VK_STILL_RUNNING;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static char *take_text(int fd, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    char *text = vk_read_file(path, SIZE_MAX, size, NULL);
    close(fd);
    return text;
}

bool vk_capture(const VkCommand *command, const char *input, VkOutput *output, GError **error)
{
    VkCommand redirected = *command;
    /* The streams are files in memory: unlike pipes they cannot fill up and block either side. */
    redirected.in = vk_memory_file(input, input ? strlen(input) : 0);
    redirected.out = vk_memory_file(NULL, 0);
    redirected.err = vk_memory_file(NULL, 0);
    const pid_t pid = vk_spawn(&redirected, error);
    close(redirected.in);
    output->status = pid < 0 ? 127 : vk_wait(pid, INFINITY);
    output->out = take_text(redirected.out, &output->out_size);
    output->err = take_text(redirected.err, NULL);
    return pid >= 0;
}

void vk_output_clear(VkOutput *output)
{
    g_clear_pointer(&output->out, g_free);
    g_clear_pointer(&output->err, g_free);
}

char *vk_output_of(const VkCommand *command, const char *input, GError **error)
{
    g_auto(VkOutput) output = {0};
    if (!vk_capture(command, input, &output, error))
        return NULL;
    if (output.status == 0)
        return g_steal_pointer(&output.out);
    vk_fail(error, "%s ended with status %d: %s", command->argv[0], output.status, g_strchomp(output.err));
    return NULL;
}
