#include "transport/local/child.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <tuple>

// JetPack 4's kernel has no pidfd_open.
#define BOOST_PROCESS_V2_DISABLE_PIDFD_OPEN
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/process/v2/environment.hpp>
#include <boost/process/v2/posix/vfork_launcher.hpp>
#include <boost/process/v2/process.hpp>
#include <boost/process/v2/stdio.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include "transport/local/system/system.hpp"
#include "transport/shell.hpp"

namespace cudap::transport {
namespace {

namespace asio = boost::asio;
namespace process = boost::process::v2;

int checked(int result) {
  if (result >= 0) return result;
  throw Error(Error::Kind::Board, fmt::format("Cannot set up a process: {}.", std::strerror(errno)),
              "Close some programs or raise the limit on open files.");
}

/// The end of a pipe that a child gets. cudap closes it once the child has started.
class ChildEnd {
 public:
  /// Opens a pipe, and puts its other end into `own`.
  ChildEnd(const Executor& executor, bool childReads, std::unique_ptr<Pipe>& own) {
    std::array<int, 2> ends{};
    checked(::pipe(ends.data()));
    descriptor_ = ends[childReads ? 0 : 1];
    ownDescriptor_ = ends[childReads ? 1 : 0];
    own = std::make_unique<Pipe>(executor, ownDescriptor_);
  }
  ChildEnd(const ChildEnd&) = delete;
  ~ChildEnd() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] int ownDescriptor() const { return ownDescriptor_; }

 private:
  int descriptor_;
  int ownDescriptor_;
};

/// Boost.Process calls this in the child, before exec.
struct NewSession {
  /// If there is a guard, this leads to it. The child itself says which group to end, since cudap
  /// may be killed at any moment.
  int lifeline = -1;

  template <class Launcher, class Path, class Arguments>
  // NOLINTNEXTLINE(readability-identifier-naming): Boost.Process looks for this name.
  boost::system::error_code on_exec_setup(Launcher& /*launcher*/, const Path& /*program*/,
                                          const Arguments& /*arguments*/) const {
    const pid_t group = ::setsid();
    if (lifeline >= 0 && group > 0) std::ignore = ::write(lifeline, &group, sizeof group);
    // Whatever cudap or its editor ignores or blocks must not be handed down to the program.
    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    // Boost 1.81 means to close the other descriptors but misses those below its own pipe, and a
    // child that holds the far end of a pipe keeps its reader from ever seeing the end.
    for (int descriptor = STDERR_FILENO + 1; descriptor < FD_SETSIZE; ++descriptor) {
      ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    return {};
  }
};

/// Processes that nobody will wait for. Until they are reaped, each keeps its id.
std::vector<pid_t> abandoned;

void reapAbandoned() {
  std::erase_if(abandoned, [](pid_t id) { return ::waitpid(id, nullptr, WNOHANG) != 0; });
}

/// Boost.Process's own class for this is not in its headers alone, and 1.81 has no library.
class ChildEnvironment {
 public:
  explicit ChildEnvironment(const std::map<std::string, std::string>& added) {
    for (const auto& entry : process::environment::current()) {
      if (!added.contains(entry.key().string())) entries_.push_back(entry.string());
    }
    for (const auto& [name, value] : added) entries_.push_back(fmt::format("{}={}", name, value));
  }

  template <class Launcher, class Path, class Arguments>
  // NOLINTNEXTLINE(readability-identifier-naming): Boost.Process looks for this name.
  boost::system::error_code on_setup(Launcher& launcher, const Path& /*program*/,
                                     const Arguments& /*arguments*/) {
    for (const std::string& entry : entries_) pointers_.push_back(entry.c_str());
    pointers_.push_back(nullptr);
    launcher.env = pointers_.data();
    return {};
  }

