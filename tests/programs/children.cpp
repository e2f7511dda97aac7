// The parts of an application. With no argument, it runs until it gets a signal. Otherwise the
// first argument says how it starts a child, and the rest are that child's command.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

volatile sig_atomic_t received = 0;
int early = 0;

[[gnu::constructor]] static void beforeMain() {
  early = 1;  // @early
}

static int serve(const char* name) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int got) { received = got; });
  std::printf("%s is ready\n", name);
  std::fflush(stdout);
  while (received == 0) usleep(5000);
  std::printf("%s got signal %d\n", name, static_cast<int>(received));
  return 0;
}

static int inFork(int number) {
  return number + 1;  // @forked
}

static pid_t start(const std::string& manner, char** command) {
  pid_t child = 0;
  if (manner == "spawn")
    return posix_spawn(&child, *command, nullptr, nullptr, command, environ) == 0 ? child : -1;
  child = fork();
  if (child != 0) return child;
  if (*command == nullptr) _exit(inFork(6));
  execv(*command, command);
  _exit(127);
}

/// A stop or a continue of the child would be reported here too.
static int statusOf(pid_t child) {
  int status = 0;
  waitpid(child, &status, WUNTRACED | WCONTINUED);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 200;
}

int main(int count, char** words) {
  const std::string manner = count > 1 ? words[1] : "";  // @first
  if (manner.empty()) return serve(words[0]);
  if (manner == "exit") return 7;
  if (manner == "leave") {
    if (fork() != 0) return 3;
    sleep(1);
    return inFork(0) + serve("orphan");
  }
  int status = 0;
  if (manner == "thread") {
    std::thread([&] { status = statusOf(start("fork", words + 2)); }).join();
  } else if (manner == "many") {
    const auto began = std::chrono::steady_clock::now();
    for (int i = std::stoi(words[2]); i > 0; --i) status |= statusOf(start(words[3], words + 4));
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - began;
    std::printf("%f ms\n", time.count());
  } else {
    status = statusOf(start(manner, words + 2));  // @start
  }
  return status;  // @status
}
