#include <cstdio>

#include <cuda_runtime.h>

int main() {
  cudaError_t status = cudaFree(nullptr);  // step over this line
  std::printf("status %d\n", status);      // the step must end here
  return 0;
}
