#include <torch/extension.h>

torch::Tensor shift(const torch::Tensor& input, int index) {
  torch::Tensor shifted = input + index;  // @stop
  return shifted;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { module.def("shift", &shift); }
