/* Builds a kernel, in a sandbox, into a bundle: a folder, cached by its hash, with the source, the neighbours
 * that it includes, the flags, the object and the shared library made from it. */
#ifndef VK_SCORE_BUNDLE_H
#define VK_SCORE_BUNDLE_H

#include "base/rubric.h"

typedef struct {
    char *sha;     /* of the source and its neighbours */
    char *folder;  /* exists even if the build failed, so that vk-checklib can still judge it */
    char *library; /* the shared library, which exports `gemm` alone; NULL if the build failed */
    char *log;     /* then: the compiler's messages, printable and cut to a few kilobytes */
} VkBundle;

/* `arch` is the GPU's, such as "sm_90a", and NULL for the CPU. A source that does not build is a bundle
 * without a library. The function itself fails only when the machine is at fault: no compiler, no sandbox, a
 * full disk. */
VkBundle *vk_bundle_build(const char *source, const VkTask *task, const char *arch, GError **error);

void vk_bundle_free(VkBundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VkBundle, vk_bundle_free)

#endif
