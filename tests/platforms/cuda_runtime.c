/* Stands in for the CUDA runtime, whose first call loads the driver and finds it wanting. */
#include <dlfcn.h>

int cudaFree(void* memory) {
  (void)memory;
  dlopen("libcuda.so.1", RTLD_NOW);
  return 35;
}
