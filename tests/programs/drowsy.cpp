// Preloaded into the real cuda-gdbserver, this stands in for a rare race. Once a file "drowsy"
// exists in the home folder, the next SIGCHLD that the server waits for is taken from it, as its
// own second thread sometimes does.
#include <csignal>
#include <cstdlib>
#include <string>

#include <dlfcn.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved.
extern "C" int sigsuspend(const sigset_t* mask) {
  static const std::string trigger = std::string(std::getenv("HOME")) + "/drowsy";
  static auto* const real =
      reinterpret_cast<int (*)(const sigset_t*)>(dlsym(RTLD_NEXT, "sigsuspend"));
  if (unlink(trigger.c_str()) == 0) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigwaitinfo(&child, nullptr);
  }
  return real(mask);
}
