/* Many shapes of code to take random steps through. `work` counts progress. */
int disturb(void);

volatile long work;
char* outermost;

static int leaf(int n) {
  work += n;
  return disturb();
}

static void last(void) {
  ++work;
  disturb();
}

static int oneLiner(int n) { return disturb() + n; }

static int recurse(int depth) {
  if (depth == 0) return disturb();
  int below = recurse(depth - 1) + disturb();
  work += below;
  return below + 1;
}

static int many(int a, int b, int c, int d, int e, int f, int g, int h) {
  return a + b + c + d + e + f + g + h;
}

static void branches(int round) {
  switch (round % 3) {
    case 0:
      work += leaf(1) + disturb() + leaf(2);
      break;
    case 1:
      last();
      break;
    default:
      work += many(1, 2, 3, disturb(), 5, 6, oneLiner(7), 8);
  }
}

int main(void) {
  outermost = __builtin_frame_address(0);
  for (int round = 0;; ++round) { /* @start */
    branches(round);
    for (int i = 0; i < 2; ++i) work += disturb() + 1;
    work += recurse(round % 4);
    if (disturb() == 0 && round % 2 == 0) last();
    work += oneLiner(round) + disturb();
  }
}
