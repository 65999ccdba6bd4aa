#include "base/tunable.h"

#include "base/diag.h"
#include "base/number.h"

double vk_tunable(const char *name, double usual)
{
    const char *text = g_getenv(name);
    double value = usual;
    if (text && *text && (vk_parse_number(text, false, &value) || !(value > 0)))
        vk_die("%s must be a positive number, not '%s'", name, text);
    return value;
}
