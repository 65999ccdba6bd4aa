/* What enforces a view. Each function returns a descriptor for the warden (plan.h). */
#ifndef VK_BASE_SANDBOX_WALLS_H
#define VK_BASE_SANDBOX_WALLS_H

#include "base/sandbox/view.h"

int vk_bubblewrap_options(const GArray *view, const char *warden);

int vk_seccomp_program(void);

#endif
