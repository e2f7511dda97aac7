#include "server/agent/launch/launcher.hpp"

#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/agent/children/parking.hpp"
#include "server/agent/launch/crash_stack.hpp"
#include "server/agent/protocol/launch_settings.hpp"
#include "server/agent/system/processes.hpp"

namespace cudap::agent {
namespace {

std::string identityOfProgram(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return "";
  return pack({std::to_string(status.st_ino), std::to_string(status.st_ctim.tv_sec),
               std::to_string(status.st_ctim.tv_nsec)});
}

/// Takes back what was set only for gdb and its server. gdb exports its own LINES and COLUMNS.
void restoreLoginEnvironment() {
  for (const std::string name :
       {"SHELL", "PATH", "CUDA_VISIBLE_DEVICES", "LD_PRELOAD", "PYTHONUNBUFFERED"}) {
    const std::string saved = variable(("CUDAP_" + name).c_str());
    if (saved == "unset") ::unsetenv(name.c_str());
    if (saved.starts_with('=')) ::setenv(name.c_str(), saved.c_str() + 1, 1);
    ::unsetenv(("CUDAP_" + name).c_str());
  }
  ::unsetenv(forksVariable);
  ::unsetenv("LINES");
  ::unsetenv("COLUMNS");
}

/// AddressSanitizer must abort for the debugger to stop, and its search for leaks fails under one.
/// Of two values for an option, it takes the later, which is the user's.
void adaptSanitizersToDebugger() {
  for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS"}) {
    const std::string users = variable(name);
    std::string options = name[0] == 'A' ? "abort_on_error=1" : "detect_leaks=0";
    if (!users.empty()) options += ":" + users;
    ::setenv(name, options.c_str(), 1);
  }
}

[[noreturn]] void becomeProgram(const RunFolder& folder, const LaunchSettings& settings,
                                Fields argv, bool isDebugged) {
  const ProcessStatus self = statusOf(::getpid()).value();
  writeFile(folder / "program", pack({std::to_string(self.id), std::to_string(self.startTime),
                                      std::to_string(self.session), settings.program,
                                      identityOfProgram(settings.program)}));
  // This link lets gdb find the libraries that the program opens by relative paths.
  ::unlink((folder / "cwd").c_str());
  std::ignore = ::symlink(procPath(self.id, "cwd").c_str(), (folder / "cwd").c_str());
  checked(::chdir(settings.cwd.c_str()), settings.cwd);
  if (!settings.inputFile.empty())
    ::dup2(openFile(settings.inputFile, O_RDONLY).get(), STDIN_FILENO);

  restoreLoginEnvironment();
  ::setenv("PWD", settings.cwd.c_str(), 1);
  changeEnvironment(settings.environment);
  if (isDebugged) adaptSanitizersToDebugger();
  ::setenv("CUDAP_RUN", (folder.token() + ":program").c_str(), 1);
  argv.push_back(settings.program);
  argv.insert(argv.end(), settings.arguments.begin(), settings.arguments.end());
  execute(argv);
}

}  // namespace

Descriptor takeControllingTerminal(const RunFolder& folder) {
  Descriptor terminal = openFile(readFile(folder / "terminal"), O_RDWR);
  ::ioctl(terminal.get(), TIOCSCTTY, 0);
  return terminal;
}

void changeEnvironment(const Fields& entries) {
  for (const std::string& entry : entries) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos) {
      ::unsetenv(entry.c_str());
    } else {
      ::setenv(entry.substr(0, equals).c_str(), entry.c_str() + equals + 1, 1);
    }
  }
}

LaunchRecord LaunchRecord::read(const RunFolder& folder) {
  const Fields fields = unpack(readFile(folder / "program"));
  return {static_cast<pid_t>(numberAt(fields, 0)), numberAt(fields, 1),
          static_cast<pid_t>(numberAt(fields, 2)), fieldAt(fields, 3), fieldAt(fields, 4)};
}

bool LaunchRecord::fileIsUnchanged() const {
  return !fileIdentity.empty() && identityOfProgram(path) == fileIdentity;
}

void launchUnderDebugger(const RunFolder& folder) {
  // If children are followed, gdb has taken the terminal.
  if (readFile(folder / "follower").empty()) {
    // gdb has made this process a group's leader, and such a process cannot start a session.
    ::setpgid(0, ::getpgid(::getppid()));
    if (::setsid() < 0) ::setpgid(0, 0);
  }
  const Descriptor terminal = takeControllingTerminal(folder);
  // An ignored signal would still be reported to gdb, but a blocked one is never sent.
  sigset_t output;
  sigemptyset(&output);
  sigaddset(&output, SIGTTOU);
  ::sigprocmask(SIG_BLOCK, &output, nullptr);
  ::tcsetpgrp(terminal.get(), ::getpgrp());
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::dup2(terminal.get(), standard);
  becomeProgram(folder, LaunchSettings::from(readFile(folder / "launch")), {}, /*isDebugged=*/true);
}

int runWithoutDebugger(const RunFolder& folder, const std::string& streams, const Fields& wrapper) {
  Descriptor terminal;
  if (streams.find('t') != std::string::npos) terminal = takeControllingTerminal(folder);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const char kind = streams.at(static_cast<std::size_t>(standard));
    if (kind != 'p') ::dup2(kind == 't' ? terminal.get() : STDOUT_FILENO, standard);
  }
  // This process stays as the session's leader, as a shell would. If the program were that, its
  // exit would hang up on a daemon that it has just started.
  std::signal(SIGTTOU, SIG_IGN);
  LaunchSettings settings = LaunchSettings::from(readFile(folder / "launch"));
  // A profiler or a checker may trace the program itself.
  if (!wrapper.empty()) settings.stackDebuggers.clear();
  CrashStack crashStack(settings);
  const pid_t program = forkChild([&] {
    ::setpgid(0, 0);
    if (terminal) ::tcsetpgrp(terminal.get(), ::getpid());
    crashStack.awaitTracer();
    becomeProgram(folder, settings, wrapper, /*isDebugged=*/false);
  });
  ::close(STDIN_FILENO);
  crashStack.watch(program, folder / "backtrace");
  int status = 0;
  checked(::waitpid(program, &status, 0), "waitpid");
  if (terminal) ::tcsetpgrp(terminal.get(), ::getpid());
  if (WIFSIGNALED(status)) {
    ::prctl(PR_SET_DUMPABLE, 0);
    resetSignals();
    std::raise(WTERMSIG(status));
  }
  return shellStatusOf(status);
}

}  // namespace cudap::agent
