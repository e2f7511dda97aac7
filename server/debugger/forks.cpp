#include "server/debugger/forks.hpp"

namespace cudap::debugger {

using mi::Command;

void Forks::watch() { breakpoint_ = gdb_.send(Command("-break-insert", "-f fork")); }

Task<bool> Forks::examine(StopFacts& facts) {
  for (const int number : std::exchange(lifted_, {}))
    gdb_.send(Command("-break-enable").argument(number));
  imminent_ = false;
  const std::optional<int> hit = facts.stop.breakpoint;
  if (hit && hit == catchpoint_) {
    if (facts.thread != thread_) co_return true;
    imminent_ = facts.stop.reason == "syscall-entry";
    if (!imminent_)
      gdb_.send(Command("-break-delete").argument(*std::exchange(catchpoint_, std::nullopt)));
    co_return true;
  }
  if (!breakpoint_.ok() || hit != mi::breakpointOf(breakpoint_.results()).number) co_return false;

  thread_ = facts.thread;
  std::optional<Reply> caught;
  if (!catchpoint_) caught = gdb_.send(Command::console("catch syscall clone"));
  const Reply list = gdb_.send(Command("-break-list"));
  co_await list.arrival();
  if (caught && caught->ok()) catchpoint_ = mi::announcedBreakpointOf(caught->console());
  for (const mi::Value& other : list.results()["BreakpointTable"]["body"].items) {
    const bool here = !facts.place.frames.empty() &&
                      mi::parseAddress(other["addr"].text) == facts.place.frames.front().address;
    const std::optional<int> number = other["number"].integer();
    if (here && number && number != hit && other["enabled"].text == "y" &&
        other["type"].text == "breakpoint") {
      facts.stop.breakpoint = number;
    }
  }
  co_return facts.stop.breakpoint == hit;
}

Task<> Forks::lift() {
  const Reply list = gdb_.send(Command("-break-list"));
  co_await list.arrival();
  for (const mi::Value& one : list.results()["BreakpointTable"]["body"].items) {
    const std::optional<int> number = one["number"].integer();
    if (!number || number == catchpoint_ || one["enabled"].text != "y") continue;
    lifted_.push_back(*number);
    gdb_.send(Command("-break-disable").argument(*number));
  }
}

}  // namespace cudap::debugger
