/* Copies of archives that can be handed to a stranger. */
#ifndef VK_ARCHIVE_EXPORT_H
#define VK_ARCHIVE_EXPORT_H

#include "base/diag.h"

typedef struct {
    size_t files, transcripts, scrubbed;
} VkExported;

/* Copies the archives `names` from the folder `results` to new folders in `into`, on all cores. Of logs/ only
 * the transcripts go along, as transcripts/. Returns a count for each, to be freed. Every failure is fatal.
 */
VkExported *vk_export_runs(const char *results, const GPtrArray *names, const char *into);

#endif
