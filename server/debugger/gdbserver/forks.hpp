#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/debugger/breakpoints/internal_breakpoints.hpp"
#include "server/debugger/execution/stop_policy.hpp"
#include "server/debugger/gdb/client.hpp"

namespace cudap::debugger {

/// Keeps breakpoints out of a forked child, which would die of SIGTRAP at the first.
///
/// gdb does that by itself, but cuda-gdbserver never tells it of a fork. So an internal breakpoint
/// in `fork` arms a catchpoint on the system call, which is slow, and all breakpoints are off from
/// that call's entry to its return. gdb's own breakpoints, such as the loader's, cannot be turned
/// off, and neither can any for `vfork`, so the user is told at the first child.
class Forks {
 public:
  Forks(GdbClient& gdb, InternalBreakpoints& internals,
        std::function<void(const std::string&)> notice)
      : gdb_(gdb), internals_(internals), notice_(std::move(notice)) {}

  /// Without this call, the object does nothing.
  void watch();
  /// Takes every stop, and returns whether it was only for a fork's sake. If the user has a
  /// breakpoint in `fork` too, the event is changed to name that one.
  Task<bool> examine(StopEvent& event);
  /// Whether the program stands at the system call's entry.
  [[nodiscard]] bool atForkCall() const { return atForkCall_; }
  /// Turns the breakpoints off until the next stop, and keeps the other threads still till then.
  Task<> disableBreakpoints();

 private:
  void warnOnce(const StopEvent& event);
  /// Takes a stop at the system call's entry or return.
  Task<> followCall(const StopEvent& event);

  GdbClient& gdb_;
  InternalBreakpoints& internals_;
  std::function<void(const std::string&)> notice_;
  InternalBreakpoint breakpoint_;
  /// These are in the other functions that start a process. They are deleted once the user has been
  /// told.
  std::vector<InternalBreakpoint> spawnBreakpoints_;
  InternalBreakpoint catchpoint_;
  /// These threads are between `fork` and the system call's return. Each has the times that it has
  /// entered that call.
  std::map<int, int> attempts_;
  bool atForkCall_ = false;
  std::vector<int> disabledForFork_;
  InternalBreakpoint steppedOver_;
};

}  // namespace cudap::debugger
