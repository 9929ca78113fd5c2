#include <ATen/ops/empty_like.h>
#include <torch/library.h>

#include "clamp.h"
#include "registration.h"

static at::Tensor clamp(const at::Tensor &input, double low, double high) {
  TORCH_CHECK(input.scalar_type() == at::kFloat, "clamp takes a float32 tensor");
  const at::Tensor values = input.contiguous();
  at::Tensor result = at::empty_like(values);
  if (values.numel() > 0) {
    clamp_into(result, values, low, high);
  }
  return result;
}

TORCH_LIBRARY_EXPAND(TORCH_EXTENSION_NAME, library) {
  library.def("clamp(Tensor input, float low, float high) -> Tensor");
#if defined(CUDA_KERNEL)
  library.impl("clamp", c10::DispatchKey::CUDA, &clamp);
#else
  library.impl("clamp", c10::DispatchKey::CPU, &clamp);
#endif
}

REGISTER_EXTENSION(TORCH_EXTENSION_NAME)
