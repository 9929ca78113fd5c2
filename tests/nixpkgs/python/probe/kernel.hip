#include <hip/hip_runtime.h>

__global__ void twice(float *values) { values[threadIdx.x] *= 2; }
