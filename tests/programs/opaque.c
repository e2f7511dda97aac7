/* Built like the stand-in driver: stripped, with no unwind tables. Each call makes glibc longjmp.
 */
#include <dlfcn.h>

int lookUp(void) {
  volatile long padding[9] = {0};
  padding[3] = dlopen("liboptional-part.so.1", RTLD_NOW) != 0;
  return (int)padding[3];
}
