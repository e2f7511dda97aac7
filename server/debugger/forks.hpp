#pragma once

#include <optional>
#include <vector>

#include "server/debugger/gdb.hpp"
#include "server/debugger/stop_policy.hpp"

namespace cudap::debugger {

/// Keeps breakpoints out of a forked child, which would die of SIGTRAP at the first.
///
/// gdb does that by itself, but cuda-gdbserver never tells it of a fork. So a hidden breakpoint in
/// `fork` arms a catchpoint on the system call, which is slow, and all breakpoints are off from
/// that call's entry to its return.
class Forks {
 public:
  explicit Forks(Gdb& gdb) : gdb_(gdb) {}

  /// Without this call, the object does nothing.
  void watch();
  /// At every stop. Returns whether it was only for a fork's sake. If the user has a breakpoint in
  /// `fork` too, the facts name that one.
  Task<bool> examine(StopFacts& facts);
  /// Whether the program stands at the system call's entry.
  [[nodiscard]] bool imminent() const { return imminent_; }
  /// Turns the breakpoints off until the next stop.
  Task<> lift();

 private:
  Gdb& gdb_;
  Reply breakpoint_;
  std::optional<int> catchpoint_;
  int thread_ = 0;
  bool imminent_ = false;
  std::vector<int> lifted_;
};

}  // namespace cudap::debugger
