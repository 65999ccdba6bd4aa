/* The processor that kernels run on. */
#ifndef VK_SCORE_DEVICE_DEVICE_H
#define VK_SCORE_DEVICE_DEVICE_H

#include "task/task.h"

/* A figure that is not known is NAN. */
typedef struct {
    const char *backend;
    char name[128];
    char id[96]; /* a GPU's UUID; for a MIG slice, its card's, a slash and its own; "cpu" */
    char arch[16];
    double units; /* SMs; 1 for the CPU, of which a kernel gets one core */
    double mhz;   /* the highest clock */
    double memory_mib, shared_kib, l2_kib;
    double gb_s;    /* from the memory's clock and the width of its bus; 0 where no driver gives them */
    bool exclusive; /* the GPU admits only one process */
} VkDevice;

/* `backend` is "cpu" or "cuda"; NULL means cuda where a GPU answers, else cpu. The GPU is the first visible
 * one. This creates no context, so it disturbs no measurement. It dies under a low `ulimit -v`. */
const VkDevice *vk_device(const char *backend, GError **error);

bool vk_device_is_gpu(const VkDevice *device);

/* The most TFLOPS in f32, f16, bf16 or e4m3 at this clock; NAN for an unknown chip, or a type that it lacks.
 * `half_sums` allows accumulation in f16. */
double vk_arithmetic_peak(const VkDevice *device, const char *type, bool half_sums, double mhz);

/* The same for a task. A CPU's vectors hold more elements of a narrow type, so there the peak is that of the
 * type of the largest input. */
double vk_task_peak(const VkDevice *device, const VkTask *task, bool half_sums, double mhz);

/* In GB/s; NAN for a CPU or an unknown chip. */
double vk_memory_bandwidth(const VkDevice *device);

/* The lower of `peak` and the TFLOPS at which a case's bytes can be moved. On the CPU that is measured,
 * in whichever cache holds so many. An unknown bandwidth sets no limit. */
double vk_roofline(const VkDevice *device, const VkCase *problem, double peak);

/* For device.c. */
double vk_core_gb_s(double bytes);
bool vk_describe_cpu(VkDevice *device);
bool vk_describe_gpu(VkDevice *device, GError **error);

/* The calling core's clock just now, from a chain of additions that takes about ten microseconds. */
double vk_core_mhz(void);
double vk_core_flops_per_cycle(void);

#endif
