/* What the harnesses share. Each defines LLVMFuzzerTestOneInput, and aborts if a property does not hold. */
#ifndef VK_FUZZ_SUPPORT_H
#define VK_FUZZ_SUPPORT_H

#include "base/diag.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A scratch folder that lasts as long as the process. */
const char *fuzz_folder(void);

/* Writes a file there, and returns its path. */
char *fuzz_write(const char *name, const void *data, size_t size);

/* For an input that holds several files, as `head FILE...` prints them: writes those of `names`, which end in
 * NULL, that it holds, and removes the others. */
void fuzz_unpack(const uint8_t *data, size_t size, const char *const *names);

/* The size of the next piece, if the input is to come in a few pieces that depend on it alone. */
size_t fuzz_piece(const uint8_t *data, size_t size, size_t done);

#endif
