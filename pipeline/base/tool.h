/* The start and the end of every vk- tool. */
#ifndef VK_BASE_TOOL_H
#define VK_BASE_TOOL_H

#include "base/diag.h"

#define VK_VERSION "0.1.0"

/* Parses the options, answers --help and --version, and dies on a bad command line. Returns the operands,
 * which end in NULL and live as long as the process. `operands` is their synopsis; NULL allows none. */
char **vk_tool_start(char **argv, const char *operands, const char *summary, const GOptionEntry *options);

/* Returns `status`, or dies if anything written to stdout was lost. */
int vk_tool_finish(int status);

#endif
