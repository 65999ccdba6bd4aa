#include "agent/price.h"

#include "base/paths.h"
#include "base/reader.h"

#include <math.h>

typedef struct {
    const char *model;                                          /* interned */
    double over, input, output, cache_read, write_5m, write_1h; /* dollars for a million tokens */
} Price;

static double rate_of(VkReader *reader, const char *column)
{
    double rate;
    vk_reader_number(reader, vk_reader_column(reader, column), &rate, NULL);
    if (rate < 0)
        vk_reader_fail(reader, NULL, "%s is negative", column);
    return rate;
}

static const GArray *price_list(void)
{
    static GArray *prices;
    if (prices)
        return prices;
    prices = g_array_new(FALSE, FALSE, sizeof(Price));
    g_autofree char *path = vk_seed_path("prices.tsv");
    const char *const *columns =
        VK_COLUMNS("model", "input", "output", "cache_read", "cache_write_5m", "cache_write_1h");
    g_autoptr(VkReader) reader = vk_reader_open(path, columns, NULL);
    while (vk_reader_next(reader, NULL)) {
        const Price price = {g_intern_string(vk_reader_text(reader, vk_reader_column(reader, "model"))),
                             fmax(rate_of(reader, "over"), 0),
                             rate_of(reader, "input"),
                             rate_of(reader, "output"),
                             rate_of(reader, "cache_read"),
                             rate_of(reader, "cache_write_5m"),
                             rate_of(reader, "cache_write_1h")};
        if (isnan(price.input + price.output + price.cache_read))
            vk_reader_fail(reader, NULL, "input, output and cache_read each need a price");
        if (price.over > 0 && price.over < 1000)
            vk_reader_fail(reader, NULL, "over is in tokens, with no mark between the thousands");
        for (const Price *other = (Price *)prices->data; other < (Price *)prices->data + prices->len; other++)
            if (other->model == price.model && other->over == price.over)
                vk_reader_fail(reader, NULL, "a second price for %s", price.model);
        g_array_append_val(prices, price);
    }
    return prices;
}

const char *vk_model_family(const char *model)
{
    static GHashTable *families;
    static GRegex *suffix;
    static GMutex mutex;
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
    if (!families) {
        families = g_hash_table_new(g_str_hash, g_str_equal);
        suffix = g_regex_new("(-20\\d\\d-?\\d\\d-?\\d\\d|-customtools)?(\\[\\w+\\])?$", G_REGEX_RAW, 0, NULL);
    }
    const char *family = g_hash_table_lookup(families, model);
    if (!family) {
        g_autofree char *bare = g_regex_replace_literal(suffix, model, -1, 0, "", 0, NULL);
        family = g_intern_string(bare);
        g_hash_table_insert(families, g_strdup(model), (char *)family);
    }
    return family;
}

bool vk_model_is(const char *served, const char *model)
{
    return g_str_equal(served, model) || vk_model_family(served) == vk_model_family(model);
}

static const Price *price_of(const char *interned, int64_t prompt)
{
    const GArray *prices = price_list();
    const Price *found = NULL;
    for (guint i = 0; i < prices->len; i++) {
        const Price *price = &g_array_index(prices, Price, i);
        if (price->model == interned && (price->over == 0 || price->over < (double)prompt) &&
            (!found || price->over > found->over))
            found = price;
    }
    return found;
}

static double cost_of(int64_t tokens, double rate)
{
    return tokens ? (double)tokens * rate / 1e6 : 0;
}

double vk_price_cost(const char *model, const VkUsage *usage, int64_t prompt)
{
    if (!model)
        return NAN;
    const Price *price = price_of(g_intern_string(model), prompt) ?: price_of(vk_model_family(model), prompt);
    if (!price)
        return NAN;
    const int64_t hourly = MIN(usage->cache_write_1h, usage->cache_write);
    return cost_of(usage->input, price->input) + cost_of(usage->output, price->output) +
           cost_of(usage->cache_read, price->cache_read) + cost_of(hourly, price->write_1h) +
           cost_of(usage->cache_write - hourly, price->write_5m);
}

bool vk_price_known(const char *model)
{
    return !isnan(vk_price_cost(model, &(VkUsage){0}, 0));
}
