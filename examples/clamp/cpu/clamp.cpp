#include "clamp.h"

void clamp_into(at::Tensor &result, const at::Tensor &values, float low, float high) {
  const float *from = values.const_data_ptr<float>();
  float *to = result.mutable_data_ptr<float>();
  for (int64_t i = 0, count = values.numel(); i < count; ++i) {
    to[i] = from[i] < low ? low : from[i] > high ? high : from[i];
  }
}
