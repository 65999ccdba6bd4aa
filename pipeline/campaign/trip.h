/* An attempt's way to a host and home again, through outages. */
#ifndef VK_CAMPAIGN_TRIP_H
#define VK_CAMPAIGN_TRIP_H

#include "base/row.h"

/* Makes the attempt there. False if the host stays out of reach. */
bool vk_trip_send(const VkRow *job);

/* Sees it to its end, and fetches it. Returns where the archive now lies, in the run's place or in spare/, or
 * NULL if the host stays out of reach. *status is the far end's. */
char *vk_trip_run(VkRow *job, int *status);

/* Removes it there, if that can be done at once. */
void vk_trip_forget(const VkRow *job);

#endif
