// For the tests that need a running kernel. scripted_gdb.py acts it out, by the marks.
#include <cassert>
#include <cstring>

__device__ __noinline__ int twice(int value) {
  int doubled = 2 * value;  // @inner
  return doubled;           // @return
}

template <class Number>
__global__ void unused(Number* out) {
  *out = 1;  // @never
}

__global__ void count(int* out, bool faults, bool asserts) {
  int i = threadIdx.x;                             // @first
  int result = twice(i);                           // @call
  assert(!asserts || i != 5);                      // @assert
  (faults && i == 5 ? nullptr : out)[i] = result;  // @store
}  // @end

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  int* out = nullptr;
  cudaMalloc(&out, 32 * sizeof(int));
  if (std::strcmp(mode, "api") == 0) cudaFree(&argc);  // @api
  count<<<1, 32>>>(out, std::strcmp(mode, "fault") == 0, std::strcmp(mode, "assert") == 0);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;  // @wait
}
