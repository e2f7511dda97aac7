#include "server/debugger/threads/stop_reporter.hpp"

#include <fmt/core.h>

#include "server/debugger/cuda/exceptions.hpp"
#include "server/debugger/threads/exception_info.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"

namespace cudap::debugger {

namespace {

std::string describeWatchpoint(const mi::Stop& why) {
  if (why.oldValue.empty())
    return fmt::format("The value {} was accessed", formatValue(why.newValue));
  return fmt::format("The value changed from {} to {}", formatValue(why.oldValue),
                     formatValue(why.newValue));
}

}  // namespace

void StopReporter::report(Stop stop, const mi::Stop& why) {
  using Reason = Stop::Reason;
  std::string exceptionEvent;
  if (stop.reason == Reason::Breakpoint && why.breakpoint) {
    const UserBreakpoints::Hit hit = deps_.breakpoints.hitOf(*why.breakpoint);
    stop.breakpoints = hit.ids;
    if (hit.kind == BreakpointKind::Function) stop.reason = Reason::FunctionBreakpoint;
    if (hit.kind == BreakpointKind::Instruction) stop.reason = Reason::InstructionBreakpoint;
    if (hit.kind == BreakpointKind::Exception) {
      exceptionEvent = hit.location;
      stop.reason = Reason::Exception;
      stop.description = hit.location == "throw" ? "C++ exception thrown" : "C++ exception caught";
    }
    if (why.reason.ends_with("watchpoint-trigger")) {
      stop.reason = Reason::DataBreakpoint;
      stop.description = describeWatchpoint(why);
    }
  }
  stopInfo_ = {stop, why, exceptionEvent};
  publish(stop, why.returned);
}

Task<> StopReporter::reportExistingStop(mi::Stop why, std::optional<GpuThread> focus) {
  StopCache& cache = deps_.cache;
  std::optional<Context> top;
  if (focus) top = cache.top(*focus);
  Stop stop;
  try {
    co_await fetchAgain(top);
    stop = {Stop::Reason::Entry, cache.top().thread, "", {}, cache.top().gpu};
    if (!why.signal.empty()) {
      stop.reason = Stop::Reason::Exception;
      co_await describeSignal(cache, deps_.targetControl, stop, why);
      if (stop.gpu != cache.top().gpu) co_await fetchAgain(cache.top(*stop.gpu));
    }
  } catch (const Error&) {
    co_return;  // gdb is gone, which is reported elsewhere.
  }
  report(stop, why);
}

Task<> StopReporter::reportAgain(Context at, bool moved, bool asPause) {
  // nvim-dap resumes if it hears of a second stop with no `continued` between.
  reportResume();
  const int frame = std::exchange(at.frame, 0);
  co_await fetchAgain(at);
  // A stop at an exception keeps its reason. Others lose theirs, because VS Code would select the
  // top frame if the reason were a breakpoint.
  const Stop plain{moved ? Stop::Reason::Step : Stop::Reason::Pause,
                   at.thread,
                   at.gpu && !moved ? "Focus moved" : "",
                   {},
                   at.gpu};
  if (moved) stopInfo_ = {plain, {}, ""};
  Stop stop = stopInfo_.isExceptionIn(at) ? stopInfo_.stop : plain;
  if (asPause) stop.reason = Stop::Reason::Pause;
  publish(stop, "");
  at.stop = deps_.cache.top().stop;
  at.frame = frame;
  deps_.stacks.selectFrame(at);
}

void StopReporter::reportResume() {
  if (reportedThread_ != 0) deps_.sink.continued(reportedThread_);
}

Context StopReporter::contextOf(std::optional<int> frameId) const {
  deps_.state.requireStopped();
  if (frameId) return deps_.stacks.contextOf(*frameId);
  const std::optional<GpuThread> at = picked_ ? picked_ : deps_.gpuThreads.find(reportedThread_);
  return at ? deps_.stacks.firstShownFrame(deps_.cache.top(*at)) : deps_.cache.top(reportedThread_);
}

Task<> StopReporter::fetchAgain(std::optional<Context> top) {
  deps_.state.apply(RunEvent::PlanBegun);
  if (top) deps_.cache.select(*top);
  deps_.prefetcher.fetch();
  co_await deps_.prefetcher.awaitStop();
  co_await deps_.cache.gpu().awaitKernels();
  if (deps_.state->hasEnded()) throw Error::cancelled();
}

void StopReporter::publish(Stop stop, const std::string& returnedValue) {
  deps_.state.apply(RunEvent::StopPublished);
  deps_.stacks.onStop(stop);
  deps_.locations.forget();
  deps_.variables.reset(returnedValue, {0, stop.thread, 0, stop.gpu});
  picked_.reset();
  std::optional<GpuThreads::DeviceException> faulted;
  if (stopInfo_.stop.gpu && stopInfo_.why.isDeviceException())
    faulted = {*stopInfo_.stop.gpu, deviceExceptionName(stopInfo_.why), stopInfo_.stop.wholeWarp};
  if (const int id = deps_.gpuThreads.onStop(stop.gpu, faulted); id != 0) stop.thread = id;
  reportedThread_ = stop.thread;
  deps_.sink.stopped(stop);
  deps_.tasks.spawn(publishDetails());
}

Task<> StopReporter::publishDetails() {
  try {
    co_await deps_.gpuThreads.listGroups();
    co_await deps_.modules.announceNewSources();
  } catch (const Error&) {
    co_return;  // gdb is gone, which is reported elsewhere.
  }
}

}  // namespace cudap::debugger
