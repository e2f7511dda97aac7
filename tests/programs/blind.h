/* For the libraries that no debugger must be able to unwind. */
#pragma once

#include <dlfcn.h>

/* Has no name once stripped, so no debugger finds its prologue to read. */
__attribute__((noinline)) static int openBlindly(const char* name) {
  volatile long found[9] = {0};
#ifdef __aarch64__
  /* gdb would follow the chain of frame pointers past this frame. */
  long chain;
  __asm__ volatile("mov %0, x29; mov x29, xzr" : "=r"(chain)::"memory");
#endif
  found[3] = dlopen(name, RTLD_NOW) != 0;
#ifdef __aarch64__
  __asm__ volatile("mov x29, %0" ::"r"(chain) : "memory");
#endif
  return (int)found[3];
}
