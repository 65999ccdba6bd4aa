#include "base/number.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

bool vk_is_number(const char *text, double *number)
{
    char *end = NULL;
    const double value = g_ascii_strtod(text, &end);
    /* strtod also takes hexadecimal, and any text in nan(...). */
    if (end == text || *end || strpbrk(text, "xX("))
        return false;
    if (number)
        *number = value;
    return true;
}

const char *vk_parse_number(const char *text, bool decimal_comma, double *number)
{
    static const char *const unknown[] = {"", "NA", "N/A", "#N/A", NULL};
    *number = NAN;
    if (vk_is_number(text, number))
        return NULL;
    g_autofree char *upper = g_strstrip(g_ascii_strup(text, -1));
    if (g_strv_contains(unknown, upper))
        return NULL;
    if (!decimal_comma && strchr(upper, ',') &&
        g_regex_match_simple("^[-+]?[1-9][0-9]{0,2},[0-9]{3}$", upper, 0, 0))
        return "is ambiguous: write it with a decimal point and no thousands separator";
    return vk_is_number(g_strdelimit(upper, ",", '.'), number)
               ? NULL
               : "is not a number: write it with a decimal point, and no unit or thousands separator";
}

static int compare_numbers(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

double vk_median(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_numbers);
    while (count > 0 && isnan(values[count - 1]))
        count--;
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}
