/* Runs a command as stock Docker would: no namespaces, no mounts, and for root only Docker's capabilities.
 * Usage: no-namespaces [--no-landlock] COMMAND... */
#include "base/diag.h"

#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A kernel that is too old for Landlock lets anybody filter a socket, for which a new one wants
 * CAP_NET_ADMIN. */
static void drop_capabilities(bool old_kernel)
{
    const int kept[] = {CAP_CHOWN,   CAP_DAC_OVERRIDE, CAP_FSETID,           CAP_FOWNER,
                        CAP_MKNOD,   CAP_NET_RAW,      CAP_SETGID,           CAP_SETUID,
                        CAP_SETFCAP, CAP_SETPCAP,      CAP_NET_BIND_SERVICE, CAP_SYS_CHROOT,
                        CAP_KILL,    CAP_AUDIT_WRITE};
    uint64_t mask = (uint64_t)old_kernel << CAP_NET_ADMIN;
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        mask |= UINT64_C(1) << kept[i];
    for (int capability = 0; capability < 64; capability++)
        if (!(mask >> capability & 1))
            prctl(PR_CAPBSET_DROP, capability);
}

int main(int argc, char **argv)
{
    const bool no_landlock = argc > 1 && g_str_equal(argv[1], "--no-landlock");
    char **command = argv + 1 + no_landlock;
    if (!*command)
        vk_die("usage: no-namespaces [--no-landlock] COMMAND...");

    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    const int denied[] = {SCMP_SYS(unshare), SCMP_SYS(setns), SCMP_SYS(mount), SCMP_SYS(pivot_root),
                          SCMP_SYS(pidfd_getfd)};
    const scmp_datum_t flags[] = {CLONE_NEWNS,  CLONE_NEWUSER, CLONE_NEWPID,   CLONE_NEWNET,
                                  CLONE_NEWIPC, CLONE_NEWUTS,  CLONE_NEWCGROUP};
    int failed = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(denied); i++)
        failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), denied[i], 0);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
                                   SCMP_A0(SCMP_CMP_MASKED_EQ, flags[i], flags[i]));
    if (no_landlock)
        failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0);
    if (failed || seccomp_load(filter) != 0)
        vk_die("cannot load the filter");
    drop_capabilities(no_landlock);
    execvp(*command, command);
    vk_fail_errno(NULL, "%s", *command);
}
