/* Copies of archives that can be handed to a stranger. */
#ifndef VK_ARCHIVE_EXPORT_H
#define VK_ARCHIVE_EXPORT_H

#include "base/diag.h"

typedef struct VkScrubber VkScrubber;

/* Learns this user's home folder, host name and the secrets in the environment. */
VkScrubber *vk_scrubber_new(void);
void vk_scrubber_free(VkScrubber *scrubber);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VkScrubber, vk_scrubber_free)

typedef struct {
    size_t files, transcripts, scrubbed;
} VkExported;

/* Copies the archive `from` to the new folder `to`. Of logs/ only the transcripts go along, as transcripts/.
 * Every failure is fatal. */
VkExported vk_export_run(const char *from, const char *to, const VkScrubber *scrubber);

#endif
