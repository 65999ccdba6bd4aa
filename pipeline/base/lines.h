/* A text stream, line by line, however it was saved: LF, CRLF or CR; UTF-8 with or without a mark; UTF-16. */
#ifndef VK_BASE_LINES_H
#define VK_BASE_LINES_H

#include "base/diag.h"

enum { VK_LINE_LIMIT = 16 << 20 };

typedef struct VkLines VkLines;

/* "-" is stdin. Stdout is flushed before every read that would block. */
VkLines *vk_lines_open(const char *path, GError **error);
VkLines *vk_lines_of_text(const char *name, const char *text);
void vk_lines_free(VkLines *lines);

/* The next line without its ending, NUL-terminated and valid until the next call. NULL at the end, or on
 * failure. */
const char *vk_lines_next(VkLines *lines, size_t *length, GError **error);

/* A whole regular file of at most `limit` bytes, with LF as its line ending and without a mark. */
char *vk_read_text(const char *path, size_t limit, GError **error);

const char *vk_lines_name(const VkLines *lines);
size_t vk_lines_number(const VkLines *lines);

#endif
