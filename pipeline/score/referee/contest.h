/* From a source file to its rows: build, measure, repeat, and set beside the vendor's library. */
#ifndef VK_SCORE_REFEREE_CONTEST_H
#define VK_SCORE_REFEREE_CONTEST_H

#include "base/row.h"
#include "base/rubric.h"

typedef struct {
    VkShape shape;     /* zeros: the rubric's */
    int warmup, iters; /* -1: the rubric's */
    int repeat;
    double timeout;
    bool vendor, sustained;
    const char *seed; /* NULL: a secret one for each row */
} VkContest;

typedef void VkRowSink(const VkRow *row);

/* Gives `sink` a row for each repeat, and returns an exit status: trouble if the machine cannot do the task
 * at all. A NULL source is the ground truth itself. */
int vk_contest_run(const VkContest *contest, const VkTask *task, const char *source, VkRowSink *sink);

#endif
