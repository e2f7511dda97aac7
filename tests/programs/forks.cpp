// Children that meet breakpoints. The first argument picks how they are made.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

std::atomic<int> whole = 0;
std::atomic<bool> done = false;

int work(int number) {
  return number + 1;  // @work
}

static void forkOnce(bool loads) {
  const pid_t child = fork();
  if (child == 0) _exit(loads && dlopen("libresolv.so.2", RTLD_NOW) == nullptr ? 1 : work(6));
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == 7) ++whole;
}

int main(int /*argc*/, char** argv) {
  const std::string manner = argv[1];
  if (manner == "once") forkOnce(false);
  if (manner == "dlopen") forkOnce(true);
  if (manner == "system")
    whole += std::system("exit 7") == 7 << 8 ? 1 : 0;  // NOLINT(*-command-processor)
  if (manner == "threads") {
    const auto forkMany = [] {
      for (int i = 0; i < 20; ++i) forkOnce(false);
    };
    std::thread other(forkMany);
    forkMany();
    other.join();
  }
  if (manner == "alarm" || manner == "timer") {
    std::signal(SIGALRM, [](int) {});
    // The signal comes while the debugger looks at the system call.
    if (manner == "alarm") pthread_atfork([] { ualarm(2000, 0); }, nullptr, nullptr);
    if (manner == "timer") ualarm(2000, 2000);
    for (int i = 0; i < 5; ++i) forkOnce(false);
  }
  if (manner == "busy") {
    std::thread other([] {
      for (int i = 0; i < 100 && !done; ++i) forkOnce(false);
    });
    while (whole == 0) std::this_thread::yield();
    for (int i = 0; i < 300; ++i) work(i);
    done = true;
    other.join();
  }
  std::printf("%d whole\n", whole.load());
}