 private:
  std::vector<std::string> entries_;
  std::vector<const char*> pointers_;
};

pid_t launch(const LocalCommand& local, int input, int output, int errors, int lifeline) {
  const std::vector<std::string>& argv = local.command.argv;
  const std::string& name = argv.front();
  const auto program = name.find('/') != std::string::npos
                           ? process::filesystem::path(name)
                           : process::environment::find_executable(name);
  if (program.empty()) throw notOnPath(name);
  const std::vector<std::string> arguments(argv.begin() + 1, argv.end());
  ChildEnvironment environment(local.environment);
  // The launcher tells its context of the fork, which cudap's own context has no need to know.
  asio::io_context empty;
  try {
    // The usual launcher allocates after `fork`. That hangs with an allocator, such as
    // AddressSanitizer's, whose lock another thread held at that moment.
    process::process child = process::posix::vfork_launcher()(
        empty.get_executor(), program, arguments, process::process_stdio{input, output, errors},
        environment, NewSession{lifeline});
    // Without `detach`, the destructor would kill the process, and so an agent before it cleans up.
    return child.detach().id();
  } catch (const boost::system::system_error& error) {
    throw Error(Error::Kind::Board,
                fmt::format("Cannot start `{}`: {}.", name, error.code().message()));
  }
}

/// Forks a process that waits for the end of `lifeline`, and then ends the group that was named
/// there and removes the socket. Another thread may hold a lock, so it makes nothing but system
/// calls.
pid_t startGuard(int lifeline, const std::string& socket) {
  const std::string folder = socket.substr(0, socket.rfind('/'));
  const pid_t guard = checked(::fork());
  if (guard != 0) return guard;
  ::setsid();
  for (int descriptor = 0; descriptor < FD_SETSIZE; ++descriptor) {
    if (descriptor != lifeline) ::close(descriptor);
  }
  pid_t group = 0;
  for (ssize_t size = 1; size > 0 || (size < 0 && errno == EINTR);)
    size = ::read(lifeline, &group, sizeof group);
  if (group > 0) ::kill(-group, SIGTERM);
  if (::unlink(socket.c_str()) == 0) ::rmdir(folder.c_str());
  ::_exit(0);
}

class PosixChild final : public Child {
 public:
  PosixChild(const Executor& executor, const LocalCommand& command)
      : handle_(executor, startWithPipes(executor, command)) {}
  ~PosixChild() override {
    if (!reaped_) abandoned.push_back(handle_.id());
    reapAbandoned();
  }

  Task<int> wait() override {
    const int status = co_await handle_.async_wait(asio::use_awaitable);
    reaped_ = true;
    co_return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  void hangUp() override {
    if (!reaped_) ::kill(-handle_.id(), SIGHUP);
    lifeline_.reset();
  }

 private:
  pid_t startWithPipes(const Executor& executor, const LocalCommand& command) {
    int toGuard = -1;
    if (command.endsWithCudap) {
      const ChildEnd end(executor, /*childReads=*/true, lifeline_);
      abandoned.push_back(startGuard(end.descriptor(), command.socket));
      toGuard = end.ownDescriptor();
    }
    const ChildEnd in(executor, /*childReads=*/true, input);
    const ChildEnd out(executor, /*childReads=*/false, output);
    std::optional<ChildEnd> apart;
    if (command.command.errorsApart) apart.emplace(executor, /*childReads=*/false, errors);
    return launch(command, in.descriptor(), out.descriptor(), (apart ? *apart : out).descriptor(),
                  toGuard);
  }

  /// The guard acts when this is closed, which the kernel does if cudap is killed.
  std::unique_ptr<Pipe> lifeline_;
  process::process_handle handle_;
  bool reaped_ = false;
};

}  // namespace

std::unique_ptr<Child> Child::start(const Executor& executor, const LocalCommand& command) {
  return std::make_unique<PosixChild>(executor, command);
}

LocalCommand secretShellCommand(const std::string& line) {
  return {.command = {{"/bin/sh", "-c", R"sh(eval "$(cat)")sh"}}, .input = line};
}

LocalCommand proxyShellCommand(const std::string& line) {
  const std::string shell = environmentValue("SHELL");
  return {{{shell.empty() ? "/bin/sh" : shell, "-c", "exec " + line}}};
}

std::string quotedForUser(const std::string& text) { return shellQuote(text); }

}  // namespace cudap::transport
