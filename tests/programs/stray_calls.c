/* More shapes of the lost step. Each lookup fails below a frame that cannot be unwound. */
#include <stdio.h>

int lookUp(void);

static int many(int a, int b, int c, int d, int e, int f, int g, int h) {
  return a + b + c + d + e + f + g + h;
}

static int descend(int depth) {
  if (depth == 0) return lookUp();
  int below = descend(depth - 1); /* @recurse */
  return below + 1;               /* @after-recursion */
}

static int inner(void) {
  int found = lookUp(); /* @inner */
  return found;
}

int main(void) {
  int sum = lookUp() + many(1, 2, 3, 4, 5, 6, lookUp(), 8); /* @two-calls */
  sum += lookUp();                                          /* @into */
  sum += descend(3);                                        /* @after-into */
  sum += inner();                                           /* @call-inner */
  printf("sum %d\n", sum);
  return 0;
}
