/* Stands in for libFuzzer: gives a harness each of the named files once. */
#include "support.h"

#include "base/file.h"

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        size_t size = 0;
        g_autofree char *text = vk_read_file(argv[i], SIZE_MAX, &size, NULL);
        /* Without the NUL, so that reading past the end shows. */
        g_autofree uint8_t *data = g_memdup2(text, MAX(size, 1));
        vk_say("%s", argv[i]);
        LLVMFuzzerTestOneInput(data, size);
    }
    return argc == 1;
}
