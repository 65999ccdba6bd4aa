/* The gate is linked into each kernel, between it and the few allowed functions that could also load code. */
#ifndef VK_SCORE_BUNDLE_GATE_H
#define VK_SCORE_BUNDLE_GATE_H

#include <stdbool.h>
#include <string.h>

#define VK_GATE_LINK_FLAG                                                                                    \
    "-Wl,--wrap=mmap,--wrap=mmap64,--wrap=cuGetProcAddress,--wrap=cuGetProcAddress_v2,"                      \
    "--wrap=cudaGetDriverEntryPoint,--wrap=cudaGetDriverEntryPoint_ptsz,"                                    \
    "--wrap=cudaGetDriverEntryPointByVersion,--wrap=cudaGetDriverEntryPointByVersion_ptsz"

/* Whether a kernel may look this function up in the driver. */
static inline bool vk_gate_admits(const char *name)
{
    return strncmp(name, "cuTensorMap", strlen("cuTensorMap")) == 0 ||
           strncmp(name, "cuGetError", strlen("cuGetError")) == 0;
}

#endif
