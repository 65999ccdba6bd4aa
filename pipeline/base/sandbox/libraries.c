/* Finds installed GEMM libraries by name. Hiding them keeps a worker from reading or timing them; whether a
 * kernel is hand-written is decided by vk-checklib, which does not rely on this list. */
#include "base/sandbox/view.h"

#include <dirent.h>
#include <glob.h>

static const char *const PLACES =
    "{include,include/*-linux-gnu,lib,lib64,lib/*-linux-gnu,targets/*/include,targets/*/lib,"
    "lib/python3*/*-packages}";

/* Beginnings of names, after any "lib". */
static const char *const NAMES[] = {
    "armadillo",      "atlas",    "blas",       "blis",       "cblas",      "cublas",     "cudnn",
    "cupy",           "cusolver", "cusparse",   "cute",       "cutlass",    "deep_gemm",  "dnnl",
    "eigen",          "Eigen",    "f77blas",    "flash_attn", "flashinfer", "flexiblas",  "gslcblas",
    "gsl_cblas",      "jaxlib",   "lapack",     "magma",      "mkl",        "numpy.libs", "nvblas",
    "nvidia_cutlass", "openblas", "scipy.libs", "tensorflow", "torch",      "triton",     "xsmm",
};

static bool is_library(const char *name, bool among_packages)
{
    if (among_packages && g_str_equal(name, "nvidia"))
        return true;
    if (g_str_has_prefix(name, "lib"))
        name += 3;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++)
        if (*name == *NAMES[i] && g_str_has_prefix(name, NAMES[i]))
            return true;
    return false;
}

void vk_find_gemm_libraries(const char *prefix, GPtrArray *found)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (const char *at = prefix; *at; at++)
        g_string_append_printf(pattern, strchr("*?[]{},\\", *at) ? "\\%c" : "%c", *at);
    g_string_append_printf(pattern, "/%s", PLACES);
    glob_t places = {0};
    glob(pattern->str, GLOB_BRACE | GLOB_NOSORT | GLOB_ONLYDIR, NULL, &places);
    for (size_t i = 0; i < places.gl_pathc; i++) {
        const char *place = places.gl_pathv[i];
        const bool among_packages = g_str_has_suffix(place, "-packages");
        DIR *folder = opendir(place);
        for (const struct dirent *entry; folder && (entry = readdir(folder));)
            if (is_library(entry->d_name, among_packages))
                g_ptr_array_add(found, g_build_filename(place, entry->d_name, NULL));
        if (folder)
            closedir(folder);
    }
    globfree(&places);
}
