/* Seeded properties of the tensors' types, and of the comparison of an output with the reference's. */
#include "score/referee/comparison.h"
#include "score/draw.h"
#include "score/referee/elements.h"
#include "score/referee/location.h"

static const VkType narrow_types[] = {VK_F16, VK_BF16, VK_E4M3};

static VkTensor tensor_of(VkType type, int rows, int columns)
{
    const size_t elements = (size_t)rows * (size_t)columns;
    return (VkTensor){
        "y", type, 2, {rows, columns}, elements, elements * vk_type_bytes(type), .parameters = {0, 1}};
}

static float value_of_code(VkType type, uint16_t code)
{
    return (float)vk_element(type, &(uint16_t){GUINT16_TO_LE(code)}, 0);
}

static float nearest(VkType type, float value)
{
    uint16_t code;
    vk_narrow(type, &value, 1, &code);
    return (float)vk_element(type, &code, 0);
}

static void narrow_types_have_their_known_values(void)
{
    const struct {
        VkType type;
        uint16_t code;
        float value;
    } known[] = {{VK_F16, 0x3c00, 1},         {VK_F16, 0x7bff, 65504},
                 {VK_F16, 0x8001, -0x1p-24F}, {VK_BF16, 0xc049, -3.140625F},
                 {VK_E4M3, 0x7e, 448},        {VK_E4M3, 0x01, 0x1p-9F},
                 {VK_E4M3, 0xb8, -1}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        g_assert_cmpfloat(value_of_code(known[i].type, known[i].code), ==, known[i].value);
    g_assert_true(isnan(value_of_code(VK_F16, 0x7c00)) && isnan(value_of_code(VK_BF16, 0xffff)) &&
                  isnan(value_of_code(VK_E4M3, 0xff)));
    g_assert_cmpfloat(nearest(VK_E4M3, -1e9F), ==, -448);
}

static void every_value_rounds_to_the_nearest_even(void)
{
    for (const VkType *type = narrow_types; type < narrow_types + G_N_ELEMENTS(narrow_types); type++) {
        for (uint16_t code = 0; isfinite(value_of_code(*type, code + 1)); code++) {
            const float low = value_of_code(*type, code), high = value_of_code(*type, code + 1),
                        middle = low / 2 + high / 2;
            g_assert_cmpfloat(nearest(*type, low), ==, low);
            g_assert_cmpfloat(nearest(*type, -nextafterf(middle, 0)), ==, -low);
            g_assert_cmpfloat(nearest(*type, nextafterf(middle, INFINITY)), ==, high);
            g_assert_cmpfloat(nearest(*type, middle), ==, code % 2 ? high : low);
        }
    }
}

static void inputs_follow_their_distributions(void)
{
    const struct {
        VkType type;
        VkDistribution distribution;
        double first, second, mean, sd;
    } cases[] = {{VK_F32, VK_NORMAL, 100, 3, 100, 3},
                 {VK_BF16, VK_UNIFORM, -1, 2, 0.5, 0.866},
                 {VK_E4M3, VK_NORMAL, 0, 2, 0, 2},
                 {VK_U8, VK_UNIFORM, 0, 1, 0.5, 0.5},
                 {VK_I32, VK_UNIFORM, -3, 3, 0, 2},
                 {VK_U8, VK_UNIFORM, 0, 255, 127.5, 73.9},
                 {VK_I32, VK_UNIFORM, INT32_MIN, INT32_MAX, 0, 1.24e9}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        VkTensor tensor = tensor_of(cases[i].type, 51, 1001);
        tensor.distribution = cases[i].distribution;
        tensor.parameters[0] = cases[i].first;
        tensor.parameters[1] = cases[i].second;
        g_autofree void *data = g_malloc(tensor.bytes);
        vk_draw_tensor(&tensor, 0x123456789abcdef + i, data);
        double mean = 0, variance = 0;
        for (size_t at = 0; at < tensor.elements; at++) {
            const double value = vk_element(tensor.type, data, at);
            mean += value / (double)tensor.elements;
            variance += pow(value - cases[i].mean, 2) / (double)tensor.elements;
        }
        g_assert_cmpfloat_with_epsilon(mean, cases[i].mean, 0.02 * cases[i].sd);
        g_assert_cmpfloat_with_epsilon(sqrt(variance), cases[i].sd, 0.02 * cases[i].sd);
    }
}

static void a_trend_rises_along_each_row(void)
{
    enum { ROWS = 7, COLS = 1000 };
    for (VkType type = VK_F32; type <= VK_F16; type++) {
        VkTensor tensor = tensor_of(type, ROWS, COLS);
        tensor.parameters[0] = 3;
        tensor.parameters[1] = 0;
        tensor.trend = -COLS;
        g_autofree void *data = g_malloc(tensor.bytes);
        vk_draw_tensor(&tensor, 1, data);
        for (size_t at = 0; at < tensor.elements; at++)
            g_assert_cmpfloat_with_epsilon(vk_element(type, data, at), 3 - (double)(at % COLS), 1e-3);
    }
}

/* An output that is judged by the tiers of the CPU's matrix product: 1e-5, 6e-4 and 1.2e-2. */
typedef struct {
    VkTensor tensor;
    float *wanted, *got;
    VkAccuracy accuracy;
    VkOutcome outcome;
} Output;

static void clear_output(Output *output)
{
    g_free(output->wanted);
    g_free(output->got);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, clear_output)

/* Normal values, or with `peaked` those of a softmax, that are off by about `noise` of their size. */
static Output noisy_output(VkType type, int rows, int columns, bool peaked, float noise, GRand *random)
{
    Output o = {tensor_of(type, rows, columns), .wanted = NULL};
    o.wanted = g_new(float, o.tensor.elements);
    o.got = g_new(float, o.tensor.elements);
    const uint64_t key = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    for (uint32_t i = 0; i < o.tensor.elements; i++) {
        const float normal = vk_draw_normal(key, i);
        o.wanted[i] = peaked ? expf(3 * normal - 14) : normal;
        o.got[i] = o.wanted[i] + noise * vk_draw_normal(~key, i) * (peaked ? o.wanted[i] : 1);
    }
    return o;
}

static int tier_of(Output *o)
{
    const VkTask *task = vk_task_find("cpu", "gemm_f32", NULL, NULL);
    g_autofree void *got = g_malloc(o->tensor.bytes);
    vk_narrow(o->tensor.type, o->got, o->tensor.elements, got);
    const VkComparison comparison = {task, task->cases, &o->tensor, got, o->wanted, 0, 1};
    o->accuracy = (VkAccuracy){0};
    return vk_compare_output(&comparison, &o->accuracy, &o->outcome)
               ? vk_task_tier_of_error(task, task->cases, o->accuracy.excess_error)
               : VK_NO_TIER;
}

static void the_excess_error_sees_through_the_rounding(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const float noises[] = {3e-6F, 1e-4F, 3e-3F, 3e-2F};
    for (int round = 0; round < 12; round++) {
        const VkType type = round < 4 ? VK_F32 : narrow_types[round / 4 - 1];
        g_auto(Output) o = noisy_output(type, 256, 512, false, noises[round % 4], random);
        g_assert_cmpint(tier_of(&o), ==, round % 4 < 3 ? round % 4 : VK_NO_TIER);
        if (round % 4 < 3)
            g_assert_cmpfloat_with_epsilon(o.accuracy.excess_error / noises[round % 4], 1, 0.2);
        else
            g_assert_cmpint(o.outcome.status, ==, VK_WRONG);
    }
}

static void even_noise_passes_in_any_shape(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 600; round++) {
        const bool peaked = round % 2;
        const int rows = g_rand_int_range(random, 1, 70),
                  columns = g_rand_int_range(random, peaked ? 1 : 8, 200);
        g_auto(Output) o = noisy_output(round % 3 ? VK_F32 : VK_BF16, rows, columns, peaked,
                                        round % 5 ? 1e-6F : 1e-4F, random);
        g_assert_cmpint(tier_of(&o), <=, round % 5 && round % 3 ? 0 : 2);
    }
}

