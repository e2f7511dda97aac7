#include <sys/wait.h>
#include <unistd.h>

int main() {
  const pid_t child = fork();  // @stop
  if (child == 0) {
    pause();  // @child
  }
  waitpid(child, nullptr, 0);
}
