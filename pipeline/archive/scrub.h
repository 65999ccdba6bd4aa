/* Takes secrets and identities out of text. */
#ifndef VK_ARCHIVE_SCRUB_H
#define VK_ARCHIVE_SCRUB_H

#include "base/diag.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct VkScrubber VkScrubber;

/* Learns this user's home folder, host name and the secrets in the environment. Threads may share it. */
VkScrubber *vk_scrubber_new(void);
void vk_scrubber_free(VkScrubber *scrubber);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VkScrubber, vk_scrubber_free)

/* Writes the line without its secrets; a transcript's also without who and where it is from. Returns how many
 * places were scrubbed, or -1 if the line could not be searched. */
ssize_t vk_scrub_line(const VkScrubber *scrubber, const char *line, size_t length, bool transcript,
                      FILE *out);

#endif
