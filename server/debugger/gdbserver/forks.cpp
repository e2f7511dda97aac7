#include "server/debugger/gdbserver/forks.hpp"

#include <algorithm>

#include "server/support/text.hpp"

namespace cudap::debugger {

using mi::Command;

void Forks::watch() {
  breakpoint_ = internals_.insert(Command("-break-insert", "-f fork"));
  for (const char* function : {"vfork", "posix_spawn", "posix_spawnp"})
    spawnBreakpoints_.push_back(internals_.insert(Command("-break-insert", "-f").word(function)));
}

void Forks::warnOnce(const StopEvent& event) {
  // The driver starts a process of its own for the debugger.
  const std::vector<mi::Frame>& frames = event.stack.frames;
  if (spawnBreakpoints_.empty() || (frames.size() > 1 && contains(frames[1].library, "libcuda")))
    return;
  for (InternalBreakpoint& breakpoint : std::exchange(spawnBreakpoints_, {}))
    internals_.remove(breakpoint);
  notice_(
      "The program starts a child process. Under cuda-gdbserver, a child can die of SIGTRAP when "
      "it "
      R"(loads a library or meets a breakpoint. Without "useServer", "serverPath" and "debuggerOn", )"
      "cuda-gdb runs the program itself, and children are safe.");
}

Task<bool> Forks::examine(StopEvent& event) {
  for (const int number : std::exchange(disabledForFork_, {}))
    gdb_.send(Command("-break-enable").argument(number));
  const std::optional<int> hit = event.stop.breakpoint;
  // The system call returns to the address of that breakpoint.
  const bool returned = steppedOver_.caused(event.stop);
  internals_.remove(steppedOver_);
  atForkCall_ = false;
  if (returned || catchpoint_.caused(event.stop)) {
    if (attempts_.contains(event.thread)) co_await followCall(event);
    co_return true;
  }
  const auto wasHit = [&](const InternalBreakpoint& breakpoint) {
    return hit == breakpoint.number();
  };
  const bool forks = wasHit(breakpoint_);
  if (!forks && std::ranges::none_of(spawnBreakpoints_, wasHit)) co_return false;
  warnOnce(event);

  if (forks) attempts_[event.thread] = 0;
  if (forks && catchpoint_.number() == 0)
    catchpoint_ = internals_.insert(Command::console("catch syscall clone"));
  const Reply list = gdb_.send(Command("-break-list"));
  co_await list.arrival();
  for (const mi::Value& other : list.results()["BreakpointTable"]["body"].items) {
    const bool here = !event.stack.frames.empty() &&
                      mi::parseAddress(other["addr"].text) == event.stack.frames.front().address;
    const std::optional<int> number = other["number"].integer();
    if (here && number && number != hit && other["enabled"].text == "y" &&
        other["type"].text == "breakpoint") {
      event.stop.breakpoint = number;
    }
  }
  co_return event.stop.breakpoint == hit;
}

Task<> Forks::followCall(const StopEvent& event) {
  // A signal that comes during the stop at the entry makes Linux start the call again. A fast timer
  // does so every time, and the program must get on even then.
  constexpr int mostAttempts = 5;
  if (event.stop.reason == "syscall-entry") {
    atForkCall_ = ++attempts_[event.thread] <= mostAttempts;
    if (atForkCall_) co_return;
  } else {
    // x86-64 stops with ERESTARTNOINTR first. On arm64, the next stop is at the entry.
    const Reply result = gdb_.send(Command::evaluate("$rax == -513"));
    co_await result.arrival();
    if (const std::string& value = result.results()["value"].text; value == "true" || value == "1")
      co_return;
  }
  attempts_.erase(event.thread);
  if (attempts_.empty()) internals_.remove(catchpoint_);
}

Task<> Forks::disableBreakpoints() {
  const Reply list = gdb_.send(Command("-break-list"));
  co_await list.arrival();
  for (const mi::Value& one : list.results()["BreakpointTable"]["body"].items) {
    const std::optional<int> number = one["number"].integer();
    if (!number || number == catchpoint_.number() || one["enabled"].text != "y") continue;
    disabledForFork_.push_back(*number);
    gdb_.send(Command("-break-disable").argument(*number));
  }
  // cuda-gdb refuses `scheduler-locking`. But to step over a breakpoint, gdb takes it out and runs
  // that thread alone, so no other thread passes a breakpoint that is off.
  steppedOver_ = internals_.insert(Command("-break-insert", "*$pc"));
}

}  // namespace cudap::debugger
