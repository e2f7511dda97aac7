#pragma once

#include <set>

#include "server/debugger/gdb.hpp"
#include "server/debugger/stop_policy.hpp"

namespace cudap::debugger {

/// Hidden breakpoints that bring a thread back to the frame in which a step began. A stack that
/// cannot be unwound does not tell which call is under way, so there is one behind each.
class ReturnPoints {
 public:
  explicit ReturnPoints(Gdb& gdb) : gdb_(gdb) {}

  /// Does nothing if they are set already. False if none could be set.
  Task<bool> plant(const Intent& intent);
  void clear();
  [[nodiscard]] bool contains(int number) const { return numbers_.contains(number); }

 private:
  Gdb& gdb_;
  std::set<int> numbers_;
};

}  // namespace cudap::debugger
