#include "campaign/away.h"

#include "archive/manifest.h"
#include "base/file.h"
#include "campaign/book.h"
#include "campaign/job.h"

char *vk_home_state(const VkRow *job)
{
    g_autofree char *folder = vk_job_folder(job), *path = g_build_filename(folder, "run.tsv", NULL);
    g_autofree char *hash = vk_manifest_exists(folder) ? vk_hash_file(path, NULL) : g_strdup(VK_NA);
    return g_strndup(hash, 16);
}

bool vk_attempt_counts(const VkRow *job, const GPtrArray *book)
{
    const VkRow *latest = vk_book_latest(book, vk_row_get(job, "run"));
    g_autofree char *home = vk_home_state(job), *folder = vk_job_folder(job);
    return latest && vk_row_is(latest, "attempt", vk_row_get(job, "attempt")) &&
           (vk_row_is(latest, "home", home) || g_str_equal(home, VK_NA)) && !vk_run_is_alive(folder);
}
