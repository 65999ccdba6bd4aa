#include "launch/desk.h"

#include "base/process.h"
#include "base/time.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { REQUEST_LIMIT = 256, LOAN_SECONDS = 600 };

struct VkDesk {
    struct sockaddr_un address;
    int listener, caller, lock;
    double due; /* of the lock */
};

VkDesk *vk_desk_open(const char *tools)
{
    VkDesk *desk = g_new(VkDesk, 1);
    *desk = (VkDesk){.address.sun_family = AF_UNIX, .caller = -1, .lock = -1};
    char *path = desk->address.sun_path;
    if (g_snprintf(path, sizeof desk->address.sun_path, "%s/socket", tools) >=
        (int)sizeof desk->address.sun_path)
        vk_die("%s is too long a path for a socket; set VK_WORK to a shorter one", tools);
    unlink(path);
    desk->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (desk->listener < 0 ||
        bind(desk->listener, (struct sockaddr *)&desk->address, sizeof desk->address) != 0 ||
        chmod(path, 0666) != 0 || listen(desk->listener, SOMAXCONN) != 0)
        vk_fail_errno(NULL, "cannot listen at %s", path);
    return desk;
}

static void hang_up(VkDesk *desk)
{
    if (desk->caller >= 0)
        close(desk->caller);
    if (desk->lock >= 0)
        close(desk->lock);
    desk->caller = desk->lock = -1;
}

void vk_desk_free(VkDesk *desk)
{
    if (!desk)
        return;
    hang_up(desk);
    close(desk->listener);
    unlink(desk->address.sun_path);
    g_free(desk);
}

char **vk_desk_next(VkDesk *desk, double seconds)
{
    if (desk->lock >= 0 && !vk_await_input(desk->caller, seconds) && vk_monotonic() < desk->due)
        return NULL;
    hang_up(desk);
    if (!vk_await_input(desk->listener, seconds))
        return NULL;
    desk->caller = accept4(desk->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    char line[REQUEST_LIMIT + 1] = {0};
    if (desk->caller < 0 || !vk_await_input(desk->caller, 2) || read(desk->caller, line, REQUEST_LIMIT) <= 0)
        return NULL;
    return g_strsplit(g_strchomp(line), " ", -1);
}

static void send_answer(const VkDesk *desk, int status, const char *text)
{
    g_autofree char *answer = g_strdup_printf("%d%s", status, text);
    if (desk->caller >= 0)
        send(desk->caller, answer, strlen(answer), MSG_NOSIGNAL);
}

void vk_desk_answer(VkDesk *desk, int status, const char *text)
{
    send_answer(desk, status, text);
    hang_up(desk);
}

void vk_desk_lend(VkDesk *desk, int lock)
{
    send_answer(desk, VK_EXIT_DONE, "");
    desk->lock = lock;
    desk->due = vk_monotonic() + LOAN_SECONDS;
}
