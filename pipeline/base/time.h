/* Clocks, in seconds. */
#ifndef VK_BASE_TIME_H
#define VK_BASE_TIME_H

#include <time.h>

/* Every `time` column holds Unix time in this format. */
#define VK_TIME_FORMAT "%.3f"

double vk_seconds_on(clockid_t clock); /* NAN if the clock cannot be read */
double vk_now(void);                   /* Unix time */
double vk_monotonic(void);
void vk_sleep(double seconds);

#endif
