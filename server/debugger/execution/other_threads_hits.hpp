#pragma once

#include <optional>
#include <string>
#include <utility>

#include "server/debugger/event_sink.hpp"
#include "server/debugger/gdb/client.hpp"

namespace cudap::debugger {

/// During a host thread's step, this has the other threads pass over one breakpoint, and counts
/// their hits.
///
/// cuda-gdb has no `scheduler-locking`. A private stop for each hit would leave the stepped thread
/// hardly any time to run, so the breakpoint gets a condition for as long as the user steps.
class OtherThreadsHits {
 public:
  /// gdb's description of a breakpoint has this in it while the condition is cudap's.
  static constexpr const char* counter = "$cudap_passed";

  OtherThreadsHits(TaskGroup& tasks, GdbClient& gdb, EventSink& sink)
      : tasks_(tasks), gdb_(gdb), sink_(sink) {}

  /// `condition` is the one that the breakpoint has in gdb, and may be empty.
  void begin(int breakpoint, const std::string& condition, int thread);
  /// Follows each resume, so that the count comes with the stop.
  void onResumed();
  /// Counts a hit that has stopped the program all the same.
  void countPrivateStop() { ++privateStops_; }
  /// Tells the user of the hits. The condition stays for the next step.
  void end();
  /// Gives the breakpoint its own condition back.
  void release();
  [[nodiscard]] bool isActive() const { return restore_.has_value(); }

 private:
  Task<> report(std::optional<Reply> count, int privateStops);

  TaskGroup& tasks_;
  GdbClient& gdb_;
  EventSink& sink_;
  /// The breakpoint and the thread that the condition is for.
  std::pair<int, int> subject_;
  std::optional<mi::Command> restore_;
  std::optional<Reply> count_;
  /// The counter's value at the last report. It is empty until gdb has the counter.
  std::optional<int> reported_;
  int privateStops_ = 0;
};

}  // namespace cudap::debugger
