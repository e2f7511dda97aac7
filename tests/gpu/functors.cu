// A kernel that reaches the user's code by way of the toolkit's headers.
#include <cuda/std/array>
#include <cuda/std/functional>

struct Scale {
  __device__ int operator()(int n) const {
    return 3 * n;  // @scale
  }
};

__global__ void apply(int* result) {
  cuda::std::array<int, 2> pair = {1, 2};
  int n = static_cast<int>(threadIdx.x);  // @start
  n += pair[1];                           // @index
  n = cuda::std::invoke(Scale(), n);      // @invoke
  atomicAdd(result, n);                   // @atomic
  n = 0;                                  // @last
}

int main() {
  int* result = nullptr;
  cudaMalloc(&result, sizeof *result);
  apply<<<1, 4>>>(result);
  return cudaDeviceSynchronize();
}
