#pragma once

#include <ATen/core/Tensor.h>

// Both tensors are contiguous float32, of one shape and on one device.
void clamp_into(at::Tensor &result, const at::Tensor &values, float low, float high);
