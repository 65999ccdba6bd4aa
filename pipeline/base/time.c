#include "base/time.h"

#include <glib.h>
#include <math.h>

double vk_seconds_on(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? (double)time.tv_sec + (double)time.tv_nsec * 1e-9 : NAN;
}

double vk_now(void)
{
    return vk_seconds_on(CLOCK_REALTIME);
}

double vk_monotonic(void)
{
    return vk_seconds_on(CLOCK_MONOTONIC);
}

void vk_sleep(double seconds)
{
    if (seconds > 0)
        g_usleep((gulong)(seconds * 1e6));
}
