#pragma once

#include <optional>
#include <set>
#include <string>

#include "server/debugger/breakpoints/user_breakpoints.hpp"
#include "server/debugger/execution/inferiors.hpp"
#include "server/debugger/execution/other_threads_hits.hpp"
#include "server/debugger/execution/resume_notes.hpp"
#include "server/debugger/execution/signals.hpp"
#include "server/debugger/execution/thread_plan.hpp"
#include "server/debugger/gdbserver/workarounds.hpp"
#include "server/debugger/modules/libraries.hpp"

namespace cudap::debugger {

/// Gathers the facts about a stop that the stop policy decides on. Above all, it finds out whether
/// cudap has caused the stop itself.
class StopAnalyzer {
 public:
  /// What gdb has said since the last resume.
  struct GdbRecords {
    /// This is empty if gdb has halted the program with no `*stopped`.
    std::optional<mi::Stop> stop;
    /// Whether the stop is already known to be cudap's own.
    bool internal = false;
    /// The error that ended the command after it had resumed the program.
    std::string lateError;
  };

  StopAnalyzer(const config::Launch& launch, StopCache& cache, UserBreakpoints& breakpoints,
               Logpoints& logpoints, Libraries& libraries, Inferiors& inferiors, Signals& signals,
               ResumeNotes& notes, OtherThreadsHits& otherThreadsHits,
               std::optional<GdbserverWorkarounds>& server)
      : launch_(launch),
        cache_(cache),
        breakpoints_(breakpoints),
        logpoints_(logpoints),
        libraries_(libraries),
        inferiors_(inferiors),
        signals_(signals),
        notes_(notes),
        otherThreadsHits_(otherThreadsHits),
        server_(server) {}

  /// The stop must be the cache's current one.
  Task<StopEvent> analyze(ThreadPlan& plan, GdbRecords records);
  /// Takes gdb's number of the breakpoint that the user's next steps start from, if any.
  void setStartingBreakpoint(std::optional<int> number) { startingBreakpoint_ = number; }
  [[nodiscard]] std::optional<int> startingBreakpoint() const { return startingBreakpoint_; }

 private:
  /// If another thread's stop overtakes a single step, gdb or its server keeps that step's end. It
  /// reports that as the end of the thread's next step, in which nothing has moved.
  bool isStaleStepEnd(const ThreadPlan& plan, const StopEvent& event);
  /// Each part that causes stops of its own sees every stop. Returns whether one of them caused it.
  Task<bool> findInternalCause(ThreadPlan& plan, StopEvent& event);
  /// cuda-gdb names an internal breakpoint on a kernel's first line in place of the stop for its
  /// launch. In that case this corrects the event, and returns true.
  bool correctToKernelLaunch(const ThreadPlan& plan, StopEvent& event) const;
  /// Keeps a step from ending at another thread's hit of the same breakpoint.
  Task<> reviewOtherThreadsHit(ThreadPlan& plan, StopEvent& event);

  const config::Launch& launch_;
  StopCache& cache_;
  UserBreakpoints& breakpoints_;
  Logpoints& logpoints_;
  Libraries& libraries_;
  Inferiors& inferiors_;
  Signals& signals_;
  ResumeNotes& notes_;
  OtherThreadsHits& otherThreadsHits_;
  std::optional<GdbserverWorkarounds>& server_;
  std::optional<int> startingBreakpoint_;
  /// The highest id of a kernel in which gdb has stopped.
  int newestKernel_ = -1;
  /// The last step of each of these threads was cut short by a stop in another.
  std::set<int> threadsWithInterruptedStep_;
};

}  // namespace cudap::debugger
