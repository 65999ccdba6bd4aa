/* Reading numbers, and their median. */
#ifndef VK_BASE_NUMBER_H
#define VK_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the whole text is a number as C writes it in decimal. If so it sets *number, which may be NULL. */
bool vk_is_number(const char *text, double *number);

/* Parses a cell. NA and its spellings give NAN. Returns NULL, or a phrase that says what is wrong.
 * `decimal_comma` tells that the table writes 1,5 for one and a half. */
const char *vk_parse_number(const char *text, bool decimal_comma, double *number);

/* The median of the values that are not NAN, or NAN if there are none. It sorts them in place, with any NAN
 * last. */
double vk_median(double *values, size_t count);

#endif
