/* A run from the user's order to its archive. Each returns the exit status; bad input is fatal. */
#ifndef VK_LAUNCH_RUN_H
#define VK_LAUNCH_RUN_H

#include "launch/order.h"

/* Starts the run, resumes it, or leaves a finished one alone. With `detach` it returns once the run is sure
 * to start, and the run goes on in another process. */
int vk_run(const VkOrder *order, bool detach);

/* Stops the run if it is alive, and archives it if it was killed. With `for_good` it is then finished. */
int vk_run_close(const char *folder, bool for_good);

#endif
