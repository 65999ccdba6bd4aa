/* The ground truth: OpenBLAS's product for one call. */
#ifndef VK_SCORE_REFEREE_REFERENCE_H
#define VK_SCORE_REFEREE_REFERENCE_H

#include "score/referee/call.h"
#include "score/referee/outcome.h"

typedef struct VkReference VkReference;

/* The names of OpenBLAS's kernels that an instruction set can run, widest first, ending in NULL. */
const char *const *vk_openblas_kernels(const char *arch);

/* Call once, before any thread is started. */
void vk_reference_prepare(void);

/* Works in the background. */
VkReference *vk_reference_start(VkProblem problem, VkCall call);

/* Waits for the product, which has been checked by projection like any other. NULL if it cannot be had or is
 * wrong. */
const float *vk_reference_await(VkReference *reference, VkOutcome *outcome);

/* After that: how long OpenBLAS took, and memory of the product's size that is free for other use. */
double vk_reference_seconds(const VkReference *reference);
float *vk_reference_spare(VkReference *reference);

bool vk_reference_is_for(const VkReference *reference, const VkCall *call);
void vk_reference_free(VkReference *reference);

#endif
