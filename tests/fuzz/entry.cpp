#include <cstddef>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  cudap::fuzz::CUDAP_FUZZ_TARGET({bytes, size});
  return 0;
}
