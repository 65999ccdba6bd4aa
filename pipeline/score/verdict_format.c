#include "score/verdict_format.h"

#include "base/number.h"
#include "task/task.h"

#include <math.h>

static bool has(const VkRow *row, const char *name)
{
    return !vk_row_is(row, name, VK_NA);
}

static void append_reason(GString *out, const VkRow *row)
{
    g_auto(GStrv) lines = g_strsplit(vk_row_get(row, "reason"), "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "\n  %-10s%s", line == lines ? "reason" : "", *line);
}

/* Such as "12.3 GB/s". Rows of release 0.1.0 have no unit. */
static void append_rate(GString *out, const VkRow *row, double tflops, double gb_s)
{
    const VkTask shown = {.unit = has(row, "unit") ? vk_row_get(row, "unit") : "TFLOPS"};
    g_string_append_printf(out, "%.4g %s", vk_task_rate(&shown, tflops, gb_s), shown.unit);
}

/* A rate on the row's own cases, whose two units are in a fixed proportion. */
static void append_own_rate(GString *out, const VkRow *row, const char *column)
{
    const double tflops = vk_row_number(row, column);
    append_rate(out, row, tflops, tflops / vk_row_number(row, "tflops") * vk_row_number(row, "gb_s"));
}

static char *word_of(const VkRow *row, const char *column, guint index)
{
    g_auto(GStrv) words = g_strsplit(vk_row_get(row, column), " ", VK_CASE_LIMIT);
    return g_strdup(index < g_strv_length(words) ? words[index] : VK_NA);
}

static double number_of(const VkRow *row, const char *column, guint index)
{
    g_autofree char *word = word_of(row, column, index);
    double number;
    return vk_is_number(word, &number) ? number : NAN;
}

static void append_cases(GString *out, const VkRow *row)
{
    for (guint i = 0; !isnan(number_of(row, "case_ms", i)); i++) {
        g_autofree char *label = word_of(row, "shape", i);
        const double tflops = number_of(row, "case_tflops", i), ceiling = number_of(row, "case_ceiling", i);
        g_string_append_printf(out, "\n  case      %s: %.4g ms, ", label, number_of(row, "case_ms", i));
        append_rate(out, row, tflops, number_of(row, "case_gb_s", i));
        if (!isnan(ceiling))
            g_string_append_printf(out, ", %.1f%% of the ceiling", 100 * tflops / ceiling);
    }
}

static void append_drawn(GString *out, const VkRow *row)
{
    append_rate(g_string_append(out, "\n  drawn     "), row, vk_row_number(row, "drawn_tflops"),
                vk_row_number(row, "drawn_gb_s"));
    g_string_append_printf(out, " on %s shapes", vk_row_get(row, "drawn_cases"));
    if (has(row, "drawn_pct_ceiling"))
        g_string_append_printf(out, ", %.1f%% of the ceiling", vk_row_number(row, "drawn_pct_ceiling"));
    if (has(row, "drawn_vs_vendor"))
        g_string_append_printf(out, ", %.3g times %s", vk_row_number(row, "drawn_vs_vendor"),
                               vk_row_get(row, "vendor"));
}

static void append_speeds(GString *out, const VkRow *row)
{
    append_own_rate(g_string_append(out, "\n  speed     "), row, "tflops");
    if (has(row, "pct_ceiling"))
        g_string_append_printf(out, ", %.1f%% of the ceiling", vk_row_number(row, "pct_ceiling"));
    append_cases(out, row);
    if (has(row, "drawn_tflops"))
        append_drawn(out, row);
    if (has(row, "sustained_tflops"))
        append_own_rate(g_string_append(out, "\n  sustained "), row, "sustained_tflops");
    if (has(row, "vs_vendor")) {
        g_string_append_printf(out, "\n  vendor    %.3g times %s, at ", vk_row_number(row, "vs_vendor"),
                               vk_row_get(row, "vendor"));
        append_own_rate(out, row, "vendor_tflops");
    }
}

static void append_accuracy(GString *out, const VkRow *row)
{
    g_string_append_printf(out, "\n  accuracy  tier %s", vk_row_get(row, "tier"));
    const double excess = vk_row_number(row, "excess_error");
    if (!isnan(excess))
        g_string_append_printf(out, ", excess error %.3g", excess);
    const bool several = strchr(vk_row_get(row, "shape"), ' ') != NULL;
    for (guint i = 0; several && excess > 0 && i < VK_CASE_LIMIT; i++) {
        g_autofree char *label = word_of(row, "shape", i);
        if (number_of(row, "case_excess", i) == excess)
            g_string_append_printf(out, " on %s", label);
    }
    if (has(row, "norm_error") && vk_row_number(row, "norm_error") != excess)
        g_string_append_printf(out, ", norm_error %.3g", vk_row_number(row, "norm_error"));
}

static void append_task(GString *out, const VkRow *row)
{
    g_string_append_printf(out, "\n  task      %s %s ", vk_row_get(row, "backend"),
                           vk_row_get(row, has(row, "task") ? "task" : "float"));
    if (has(row, "shape"))
        g_string_append(out, vk_row_get(row, "shape"));
    else
        g_string_append_printf(out, "%sx%sx%s", vk_row_get(row, "m"), vk_row_get(row, "n"),
                               vk_row_get(row, "k"));
    if (has(row, "device"))
        g_string_append_printf(out, " on %s", vk_row_get(row, "device"));
}

char *vk_format_verdict(const VkRow *row)
{
    g_autoptr(GString) out = g_string_new(vk_row_get(row, "verdict"));
    if (has(row, "kernel"))
        g_string_append_printf(out, ": %s", vk_row_get(row, "kernel"));
    if (has(row, "reason"))
        append_reason(out, row);
    if (has(row, "tier") && !vk_row_is(row, "verdict", "invalid")) {
        if (!vk_row_is(row, "timed", "no"))
            append_speeds(out, row);
        append_accuracy(out, row);
    }
    append_task(out, row);
    return vk_printable(g_string_append_c(out, '\n')->str);
}
