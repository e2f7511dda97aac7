#pragma once

#include <optional>
#include <string>

#include "server/debugger/breakpoints/user_breakpoints.hpp"
#include "server/debugger/cuda/threads.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/execution/execution_state.hpp"
#include "server/debugger/gdb/prefetcher.hpp"
#include "server/debugger/modules/code_locations.hpp"
#include "server/debugger/modules/module_service.hpp"
#include "server/debugger/threads/stacks.hpp"
#include "server/debugger/variables/variable_store.hpp"

namespace cudap::debugger {

/// Why the program has stopped. This stays the same while the user looks at other threads.
struct StopInfo {
  Stop stop;
  mi::Stop why;
  /// This is "throw" or "catch" at a catchpoint for C++ exceptions.
  std::string exceptionEvent;

  [[nodiscard]] bool isExceptionIn(const Context& context) const {
    return stop.reason == Stop::Reason::Exception &&
           context.sameThread({0, stop.thread, 0, stop.gpu});
  }
};

/// Tells the editor of each stop, ends the handles of the last one, and knows which thread the
/// editor shows.
class StopReporter {
 public:
  struct Dependencies {
    TaskGroup& tasks;
    EventSink& sink;
    TargetControl& targetControl;
    StopCache& cache;
    Prefetcher& prefetcher;
    ExecutionState& state;
    const UserBreakpoints& breakpoints;
    Stacks& stacks;
    GpuThreads& gpuThreads;
    VariableStore& variables;
    CodeLocations& locations;
    ModuleService& modules;
  };
  explicit StopReporter(const Dependencies& dependencies) : deps_(dependencies) {}

  /// `stop.thread` is a host thread even for a stop on the GPU. `why` is gdb's record, if the stop
  /// is reported as gdb gave it.
  void report(Stop stop, const mi::Stop& why);
  /// Fetches and reports the stop of a program that is already stopped, as after an attach or in a
  /// core dump.
  Task<> reportExistingStop(mi::Stop why, std::optional<GpuThread> focus);
  /// Reports the same stop in another thread or frame, or a new stop if the program was `moved`.
  /// With `asPause`, an exception keeps only its description.
  Task<> reportAgain(Context at, bool moved, bool asPause = false);
  /// Tells the editor that the stop is over, although it has not asked for a resume.
  void reportResume();

  [[nodiscard]] const StopInfo& stopInfo() const { return stopInfo_; }
  /// This is the thread of the last `stopped` event. It is not always the one that gdb stopped in,
  /// since a step can end by a stray stop in another.
  [[nodiscard]] int reportedThread() const { return reportedThread_; }
  /// Returns the context of that frame or, with none, of the thread that the editor shows. Throws
  /// unless the program is stopped.
  [[nodiscard]] Context contextOf(std::optional<int> frameId) const;
  /// Notes that the user has picked that GPU thread from the list, or a host thread.
  void pick(const std::optional<GpuThread>& thread) { picked_ = thread; }

 private:
  /// Begins a new stop in the cache without resuming the program, in that thread or gdb's own.
  Task<> fetchAgain(std::optional<Context> top);
  void publish(Stop stop, const std::string& returnedValue);
  /// Sends the events that the `stopped` event does not wait for.
  Task<> publishDetails();

  Dependencies deps_;
  StopInfo stopInfo_;
  int reportedThread_ = 0;
  std::optional<GpuThread> picked_;
};

}  // namespace cudap::debugger
