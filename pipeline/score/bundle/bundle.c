/* The cache of bundles. A bundle is made under a name of its own and then renamed, so it is whole or absent.
 */
#include "score/bundle.h"

#include "base/file.h"
#include "base/paths.h"
#include "base/time.h"
#include "score/bundle/compile.h"
#include "score/bundle/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

enum { CACHE_LIMIT = 300, SAFE_SECONDS = 3600 };

typedef struct {
    char *path;
    time_t used;
} Entry;

static int compare_use(const void *a, const void *b)
{
    const time_t first = ((const Entry *)a)->used, second = ((const Entry *)b)->used;
    return (first < second) - (first > second);
}

/* Renamed first, so that a removal that is cut short leaves no half bundle. */
static void discard(const char *path)
{
    g_autofree char *doomed = g_strconcat(path, ".old", NULL);
    g_autoptr(GError) ignored = NULL;
    vk_remove_tree(rename(path, doomed) == 0 ? doomed : path, &ignored);
}

/* Keeps the most recently used, and any that a row in some pipeline may still name. A name with a dot is not
 * a lasting bundle's. */
static void prune(const char *cache)
{
    g_autoptr(GError) ignored = NULL;
    g_auto(GStrv) names = vk_list_folder(cache, &ignored);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (char **name = names; name && *name; name++) {
        struct stat status = {0};
        Entry entry = {g_build_filename(cache, *name, NULL), 0};
        stat(entry.path, &status);
        entry.used = status.st_mtime;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_use);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        const bool old = vk_now() - (double)entry->used > SAFE_SECONDS;
        if (i >= 4 * CACHE_LIMIT || (old && (i >= CACHE_LIMIT || strchr(entry->path + strlen(cache), '.'))))
            discard(entry->path);
        g_free(entry->path);
    }
}

/* Returns the new bundle's folder: `wanted`, unless the build has to be tried again next time. */
static char *make_bundle(const VkRecipe *recipe, const GPtrArray *sources, const char *wanted, GError **error)
{
    g_autofree char *cache = g_path_get_dirname(wanted);
    g_autofree char *draft = g_strconcat(wanted, ".XXXXXX", NULL);
    if (g_mkdir_with_parents(cache, 0700) != 0 || !g_mkdtemp(draft)) {
        vk_fail_errno(error, "cannot write to the cache %s (VK_CACHE names another)", cache);
        return NULL;
    }
    bool lasting = true;
    if (!vk_compile(recipe, sources, draft, &lasting, error)) {
        discard(draft);
        return NULL;
    }
    prune(cache);
    if (!lasting)
        return g_steal_pointer(&draft);
    if (rename(draft, wanted) == 0)
        return g_strdup(wanted);
    /* Another process may have built the same meanwhile. */
    const bool there =
        errno == ENOTEMPTY || errno == EEXIST || vk_fail_errno(error, "cannot make %s", wanted);
    discard(draft);
    return there ? g_strdup(wanted) : NULL;
}

char *vk_bundle_in_authors_words(const char *text, const char *source)
{
    g_autofree char *name = g_path_get_basename(source);
    g_autoptr(GString) out = g_string_new(text);
    g_string_replace(out, "../../out/" VK_MAIN ".o", VK_MAIN ".c", 0);
    g_string_replace(out, "../../include/", "", 0);
    g_string_replace(out, VK_MAIN ".cu", VK_MAIN ".c", 0);
    g_string_replace(out, VK_MAIN ".c", name, 0);
    return vk_printable(out->str);
}

VkBundle *vk_bundle_build_within(const char *source, const char *within, const VkTask *task, const char *arch,
                                 GError **error)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(GPtrArray) sources = vk_sources_read(source, within, notes, error);
    g_auto(VkRecipe) recipe = {0};
    if (!sources || !vk_recipe_for(task, arch, &recipe, error))
        return NULL;
    g_autoptr(VkBundle) bundle = g_new0(VkBundle, 1);
    bundle->sha = vk_sources_hash(sources);
    bundle->places = g_new0(char *, sources->len + 1);
    for (guint i = 0; i < sources->len; i++)
        bundle->places[i] = g_strdup(((const VkSource *)sources->pdata[i])->place);
    g_autofree char *conditions = g_compute_checksum_for_string(G_CHECKSUM_SHA256, recipe.identity, -1);
    g_autofree char *name = g_strdup_printf("bundles/%.32s-%.12s", bundle->sha, conditions);
    g_autofree char *wanted = vk_cache_path(name);
    const bool cached = utimensat(AT_FDCWD, wanted, NULL, 0) == 0;
    bundle->folder = cached ? g_steal_pointer(&wanted) : make_bundle(&recipe, sources, wanted, error);
    if (!bundle->folder)
        return NULL;

    g_autofree char *library = g_build_filename(bundle->folder, VK_BUNDLE_LIBRARY, NULL);
    if (g_file_test(library, G_FILE_TEST_EXISTS)) {
        bundle->library = g_steal_pointer(&library);
        return g_steal_pointer(&bundle);
    }
    g_autofree char *log_path = g_build_filename(bundle->folder, VK_BUNDLE_LOG, NULL);
    g_autofree char *log = vk_read_file(log_path, 1 << 20, NULL, error);
    if (!log)
        return NULL;
    g_string_truncate(notes, 1000);
    bundle->log = g_strchomp(vk_bundle_in_authors_words(g_string_prepend(notes, log)->str, source));
    return g_steal_pointer(&bundle);
}

VkBundle *vk_bundle_build(const char *source, const VkTask *task, const char *arch, GError **error)
{
    return vk_bundle_build_within(source, NULL, task, arch, error);
}

void vk_bundle_free(VkBundle *bundle)
{
    if (!bundle)
        return;
    g_free(bundle->sha);
    g_free(bundle->folder);
    g_free(bundle->library);
    g_free(bundle->log);
    g_strfreev(bundle->places);
    g_free(bundle);
}
