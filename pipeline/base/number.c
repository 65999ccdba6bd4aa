#include "base/number.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>

const char *vk_parse_number(const char *text, bool decimal_comma, double *number)
{
    static const char *const unknown[] = {"", "NA", "N/A", "#N/A", NULL};
    g_autofree char *upper = g_strstrip(g_ascii_strup(text, -1));
    *number = NAN;
    if (g_strv_contains(unknown, upper))
        return NULL;
    if (!decimal_comma && strchr(upper, ',') &&
        g_regex_match_simple("^[-+]?[1-9][0-9]{0,2},[0-9]{3}$", upper, 0, 0))
        return "is ambiguous: write it with a decimal point and no thousands separator";
    char *end = NULL;
    const double value = g_ascii_strtod(g_strdelimit(upper, ",", '.'), &end);
    if (*end || strchr(upper, 'X'))
        return "is not a number: write it with a decimal point, and no unit or thousands separator";
    *number = value;
    return NULL;
}

static int take_digits(const char **at, const char *end, uint64_t *value)
{
    int count = 0;
    for (; *at < end && **at >= '0' && **at <= '9'; (*at)++, count++)
        *value = *value * 10 + (uint64_t)(**at - '0');
    return count;
}

bool vk_parse_plain_number(const char *text, size_t length, double *number)
{
    /* Up to 15 digits and these powers are exact doubles, so one multiplication or division rounds correctly.
     */
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const char *at = text, *end = text + length;
    uint64_t digits = 0, exponent = 0;
    const int whole = take_digits(&at, end, &digits);
    int decimals = 0;
    if (at < end && *at == '.') {
        at++;
        decimals = take_digits(&at, end, &digits);
    }
    int scale = -decimals;
    if (end - at == 4 && at[0] == 'e' && (at[1] == '-' || at[1] == '+')) {
        const int sign = at[1] == '-' ? -1 : 1;
        at += 2;
        take_digits(&at, end, &exponent);
        scale += sign * (int)exponent;
    }
    if (at != end || whole == 0 || whole + decimals > 15 || ABS(scale) >= (int)G_N_ELEMENTS(powers))
        return false;
    *number = scale < 0 ? (double)digits / powers[-scale] : (double)digits * powers[scale];
    return true;
}
