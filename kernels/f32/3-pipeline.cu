// A software pipeline over a transposed A.
//
// One quick pass turns A on its side. Both operands can then be copied by cp.async, several steps ahead, and
// read from shared memory four floats at a time, one value of k ahead (pipeline.cuh).
#include "knobs.cuh"
#include "strassen.cuh"

void gemm(int m, int n, int k, const float *a, const float *b, float *c)
{
    with_strassen<0>(m, n, k, a, b, c, run_fixed_tile);
}
