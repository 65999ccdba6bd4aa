/* What the user asks for, and the conditions that follow from it. Bad input is fatal. */
#ifndef VK_LAUNCH_ORDER_H
#define VK_LAUNCH_ORDER_H

#include "launch/runbook.h"

typedef enum { VK_MINUTES, VK_SCORES, VK_TOKENS, VK_USD, VK_SPEND_KINDS } VkSpendKind;

/* As typed; NULL where nothing was. */
typedef struct {
    char *method, *cycle, *settings, *results, *run, *from;
    char *backend, *type, *agent, *model, *effort, *timeout;
    char *budget[VK_SPEND_KINDS];
} VkOrder;

/* The conditions that need neither a device nor a CLI. Sets *runbook. */
VkRow *vk_order_conditions(const VkOrder *order, VkRunbook **runbook);

/* The run's folder, absolute. `conditions` may be NULL: then the runbook is loaded if the name needs it. */
char *vk_order_folder(const VkOrder *order, const VkRow *conditions);

/* The same for a run that is expected to exist. If no run has that name, and the order names no agent, the
 * only run of its method and cycle is meant. */
char *vk_order_find(const VkOrder *order);

/* The only run that is running, with the order's agent if it names one. */
char *vk_order_running(const VkOrder *order);

/* The run that `from` names. */
char *vk_order_origin(const VkOrder *order);

/* Refuses an agent that lacks what the method needs. */
void vk_order_check_needs(const VkRow *conditions, const VkRunbook *runbook);

/* The executable that `agent` names; NULL for the tuner and the CLIs. */
char *vk_order_executable(const VkOrder *order);

#endif
