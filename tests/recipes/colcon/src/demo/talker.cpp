#include <cstdio>

#include <unistd.h>

int main(int count, char** words) {
  const char* node = words[count - 1];
  std::printf("%s runs\n", node);  // @stop
  pause();
}
