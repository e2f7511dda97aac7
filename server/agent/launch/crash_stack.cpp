#include "server/agent/launch/crash_stack.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/agent/system/processes.hpp"

namespace cudap::agent {
namespace {

struct Crash {
  pid_t thread = 0;
  int signal = 0;
};

/// LeakSanitizer traces the program itself, and the sanitizers print a stack of their own. A
/// program that looks for a tracer, as doctest's do, would take it for a debugger and raise
/// SIGTRAP.
bool isPlainProgram(const std::string& path) {
  constexpr std::size_t blockSize = 1 << 20;
  constexpr std::size_t overlap = 16;
  const Descriptor file = tryOpen(path);
  // Symbols' names and constants come before the debug information.
  for (std::size_t at = 0; at < 64 * blockSize; at += blockSize) {
    const std::string block = readRange(file, at, blockSize + overlap);
    if (at == 0 && !block.starts_with("\177ELF")) return false;
    for (const std::string_view sign : {"san_init", "san.so", "TracerPid"}) {
      if (::memmem(block.data(), block.size(), sign.data(), sign.size()) != nullptr) return false;
    }
    if (block.size() < blockSize) break;
  }
  return true;
}

bool wouldDumpCore(pid_t thread, int signal) {
  constexpr std::array faults = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
  const auto isIn = [&](const char* field) {
    return (std::strtoull(statusField(thread, field).c_str(), nullptr, 16) >> (signal - 1) & 1) !=
           0;
  };
  return std::ranges::count(faults, signal) > 0 && !isIn("SigCgt") && !isIn("SigIgn");
}

/// Passes on each signal until one would crash the program, which is then left stopped.
Crash traceUntilCrash() {
  int status = 0;
  for (pid_t thread = 0; (thread = ::waitpid(-1, &status, __WALL)) > 0;) {
    if (!WIFSTOPPED(status)) continue;
    const int event = status >> 16;
    const int signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_EXEC && !isPlainProgram(procPath(thread, "exe"))) break;
    if (event == 0 && wouldDumpCore(thread, signal)) {
      ::ptrace(PTRACE_DETACH, thread, 0, SIGSTOP);
      return {thread, signal};
    }
    const bool isGroupStop = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    ::ptrace(isGroupStop ? PTRACE_LISTEN : PTRACE_CONT, thread, 0, event == 0 ? signal : 0);
  }
  return {};
}

}  // namespace

CrashStack::CrashStack(const LaunchSettings& settings) {
  const bool preloadsSanitizer = std::ranges::any_of(settings.environment, [](const auto& entry) {
    return entry.starts_with("LD_PRELOAD=") && entry.find("san.so") != std::string::npos;
  });
  const auto found = std::ranges::find_if(settings.stackDebuggers, [](const std::string& path) {
    return ::access(path.c_str(), X_OK) == 0;
  });
  if (found != settings.stackDebuggers.end() && !preloadsSanitizer &&
      !gainsPrivileges(settings.program) && isPlainProgram(settings.program))
    debugger_ = *found;
}

void CrashStack::awaitTracer() {
  if (debugger_.empty()) return;
  // Under Yama, this admits the parent's other children.
  ::prctl(PR_SET_PTRACER, ::getppid());
  traced_.writer.close();
  std::ignore = ::write(ready_.writer.get(), "", 1);
  char byte = 0;
  std::ignore = ::read(traced_.reader.get(), &byte, 1);
}

void CrashStack::watch(pid_t program, const std::string& file) {
  if (debugger_.empty()) return;
  ready_.writer.close();
  Pipe result;
  const pid_t tracer = forkChild([&] {
    ::prctl(PR_SET_NAME, "cudap-tracer");
    for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) ::close(standard);
    char byte = 0;
    std::ignore = ::read(ready_.reader.get(), &byte, 1);
    ::ptrace(PTRACE_SEIZE, program, 0, PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC);
    traced_.writer.close();
    const Crash crash = traceUntilCrash();
    std::ignore = ::write(result.writer.get(), &crash, sizeof crash);
  });
  traced_.writer.close();
  result.writer.close();
  ::waitpid(tracer, nullptr, 0);
  Crash crash;
  if (::read(result.reader.get(), &crash, sizeof crash) <= 0 || crash.thread == 0) return;
  writeBacktrace(crash.thread, file);
  ::syscall(SYS_tgkill, program, crash.thread, crash.signal);
  ::kill(program, SIGCONT);
}

void CrashStack::writeBacktrace(pid_t thread, const std::string& file) const {
  const pid_t gdb = forkDebugger([&] {
    ::dup2(openFile(file, O_WRONLY | O_CREAT | O_TRUNC).get(), STDOUT_FILENO);
    const Descriptor nothing = openFile("/dev/null", O_RDWR);
    for (const int standard : {STDIN_FILENO, STDERR_FILENO}) ::dup2(nothing.get(), standard);
    // The timer outlasts the `exec`, so a debugger that hangs cannot keep the program from ending.
    ::alarm(30);
    execute({debugger_, "-nx", "-batch", "-iex", "set auto-load python-scripts off", "-iex",
             "set debuginfod enabled off", "-iex", "set filename-display absolute", "-iex",
             "maint set internal-error corefile no", "-iex",
             "maint set internal-warning corefile no", "-p", std::to_string(thread), "-ex",
             "backtrace 64"});
  });
  ::waitpid(gdb, nullptr, 0);
}

}  // namespace cudap::agent
