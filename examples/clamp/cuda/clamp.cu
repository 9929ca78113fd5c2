#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>

#include "clamp.h"

constexpr int threads = 256;

__global__ void clamp_elements(float *to, const float *from, int64_t count, float low, float high) {
  const int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (i < count) {
    to[i] = from[i] < low ? low : from[i] > high ? high : from[i];
  }
}

void clamp_into(at::Tensor &result, const at::Tensor &values, float low, float high) {
  const c10::cuda::CUDAGuard device(values.device());
  const int64_t count = values.numel();
  const unsigned blocks = (count + threads - 1) / threads;
  clamp_elements<<<blocks, threads, 0, c10::cuda::getCurrentCUDAStream()>>>(
      result.mutable_data_ptr<float>(), values.const_data_ptr<float>(), count, low, high);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}
