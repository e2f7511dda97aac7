#pragma once

#include <string>

#include "server/debugger/snapshot.hpp"
#include "server/debugger/stop_policy.hpp"

namespace cudap::debugger {

/// Finds out what the stop policy needs to know of a signal, and does with it as the policy says.
class Signals {
 public:
  Signals(Gdb& gdb, Snapshot& snapshot) : gdb_(gdb), snapshot_(snapshot) {}

  /// About the signal of the current stop, which is at `address`. It costs a round trip.
  Task<SignalFacts> examine(int programPid, std::uint64_t address);
  void dispose(const StopFacts& facts, Verdict::Signal how);
  /// Starts the count of repeats afresh.
  void forget() { lastFault_.clear(); }

 private:
  Gdb& gdb_;
  Snapshot& snapshot_;
  std::string lastFault_;
  int repeats_ = 0;
};

}  // namespace cudap::debugger
