/* An OpenBLAS that gets one element wrong, as some builds do on processors that they misjudge. */
#include <cblas.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void cblas_sgemm(enum CBLAS_ORDER order, enum CBLAS_TRANSPOSE a_form, enum CBLAS_TRANSPOSE b_form, blasint m,
                 blasint n, blasint k, float alpha, const float *a, blasint lda, const float *b, blasint ldb,
                 float beta, float *c, blasint ldc)
{
    (void)order, (void)a_form, (void)b_form, (void)alpha, (void)beta;
    for (int i = 0; i < m * n; i++) {
        float sum = i == 77 ? 1 : 0;
        for (int p = 0; p < k; p++)
            sum += a[i / n * lda + p] * b[p * ldb + i % n];
        c[i / n * ldc + i % n] = sum;
    }
}
