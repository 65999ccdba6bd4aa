/* Carries each request from the sandbox to the gateway, and its response back past the meter. */
#ifndef VK_AGENT_RELAY_H
#define VK_AGENT_RELAY_H

#include "agent/gateway.h"
#include "agent/meter.h"

typedef struct VkRelay VkRelay;

/* Listens on a new socket `name` in the folder `folder`, a descriptor. All that it is given must outlive it.
 */
VkRelay *vk_relay_start(int folder, const char *name, const VkGateway *gateway, VkMeter *meter,
                        GError **error);

/* Ends every exchange, and removes the socket. */
void vk_relay_free(VkRelay *relay);

#endif
