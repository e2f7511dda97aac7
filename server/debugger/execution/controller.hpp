#pragma once

#include <optional>
#include <string>

#include "server/config/launch.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/execution/inferior_calls.hpp"
#include "server/debugger/execution/stall_monitor.hpp"
#include "server/debugger/execution/stop_analyzer.hpp"
#include "server/debugger/gdb/prefetcher.hpp"
#include "server/debugger/target_control.hpp"
#include "server/debugger/threads/stop_reporter.hpp"

namespace cudap::debugger {

/// Resumes the program, and drives a thread plan until there is a stop to report.
///
/// The program may stop and resume many times on the way, but the user sees one run and one stop.
/// At each stop, `drivePlan` has the StopAnalyzer gather the facts, the stop policy decide on them,
/// and the ThreadPlan choose the next command.
class ExecutionController {
 public:
  struct Dependencies {
    TaskGroup& tasks;
    const config::Launch& launch;
    EventSink& sink;
    TargetControl& targetControl;
    GdbClient& gdb;
    InternalBreakpoints& internals;
    const Settings& settings;
    StopCache& cache;
    Prefetcher& prefetcher;
    ExecutionState& state;
    InferiorCalls& calls;
    StopReporter& reporter;
    UserBreakpoints& breakpoints;
    Logpoints& logpoints;
    Libraries& libraries;
    Sources& sources;
    CodeIndexes& indexes;
    const Stacks& stacks;
    std::optional<GdbserverWorkarounds>& server;
  };
  explicit ExecutionController(const Dependencies& dependencies);

  /// These two return once gdb has accepted the command. No stop is reported before the caller next
  /// suspends. `start` runs the program, or continues the process that gdb has attached to.
  Task<> start(bool stopAtEntry);
  Task<> resume(ResumeRequest request);
  void pause();
  /// Takes off the condition that keeps steps in their thread, before the user may see it.
  void restoreConditions();
  /// Ends run control. `why` is one of the events that end the state machine.
  void close(RunEvent why);

  /// Returns 0 unless the program has started and is still there.
  [[nodiscard]] int programPid() const;
  /// Whether the last resume ended with no thread left that ran, but with no exit either.
  [[nodiscard]] bool hasNoResumedThreads() const { return hasNoResumedThreads_; }

  void onAsyncRecord(const mi::Record& record);
  void onStreamRecord(const mi::Record& record);

 private:
  void beginPlan(ResumeRequest request);
  void endPlan();
  void keepStepInThread();
  /// Sends the plan's first command and starts `drivePlan`. Throws if gdb refuses the command.
  Task<> startPlan(mi::Command command);
  /// Waits until nothing holds the program, resumes it, and waits for gdb to accept that.
  Task<Reply> sendResume(mi::Command command, bool withValues = true);
  /// Follows a resume or a stop that cudap did not send the command for.
  void trackExternal(RunEvent event);
  /// With `mayResume` false, the program has stopped with no resume, and the stop is reported.
  Task<> drivePlan(bool mayResume);
  /// Returns nothing if the program has ended.
  Task<std::optional<StopEvent>> awaitStop();
  /// After one of several processes has exited, this fetches the stop of another.
  Task<bool> switchToRemainingInferior();
  /// Returns the next command, or nothing once the stop has been reported.
  Task<std::optional<mi::Command>> actOn(StopEvent event, StopDecision decision);

  Task<> reportGdbStop(StopEvent event);
  Task<> reportPause(StopEvent event);
  Task<> reportEndOfStep();
  Task<> report(Stop stop, mi::Stop why);
  void reportExit(mi::Stop exit);

  Dependencies deps_;
  Inferiors inferiors_;
  Signals signals_;
  ResumeNotes notes_;
  OtherThreadsHits otherThreadsHits_;
  StopAnalyzer analyzer_;
  StallMonitor stallMonitor_;
  std::optional<ThreadPlan> plan_;
  StopAnalyzer::GdbRecords sinceResume_;
  InternalBreakpoint entryBreakpoint_;
  bool disassemblerChecked_ = false;
  bool hasNoResumedThreads_ = false;
};

}  // namespace cudap::debugger
