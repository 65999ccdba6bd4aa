#include "score/device/device.h"

#include "base/file.h"
#include "base/time.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *instruction_set(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return "avx512";
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return "avx2";
#endif
    return "generic";
}

/* Two fused multiply-add units of the full width. Zen 4 runs 512 bits as two halves. */
double vk_core_flops_per_cycle(void)
{
#ifdef __x86_64__
    if (g_str_equal(instruction_set(), "avx512"))
        return __builtin_cpu_is("amdfam19h") ? 32 : 64;
#endif
    return g_str_equal(instruction_set(), "avx2") ? 32 : NAN;
}

__attribute__((no_sanitize("undefined"))) double vk_core_mhz(void)
{
    enum { ROUNDS = 1024, CHAIN = 32 };
    uint64_t sum = 0, step = 1;
    /* The step is hidden because some cores fold the addition of a constant into no cycle at all. */
    __asm__ volatile("" : "+r"(step));
    const double start = vk_monotonic();
    for (int round = 0; round < ROUNDS; round++) {
#pragma GCC unroll 32
        for (int i = 0; i < CHAIN; i++) {
            sum += step;
            __asm__ volatile("" : "+r"(sum));
        }
    }
    return ROUNDS * CHAIN / (vk_monotonic() - start) * 1e-6;
}

enum { LINE = 64 };

__attribute__((no_sanitize("address", "undefined"))) static void read_lines(char *memory, size_t size)
{
    for (size_t at = 0; at < size; at += LINE)
        (void)((const volatile char *)memory)[at];
}

/* Caches read and write side by side, so this can be the faster. */
__attribute__((no_sanitize("address", "undefined"))) static void copy_lines(char *memory, size_t size)
{
    for (size_t at = 0; at < size / 2; at += LINE)
        ((volatile char *)memory)[size / 2 + at] = memory[at];
}

static double least_seconds(void (*pass)(char *, size_t), char *memory, size_t size)
{
    enum { LEAST_PASSES = 4 };
    const double until = vk_monotonic() + 5e-3;
    double least = INFINITY;
    for (int done = 0; done < LEAST_PASSES || vk_monotonic() < until; done++) {
        const double start = vk_monotonic();
        pass(memory, size);
        least = fmin(least, vk_monotonic() - start);
    }
    return least;
}

/* The best of many passes that each touch every cache line once. Neighbours can slow all passes of a call, so
 * those of earlier calls count too. */
double vk_core_gb_s(double bytes)
{
    enum { LARGE_PAGE = 2 << 20, GRAIN = 1 << 15, MOST = 1 << 28 };
    /* Less is over before the clock is read, and more is in no cache either. */
    const size_t size = (size_t)CLAMP(bytes, GRAIN, MOST), room = (size / LARGE_PAGE + 1) * LARGE_PAGE;
    g_autofree char *memory = aligned_alloc(LARGE_PAGE, room);
    if (!memory)
        return NAN;
    madvise(memory, room, MADV_HUGEPAGE);
    memset(memory, 1, size);
    const double least =
        fmin(least_seconds(read_lines, memory, size), least_seconds(copy_lines, memory, size));
    static float best[MOST / GRAIN + 1];
    best[size / GRAIN] = fmaxf(best[size / GRAIN], (float)((double)size / least * 1e-9));
    return best[size / GRAIN];
}

static char *cpuinfo_field(const char *cpuinfo, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("^%s\\s*: *(.*\\S)", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, cpuinfo, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool vk_describe_cpu(VkDevice *device)
{
    *device = (VkDevice){.backend = "cpu", .id = "cpu", .units = 1, .shared_kib = NAN};
    g_autofree char *cpuinfo = vk_read_file("/proc/cpuinfo", SIZE_MAX, NULL, NULL);
    g_autofree char *name = cpuinfo_field(cpuinfo, "model name");
    g_autofree char *family = cpuinfo_field(cpuinfo, "cpu family");
    g_autofree char *model = cpuinfo_field(cpuinfo, "model");
    /* Virtual machines give whole generations of processors one name. */
    if (name && family && model)
        g_snprintf(device->name, sizeof device->name, "%s (family %s model %s)", name, family, model);
    else
        g_strlcpy(device->name, name ? name : "CPU", sizeof device->name);
    g_strlcpy(device->arch, instruction_set(), sizeof device->arch);
    for (int sample = 0; sample < 50; sample++)
        device->mhz = fmax(device->mhz, round(vk_core_mhz()));
    device->memory_mib = round((double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / (1 << 20));
    const long l2 = sysconf(_SC_LEVEL2_CACHE_SIZE);
    device->l2_kib = l2 > 0 ? (double)l2 / 1024 : NAN;
    return true;
}
