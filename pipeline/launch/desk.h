/* The socket at which a worker's ./task1.sh asks. A request is one line of words. The answer is one digit,
 * the exit status, and then the text to print (client/submit.c is the other end). */
#ifndef VK_LAUNCH_DESK_H
#define VK_LAUNCH_DESK_H

#include "base/diag.h"

typedef struct VkDesk VkDesk;

/* Listens in the folder `tools`. Failure is fatal. */
VkDesk *vk_desk_open(const char *tools);
void vk_desk_free(VkDesk *desk);

/* The words of the next request (free with g_strfreev), or NULL after `seconds`. It must be answered before
 * another is taken. */
char **vk_desk_next(VkDesk *desk, double seconds);

/* Does nothing if nobody is waiting. */
void vk_desk_answer(VkDesk *desk, int status, const char *text);

/* Answers with a go-ahead, keeps `lock` open until the caller hangs up, and takes no request until then. */
void vk_desk_lend(VkDesk *desk, int lock);

#endif
