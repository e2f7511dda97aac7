#include "server/agent/watchdog/detacher.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <numeric>

#include <fcntl.h>

#include "server/agent/watchdog/breakpoints.hpp"

namespace cudap::agent {
namespace {

/// Returns "detach" in gdb's remote protocol.
std::string detachPacket(pid_t program) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "D;%x", program);
  const std::string body = text.data();
  std::snprintf(text.data(), text.size(), "#%02x",
                std::accumulate(body.begin(), body.end(), 0) % 256);
  return "$" + body + text.data();
}

}  // namespace

Detacher::Detacher(Supervisor& supervisor, Streams& streams, const RunFolder& folder,
                   int stopSignal)
    : supervisor_(supervisor),
      streams_(streams),
      folder_(folder),
      go_(openFile(folder / "go", O_RDWR)),
      stopSignal_(stopSignal) {}

bool Detacher::detachGdb(const Program& program) {
  // A stop would abort the call by which cuda-gdb detaches, and 12.2 aborts if the GPU has the
  // focus. `Debugger::releaseGdb` sends the same.
  const std::string stage = folder_ / "stage";
  writeToDebugger("shell echo waiting >" + stage + "; read -r _ <" + (folder_ / "go") +
                  "\ndelete\nset cuda break_on_launch none\nset cuda api_failures ignore\n"
                  "thread 1\ndetach\nshell echo finished >" +
                  stage);
  completeGdbDetach(program);
  return !program.isTraced();
}

bool Detacher::completeRestart(const Program& program) {
  completeGdbDetach(program);
  supervisor_.await([this] { return isAtStage("finished") || supervisor_.debuggerHasEnded(); },
                    std::chrono::seconds(3));
  const bool detached =
      isAtStage("finished") &&
      supervisor_.await([&] { return !program.isTraced(); }, std::chrono::seconds(1));
  writeFile(folder_ / "stage", "");
  return detached;
}

/// The first of gdb's commands holds it until no more signals will come.
void Detacher::completeGdbDetach(const Program& program) {
  const bool waits = interruptUntilGdbWaits(program);
  // gdb is told to kill such a program, and would fail at that if it were gone.
  if (stopSignal_ == SIGKILL) signalled_ = program.id();
  signalBeforeDetach(program);
  writeAll(go_.get(), "\n", "go");
  awaitDetach(program, waits);
  sendStopSignal(program);
}

/// gdb reads commands only while the program is stopped.
bool Detacher::interruptUntilGdbWaits(const Program& program) {
  // The signal is repeated, because cuda-gdb can take it for a warp's breakpoint and go on.
  const auto gdbWaits = [&] {
    return isAtStage("waiting") || supervisor_.debuggerHasEnded() || !program.signal(SIGSTOP);
  };
  const auto gdbWaitsUnforced = [&] {
    return program.isStopped() ? isAtStage("waiting") : gdbWaits();
  };
  const bool cuda = program.usesCuda();
  if (cuda && supervisor_.await(gdbWaitsUnforced, std::chrono::milliseconds(1500))) return true;
  // A process that is to live on is worth more time.
  for (int round = 0; round < (stopSignal_ == 0 ? 8 : 4); ++round) {
    if (supervisor_.await(gdbWaits, std::chrono::milliseconds(750))) return true;
    // While a warp steps, the host is held and takes no signal. Only gdb's own Ctrl+C ends that.
    if (cuda && program.isStopped()) supervisor_.signalDebugger(SIGINT);
  }
  return false;
}

/// To detach from CUDA, gdb calls a function in the program and then runs it for the driver, which
/// takes any time. A signal would abort that, and gdb's death crash the program. So the wait ends
/// only when gdb has done nothing for a while, or after a minute.
void Detacher::awaitDetach(const Program& program, bool gdbResponds) {
  const auto isOver = [&] {
    return isAtStage("finished") || supervisor_.debuggerHasEnded() || !program.isTraced();
  };
  const bool cuda = program.usesCuda();
  const int maxIdleSeconds = cuda ? 15 : 3;
  const int maxSeconds = cuda || gdbResponds ? 60 : 2;
  std::int64_t used = -1;
  for (int seconds = 0, idle = 0; seconds < maxSeconds && idle < maxIdleSeconds; ++seconds) {
    if (supervisor_.await(isOver, std::chrono::seconds(1))) return;
    const std::int64_t now = statusOf(supervisor_.debugger()).value_or(ProcessStatus()).cpuTime;
    idle = std::exchange(used, now) == now ? idle + 1 : 0;
  }
}

bool Detacher::detachServer(const Program& program) {
  if (program.isTraced()) {
    program.signal(SIGSTOP);
    // A resume may still be in the server's pipe, and the server would then swallow the stop
    // signal.
    const auto isAtRest = [&] {
      return !hasThreadOutside(supervisor_.server(), "S") && program.isStopped();
    };
    supervisor_.await(isAtRest, std::chrono::seconds(1));
    // The server leaves gdb's breakpoints in a process that it detaches from.
    removeBreakpoints(program.id());
  }
  sendStopSignal(program);
  // A server that is still stopping the program drops the packet.
  return supervisor_.await(
      [&] {
        if (!program.isTraced()) return true;
        writeToDebugger(detachPacket(program.id()));
        return false;
      },
      std::chrono::seconds(2));
}

/// The stop signal is pending before gdb lets go, so that no more of the program runs ahead of its
/// handler. But any signal can make a detach from CUDA fail, so such a program gets its own only
/// after that.
void Detacher::signalBeforeDetach(const Program& program) {
  if (!program.usesCuda()) {
    sendStopSignal(program);
  } else if (program.hasPendingSigstop()) {
    program.signal(SIGCONT);  // The SIGSTOP would be worse.
  }
}

void Detacher::sendStopSignal(const Program& program) {
  if (std::exchange(signalled_, program.id()) != program.id()) program.signal(stopSignal_);
  // This takes back a SIGSTOP that is still pending.
  program.signal(SIGCONT);
}

void Detacher::writeToDebugger(const std::string& lines) {
  // The first line feed ends a command that cudap has left half written.
  streams_.forEach(Service::Debugger, [&](Stream& stream) { stream.write("\n" + lines + "\n"); });
}

bool Detacher::isAtStage(const std::string& stage) const {
  return readFile(folder_ / "stage") == stage + "\n";
}

}  // namespace cudap::agent
