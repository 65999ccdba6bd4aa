/* A tensor of a task's case. Device code includes this too, so it needs no library. */
#ifndef VK_TASK_TENSOR_H
#define VK_TASK_TENSOR_H

#include <stdbool.h>
#include <stddef.h>

enum {
    VK_ARGUMENT_LIMIT = 16, /* sizes and tensors together */
    VK_RANK_LIMIT = 6,
};

typedef enum { VK_F32, VK_F16, VK_BF16, VK_E4M3, VK_I32, VK_U8 } VkType;

typedef enum { VK_NORMAL, VK_UNIFORM } VkDistribution;

typedef struct {
    const char *name; /* lasts as long as the process */
    VkType type;
    int rank, shape[VK_RANK_LIMIT]; /* row-major; a row is the last dimension */
    size_t elements, bytes;         /* at least 1 element, and fewer than 2^31 */
    bool output;
    bool exact;                  /* an output that must equal the reference's; every integer output does */
    VkDistribution distribution; /* of an input */
    double parameters[2];        /* mean and standard deviation, or low and high (inclusive for integers) */
    double trend;                /* of a floating input: by how much its values rise along each row */
    double spread; /* of an output: the least magnitude that its errors are measured against, or 0 */
} VkTensor;

#endif
