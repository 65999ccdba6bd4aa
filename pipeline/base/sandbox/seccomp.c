#include "base/sandbox/walls.h"

#include "base/file.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/socket.h>
#include <unistd.h>

/* Doors to state that no namespace divides, and ways round a filter. */
static const int SHUT[] = {
    SCMP_SYS(add_key),        SCMP_SYS(keyctl),      SCMP_SYS(request_key), SCMP_SYS(bpf),
    SCMP_SYS(io_uring_setup), SCMP_SYS(userfaultfd), SCMP_SYS(syslog),
};

static void check(int result)
{
    if (result < 0)
        vk_die("cannot make a seccomp filter: %s", g_strerror(-result));
}

int vk_seccomp_program(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    check(filter ? 0 : -ENOMEM);
    for (size_t i = 0; i < G_N_ELEMENTS(SHUT); i++)
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SHUT[i], 0));
    /* Some families, such as a virtual machine's line to its host, ignore network namespaces. */
    check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EAFNOSUPPORT), SCMP_SYS(socket), 1,
                           SCMP_A0(SCMP_CMP_GT, AF_NETLINK)));
    const int fd = vk_memory_file(NULL, 0);
    check(seccomp_export_bpf(filter, fd));
    seccomp_release(filter);
    lseek(fd, 0, SEEK_SET);
    return fd;
}
