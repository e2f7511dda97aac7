// The example for a machine with no CUDA toolkit. Build it with: g++ -g saxpy_host.cpp
#include <cstdio>

struct Job {
  int count;
  float scale;
};

static float saxpy(Job job, float x, float y) { return job.scale * x + y; }

int main() {
  Job job = {32, 2.5F};
  float y = saxpy(job, 3, 3);  // The first call.
  std::printf("y = %g\n", y);
  return 0;
}
