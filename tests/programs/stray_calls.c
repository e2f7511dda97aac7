/* More shapes of the lost step. Each lookup fails below a frame that cannot be unwound. */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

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

static jmp_buf escape;

static void lookUpAndJump(void) {
  lookUp();
  longjmp(escape, 1);
}

static void leave(void) {
  lookUpAndJump(); /* @leave */
  puts("not reached");
}

static int compare(const void* left, const void* right) {
  return *(const int*)left - *(const int*)right; /* @compare */
}

static void* share(void* nothing) {
  int rounds = 0;
  while (rounds < 2000) { /* @loop */
    lookUp();             /* @shared */
    ++rounds;             /* @after-shared */
  }
  return nothing;
}

int main(void) {
  volatile int sum = lookUp() + many(1, 2, 3, 4, 5, 6, lookUp(), 8); /* @two-calls */
  sum += lookUp();                                                   /* @into */
  sum += descend(3);                                                 /* @after-into */
  sum += inner();                                                    /* @call-inner */
  if (setjmp(escape) == 0) leave();                                  /* @setjmp */
  int numbers[] = {5, 3, 8, 1, 9, 2};
  qsort(numbers, 6, sizeof numbers[0], compare);
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], 0, share, 0); /* @after-sort */
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], 0);
  printf("sum %d\n", sum);
  return 0;
}
