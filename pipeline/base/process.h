/* Child processes. No command ever goes through a shell. */
#ifndef VK_BASE_PROCESS_H
#define VK_BASE_PROCESS_H

#include "base/diag.h"

#include <sys/types.h>

/* Start from VK_COMMAND(...), which leaves the streams alone. The child gets no other descriptors, has
 * default signal handling, and is killed when the thread that started it ends. */
typedef struct {
    const char *const *argv; /* argv[0] is looked up on the caller's PATH */
    const char *const *env;  /* NULL: the caller's */
    const char *cwd;         /* NULL: the caller's */
    int in, out, err;        /* -1: /dev/null for `in`, the caller's own for the others */
    const int *pass;         /* descriptors that the child gets as 3, 4, ... */
    size_t n_pass;
    bool own_session;        /* out of reach of the terminal's signals; its id is also its process group's */
    void (*prepare)(void *); /* runs in the child just before exec */
    void *prepare_data;
} VkCommand;

#define VK_ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})
#define VK_COMMAND(words) ((VkCommand){.argv = (words), .in = -1, .out = -1, .err = -1})

/* Returns the child's id, or -1. */
pid_t vk_spawn(const VkCommand *command, GError **error);

enum { VK_STILL_RUNNING = -1 };

/* Waits at most `seconds` (INFINITY is allowed) and reaps the child. Returns its exit status as a shell gives
 * it, 128 + the number for a signal, or VK_STILL_RUNNING. */
int vk_wait(pid_t pid, double seconds);

typedef struct {
    int status; /* as from vk_wait */
    char *out, *err;
    size_t out_size;
} VkOutput;

/* Runs the command to its end with `input` (may be NULL) on stdin, and collects stdout and stderr.
 * Fails only if it could not be started. */
bool vk_capture(const VkCommand *command, const char *input, VkOutput *output, GError **error);

void vk_output_clear(VkOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(VkOutput, vk_output_clear)

/* The command's stdout. A status other than 0 is a failure, which quotes its stderr. */
char *vk_output_of(const VkCommand *command, const char *input, GError **error);

/* Waits at most `seconds` until a read of `fd` would not block. A signal does not cut the wait short. */
bool vk_await_input(int fd, double seconds);

#endif
