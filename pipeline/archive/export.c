#include "archive/export.h"

#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { SHORTEST_SECRET = 12, SHORTEST_HOST = 5 };

/* Inside JSON a word may follow the letter of an escape, as in "\nsk-". */
#define WORD_START "(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt]))"

/* What stands before \K is kept. */
static const char credentials[] =
    "sk-ant-[\\w-]{10,}|" WORD_START
    "(?:sk-[\\w-]{20,}|AIza[\\w-]{30,}|ya29\\.[\\w.-]{20,}|gh[pousr]_\\w{30,}|"
    "github_pat_\\w{20,}|hf_[A-Za-z0-9]{30,}|AKIA[A-Z0-9]{16}|eyJ[\\w-]{10,}\\.[\\w-]{10,}\\.[\\w-]{10,})|"
    "Bearer \\K[\\w.~+/=-]{16,}|://\\K[^\\s/:@\"]{1,99}:[^\\s/@\"]{1,200}(?=@)";

static const char identities[] =
    WORD_START "(?<!\\\\)[\\w.+-]{1,64}@[A-Za-z0-9-]{1,63}(?:\\.[A-Za-z0-9-]{1,63})*\\.[A-Za-z]{2,}|"
               "\"(?:account|organization|user)_?(?:[Uu]uid|I[Dd]|id)\": ?\"\\K[^\"\\\\]+";

struct VkScrubber {
    GRegex *everywhere, *in_transcripts;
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
    g_string_append(g_string_append_c(pattern, '|'), identities);
    if (strlen(g_get_host_name()) >= SHORTEST_HOST)
        add_literal(pattern, WORD_START, g_get_host_name(), "(?![\\w-])");
    scrubber->in_transcripts = compile(pattern);
    return scrubber;
}

void vk_scrubber_free(VkScrubber *scrubber)
{
    g_regex_unref(scrubber->everywhere);
    g_regex_unref(scrubber->in_transcripts);
    g_free(scrubber);
}

/* Returns how many places were scrubbed. */
static size_t write_scrubbed(const char *line, size_t length, const GRegex *regex, FILE *out,
                             const char *path)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) error = NULL;
    size_t done = 0, count = 0;
    for (g_regex_match_full(regex, line, (gssize)length, 0, 0, &match, &error); g_match_info_matches(match);
         g_match_info_next(match, &error), count++) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        fwrite(line + done, 1, (size_t)start - done, out);
        fputs("SCRUBBED", out);
        done = (size_t)end;
    }
    if (error || length > G_MAXINT)
        vk_die("%s: a line could not be searched for secrets", path);
    fwrite(line + done, 1, length - done, out);
    return count;
}

static size_t copy_scrubbed(const char *from, const char *to, const GRegex *regex)
{
    FILE *in = fopen(from, "re");
    FILE *out = in ? fopen(to, "wxe") : NULL;
    if (!out)
        vk_die("%s: %s", in ? to : from, g_strerror(errno));
    char *line = NULL;
    size_t room = 0, count = 0;
    for (ssize_t length; (length = getline(&line, &room, in)) > 0;)
        count += write_scrubbed(line, (size_t)length, regex, out, from);
    if (!feof(in) || ferror(out) || fclose(out) != 0)
        vk_fail_errno(NULL, "cannot copy %s to %s", from, to);
    free(line);
    fclose(in);
    return count;
}

typedef struct {
    const GRegex *regex;
    bool transcripts;
    VkExported *exported;
} Copying;

static void copy_tree(const char *from, const char *to, Copying copying)
{
    struct stat status;
    if (lstat(from, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode)) {
        vk_make_folder(to, NULL);
        g_auto(GStrv) names = vk_list_folder(from, NULL);
        for (char **name = names; *name; name++) {
            g_autofree char *child = g_build_filename(from, *name, NULL),
                            *copy = g_build_filename(to, *name, NULL);
            copy_tree(child, copy, copying);
        }
    } else if (S_ISREG(status.st_mode)) {
        const size_t count = copy_scrubbed(from, to, copying.regex);
        if (count > 0 && !copying.transcripts)
            vk_say("%s held a secret or the home folder's path, so its copy differs", from);
        copying.exported->files++;
        copying.exported->transcripts += copying.transcripts;
        copying.exported->scrubbed += count;
    } else {
        vk_say("%s is left out: it is a link or a special file", from);
    }
}

static void copy_parts(const char *from, const char *to, const char *const *names, Copying copying)
{
    for (; *names; names++) {
        g_autofree char *part = g_build_filename(from, *names, NULL),
                        *copy = g_build_filename(to, *names, NULL);
        if (**names == '.' || g_str_equal(*names, "logs") || !g_file_test(part, G_FILE_TEST_EXISTS))
            continue;
        vk_make_folder(to, NULL);
        copy_tree(part, copy, copying);
    }
}

VkExported vk_export_run(const char *from, const char *to, const VkScrubber *scrubber)
{
    VkExported exported = {0};
    g_auto(GStrv) names = vk_list_folder(from, NULL);
    copy_parts(from, to, (const char *const *)names, (Copying){scrubber->everywhere, false, &exported});

    /* The rest of logs/ has the worker's home, the proxy's log and this machine's paths. */
    static const char *const said[] = {"transcripts", "stream.jsonl", "stdout.txt",
                                       "stderr.txt",  "meter.jsonl",  NULL};
    g_autofree char *logs = g_build_filename(from, "logs", NULL),
                    *copies = g_build_filename(to, "transcripts", NULL);
    if (!g_file_test(logs, G_FILE_TEST_IS_SYMLINK) && !g_file_test(copies, G_FILE_TEST_EXISTS))
        copy_parts(logs, copies, said, (Copying){scrubber->in_transcripts, true, &exported});
    return exported;
}