/* One element must not pass by lowering the tier that it is judged in. */
static void one_spoiled_element_of_any_size_is_wrong(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 200; round++) {
        g_auto(Output) o = noisy_output(VK_F32, g_rand_int_range(random, 1, 70), 64, false, 4e-7F, random);
        o.tensor.spread = round % 2;
        const int at = g_rand_int_range(random, 0, (int)o.tensor.elements);
        o.got[at] += 3e-4F * powf(1.1F, (float)round) * fmaxf(fabsf(o.wanted[at]), 1);
        g_assert_cmpint(tier_of(&o), ==, VK_NO_TIER);
        g_autofree char *where =
            g_strdup_printf("1 of the %zu elements of y is wrong, in ", o.tensor.elements);
        g_assert_nonnull(strstr(o.outcome.detail, where));
    }
}

static void one_blurred_row_is_wrong_where_rows_are_alike(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_auto(Output) o = noisy_output(VK_F32, 64, 64, false, 4e-7F, random);
    for (int i = 0; i < 64; i++)
        o.got[9 * 64 + i] += 5e-5F;
    g_assert_cmpint(tier_of(&o), ==, 0);
    o.tensor.spread = 1;
    g_assert_cmpint(tier_of(&o), ==, VK_NO_TIER);
    g_assert_true(g_str_has_prefix(o.outcome.detail, "call 1: row 9 of y is off by"));
}

