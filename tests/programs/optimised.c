/* What only an optimiser makes: a tail call and an inlined function around a lost step. */
int lookUp(void);

volatile int work;

__attribute__((noinline)) static int forward(void) {
  work = 1;
  return lookUp(); /* @tail-call */
}

static inline void inlined(void) {
  work += lookUp();
  work += 2;
}

int main(void) {
  work = forward() + 3;
  work += 4;
  inlined();
  work += 5; /* @after-inlined */
  return 0;
}
