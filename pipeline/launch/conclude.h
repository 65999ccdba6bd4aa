/* What is archived whenever a run stops. */
#ifndef VK_LAUNCH_CONCLUDE_H
#define VK_LAUNCH_CONCLUDE_H

#include "launch/engine.h"

/* How often a winner is measured again. */
enum { VK_FINAL_REPEATS = 5 };

/* Writes final.tsv and worker.patch. Fails if the machine would not measure a winner; the patch is written
 * all the same. */
bool vk_conclude(VkEngine *engine, GError **error);

/* The rows of final.tsv, best tier first. There may be none. */
GPtrArray *vk_read_winners(const char *folder);

/* Prints a run's result, and where to find more. */
void vk_print_outcome(const char *folder, const VkRow *manifest);

#endif