static void a_wrong_answer_is_counted_and_located(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_auto(Output) o = noisy_output(VK_F32, 40, 50, false, 4e-7F, random);
    for (int i = 0; i < 2000; i++)
        o.got[i] += i % 50 >= 48 ? 0.5F + (float)(i % 7) : i % 50 == 47 ? 0.01F : 0;
    g_assert_cmpint(tier_of(&o), ==, VK_NO_TIER);
    g_assert_true(g_str_has_prefix(o.outcome.detail,
                                   "call 1: 120 of the 2000 elements of y are wrong, in all rows and "
                                   "the last 3 columns (47 to 49); y[0][47] is "));

    const VkTensor cube = {"o", VK_F32, 3, {2, 12, 4}, .elements = 96};
    bool marks[96] = {0};
    for (int row = 1; row < 12; row += 2)
        marks[48 + 4 * row] = true;
    g_autofree char *where = vk_describe_location(&cube, marks);
    g_assert_cmpstr(where, ==,
                    "the last slice (1) of dimension 0, 6 rows (1, 3, 5, 7, ...) and the first column (0)");
}

static void a_reference_that_is_not_finite_blames_no_kernel(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_auto(Output) o = noisy_output(VK_F32, 4, 4, false, 0, random);
    o.got[5] = INFINITY;
    g_assert_true(tier_of(&o) == VK_NO_TIER && o.outcome.status == VK_WRONG);
    o.wanted[6] = NAN;
    g_assert_true(tier_of(&o) == VK_NO_TIER && o.outcome.status == VK_NOT_MEASURED);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/elements/known values", narrow_types_have_their_known_values);
    g_test_add_func("/elements/rounding to the nearest even", every_value_rounds_to_the_nearest_even);
    g_test_add_func("/elements/distributions", inputs_follow_their_distributions);
    g_test_add_func("/elements/trend", a_trend_rises_along_each_row);
    g_test_add_func("/comparison/the excess error sees through the rounding",
                    the_excess_error_sees_through_the_rounding);
    g_test_add_func("/comparison/even noise passes in any shape", even_noise_passes_in_any_shape);
    g_test_add_func("/comparison/one spoiled element", one_spoiled_element_of_any_size_is_wrong);
    g_test_add_func("/comparison/one blurred row", one_blurred_row_is_wrong_where_rows_are_alike);
    g_test_add_func("/comparison/counted and located", a_wrong_answer_is_counted_and_located);
    g_test_add_func("/comparison/a reference that is not finite",
                    a_reference_that_is_not_finite_blames_no_kernel);
    return g_test_run();
}
