#include "archive/scrub.h"

#include <string.h>

enum { SHORTEST_SECRET = 12, SHORTEST_HOST = 5 };

/* Inside JSON a word may follow the letter of an escape, as in "\nsk-". */
#define WORD_START "(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt]))"

/* What stands before \K is kept. */
static const char credentials[] =
    "sk-ant-[\\w-]{10,}|" WORD_START
    "(?:sk-[\\w-]{20,}|AIza[\\w-]{30,}|ya29\\.[\\w.-]{20,}|gh[pousr]_\\w{30,}|"
    "github_pat_\\w{20,}|hf_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16}|eyJ[\\w-]{10,}\\.[\\w-]{10,}\\.[\\w-]{10,})|"
    "Bearer \\K[\\w.~+/=-]{16,}|://\\K[^\\s/:@\"]{1,99}:[^\\s/@\"]{1,200}(?=@)";

static const char accounts[] = "|\"(?:account|organization|user)_?(?:[Uu]uid|I[Dd]|id)\": ?\"\\K[^\"\\\\]+";

/* It can start at any word, which makes it slower than all the rest together; so it runs only on lines with
 * an @. */
static const char addresses[] =
    "|" WORD_START "(?<!\\\\)[\\w.+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\\.[A-Za-z0-9-]{1,63})*\\.[A-Za-z]{2,}";

struct VkScrubber {
    GRegex *everywhere, *in_transcripts, *with_addresses;
};

static void add_literal(GString *pattern, const char *before, const char *text, const char *after)
{
    g_autofree char *escaped = g_regex_escape_string(text, -1);
    g_string_append_printf(pattern, "|%s%s%s", before, escaped, after);
}

static GRegex *compile(const GString *pattern)
{
    g_autoptr(GError) error = NULL;
    GRegex *regex = g_regex_new(pattern->str, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, &error);
    /* GLib's own message would quote the pattern, with the secrets in it. */
    if (!regex)
        vk_die("the secrets in the environment are too long to search for");
    return regex;
}

VkScrubber *vk_scrubber_new(void)
{
    g_autoptr(GString) pattern = g_string_new(credentials);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        const char *value = g_getenv(*name);
        if (g_regex_match_simple("(KEY|TOKEN|SECRET|PASSWORD)$", *name, G_REGEX_RAW, 0) &&
            strlen(value) >= SHORTEST_SECRET && g_utf8_validate(value, -1, NULL))
            add_literal(pattern, "", value, "");
    }
    if (strlen(g_get_home_dir()) > 1 && g_utf8_validate(g_get_home_dir(), -1, NULL))
        add_literal(pattern, WORD_START, g_get_home_dir(), "(?![\\w-])");
    VkScrubber *scrubber = g_new(VkScrubber, 1);
    scrubber->everywhere = compile(pattern);

    /* A host may be called like a method or a device, so its name goes only where no table is at stake. */
    g_string_append(pattern, accounts);
    const gssize before_host = (gssize)pattern->len;
    if (strlen(g_get_host_name()) >= SHORTEST_HOST)
        add_literal(pattern, WORD_START, g_get_host_name(), "(?![\\w-])");
    scrubber->in_transcripts = compile(pattern);
    scrubber->with_addresses = compile(g_string_insert(pattern, before_host, addresses));
    return scrubber;
}

void vk_scrubber_free(VkScrubber *scrubber)
{
    g_regex_unref(scrubber->everywhere);
    g_regex_unref(scrubber->in_transcripts);
    g_regex_unref(scrubber->with_addresses);
    g_free(scrubber);
}

ssize_t vk_scrub_line(const VkScrubber *scrubber, const char *line, size_t length, bool transcript, FILE *out)
{
    const GRegex *regex = !transcript                 ? scrubber->everywhere
                          : memchr(line, '@', length) ? scrubber->with_addresses
                                                      : scrubber->in_transcripts;
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    size_t done = 0;
    ssize_t count = 0;
    if (length > G_MAXINT)
        return -1;
    for (g_regex_match_full(regex, line, (gssize)length, 0, 0, &match, &error); g_match_info_matches(match);
         g_match_info_next(match, &error), count++) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        fwrite(line + done, 1, (size_t)start - done, out);
        fputs("SCRUBBED", out);
        done = (size_t)end;
    }
    if (error)
        return -1;
    fwrite(line + done, 1, length - done, out);
    return count;
}
