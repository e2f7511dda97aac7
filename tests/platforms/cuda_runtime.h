/* As much of the CUDA runtime as stray.cu uses. */
#pragma once

enum cudaError_t { cudaErrorInsufficientDriver = 35 };
extern "C" cudaError_t cudaFree(void* memory);
