#include "server/agent/launch/debugger.hpp"

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/agent/children/parking.hpp"
#include "server/agent/launch/launcher.hpp"
#include "server/agent/system/processes.hpp"

namespace cudap::agent {
namespace {

/// Saves the variable's value for the launcher, which gives it back to the program.
void setForDebuggerOnly(const std::string& name, const std::string& value) {
  const char* old = std::getenv(name.c_str());
  ::setenv(("CUDAP_" + name).c_str(), old != nullptr ? (std::string("=") + old).c_str() : "unset",
           1);
  ::setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace

void becomeDebugger(const RunFolder& folder, const Fields& argv) {
  changeEnvironment(unpack(readFile(folder / "debugger-environment")));
  // Both start other programs through SHELL, which must be a plain one.
  setForDebuggerOnly("SHELL", "/bin/sh");
  // Many container images set this. gdb's Python would then have gdb write MI a byte at a time.
  setForDebuggerOnly("PYTHONUNBUFFERED", "");
  // cuda-gdb disassembles and steps kernels with the cuobjdump and nvdisasm that are on PATH.
  std::error_code absent;
  const std::filesystem::path real = std::filesystem::canonical(fieldAt(argv, 0), absent);
  if (!absent) setForDebuggerOnly("PATH", real.parent_path().string() + ":" + variable("PATH"));
  if (const std::string follower = readFile(folder / "follower"); !follower.empty()) {
    setForDebuggerOnly("LD_PRELOAD", follower + "/fork-hook " + variable("LD_PRELOAD"));
    ::setenv(forksVariable, (follower + "/forks").c_str(), 1);
    // If the program led the terminal's session, its exit would hang up on its children.
    if (follower + "/" == folder / "") takeControllingTerminal(folder);
  }
  execute(argv);
}

int runServer(const RunFolder& folder, bool hideGpus, const Fields& argv) {
  // If the server's standard error were gdb's pipe, gdb would poll that after each byte that it
  // reads from the server, which makes everything three times as slow.
  ::dup2(openFile(folder / "server-errors", O_WRONLY | O_APPEND).get(), STDERR_FILENO);
  if (hideGpus) setForDebuggerOnly("CUDA_VISIBLE_DEVICES", "99");
  const pid_t server = forkDebugger([&] {
    writeFile(folder / "server", std::to_string(::getpid()));
    execute(argv);
  });
  int status = 0;
  checked(::waitpid(server, &status, 0), "waitpid");
  // The watchdog must take the breakpoints out of an attached process before that runs into one.
  const auto agent = static_cast<pid_t>(
      numberAt(split(std::filesystem::read_symlink(folder.agent()).string(), '/'), 2));
  if (agent > 0) ::kill(agent, SIGCHLD);
  // gdb sees the end of the server's output only after this line, so its error can quote it.
  if (status != 0)
    writeAll(STDERR_FILENO, "cudap:status=" + std::to_string(shellStatusOf(status)) + "\n", "log");
  return shellStatusOf(status);
}

int relayToSocket(const std::string& path) {
  const Descriptor socket = connectTo(path);
  if (!socket) return EXIT_FAILURE;
  std::array<pollfd, 2> sources = {{{STDIN_FILENO, POLLIN, 0}, {socket.get(), POLLIN, 0}}};
  const std::array destinations = {socket.get(), STDOUT_FILENO};
  std::array<char, 65536> buffer{};
  while (::poll(sources.data(), sources.size(), -1) > 0) {
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources.at(i).revents == 0) continue;
      const ssize_t size = ::read(sources.at(i).fd, buffer.data(), buffer.size());
      if (size <= 0) return EXIT_SUCCESS;
      writeAll(destinations.at(i), {buffer.data(), static_cast<std::size_t>(size)}, path);
    }
  }
  return EXIT_FAILURE;
}

}  // namespace cudap::agent
