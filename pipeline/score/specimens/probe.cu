/* One launch, for ncu to read a counter of. */
static __global__ void nothing()
{
}

int main()
{
    nothing<<<1, 1>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
