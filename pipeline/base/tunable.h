/* Numbers from the environment, for what tests and unusual sites must be able to change. */
#ifndef VK_BASE_TUNABLE_H
#define VK_BASE_TUNABLE_H

/* Anything but a positive number is fatal. */
double vk_tunable(const char *name, double usual);

#endif
