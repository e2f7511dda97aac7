#include "server/debugger/execution/stop_analyzer.hpp"

#include <algorithm>

namespace cudap::debugger {

Task<StopEvent> StopAnalyzer::analyze(ThreadPlan& plan, GdbRecords records) {
  if (server_) co_await server_->headers().cache();
  co_await libraries_.update();

  StopEvent event;
  event.stop = records.stop.value_or(mi::Stop());
  event.internal = records.internal;
  event.thread = cache_.top().thread;
  event.gpu = cache_.gpu().stoppedIn();
  const Context top = event.gpu ? cache_.top(*event.gpu) : cache_.top(event.thread);
  event.stack = co_await plan.stackOf(top);

  // gdb leaves out the reason when it finishes a function that has no debug information.
  const ResumeRequest& request = plan.request();
  if (records.stop && !event.internal && event.stop.reason.empty() && records.lateError.empty() &&
      request.kind == ResumeKind::StepOut && event.gpu.has_value() == request.gpu.has_value())
    event.stop.reason = "function-finished";

  const bool stale = isStaleStepEnd(plan, event);
  if (!records.stop && !event.internal && records.lateError.empty()) {
    event.internal = co_await logpoints_.finishFailedHit();
    if (event.internal) co_await breakpoints_.recoverDroppedHit(event);
  }
  if (!records.stop && !event.internal) event.internal = co_await plan.continueIfThreadExited();
  const bool explained = co_await findInternalCause(plan, event);
  event.internal = event.internal || stale || explained;
  co_await reviewOtherThreadsHit(plan, event);

  if (!event.internal && !event.stop.signal.empty() && !event.stop.onDevice &&
      !event.stop.isCudaSignal() && launch_.autoResume.enabled) {
    const std::uint64_t address =
        event.stack.frames.empty() ? 0 : event.stack.frames.front().address;
    event.signal = co_await signals_.examine(inferiors_.pid(), address);
  }
  co_return event;
}

bool StopAnalyzer::isStaleStepEnd(const ThreadPlan& plan, const StopEvent& event) {
  const bool stale =
      threadsWithInterruptedStep_.erase(event.thread) > 0 && plan.endedWithoutMoving(event);
  const ResumeRequest& request = plan.request();
  if (request.isStep() && !request.gpu && event.thread != request.thread)
    threadsWithInterruptedStep_.insert(request.thread);
  return stale;
}

Task<bool> StopAnalyzer::findInternalCause(ThreadPlan& plan, StopEvent& event) {
  bool forking = false;
  if (server_) forking = co_await server_->forks().examine(event);
  co_await breakpoints_.checkHits(event);
  const bool handlersChange = signals_.watchHandlers(event);
  const bool ignored = breakpoints_.shouldIgnoreStop(event) && !correctToKernelLaunch(plan, event);
  if (event.gpu) newestKernel_ = std::max(newestKernel_, event.gpu->kernel);
  co_return forking || handlersChange || ignored || inferiors_.explains(event.stop) ||
      plan.explains(event) || libraries_.explains(event.stop);
}

bool StopAnalyzer::correctToKernelLaunch(const ThreadPlan& plan, StopEvent& event) const {
  const bool wanted = breakpoints_.stopsAtLaunch() || plan.followsLaunch();
  if (!wanted || !event.gpu || event.gpu->kernel <= newestKernel_) return false;
  event.stop.breakpoint.reset();
  return true;
}

Task<> StopAnalyzer::reviewOtherThreadsHit(ThreadPlan& plan, StopEvent& event) {
  const std::optional<GpuThread> stepped = plan.request().gpu;
  const std::optional<int> hit = event.stop.breakpoint;
  if (event.internal || !hit || !plan.request().isStep()) co_return;
  const bool mayPass = launch_.stayInThread && hit == startingBreakpoint_;
  if (mayPass && !stepped && !event.gpu && event.thread != plan.request().thread) {
    event.internal = true;
    otherThreadsHits_.countPrivateStop();
  }
  if (!event.gpu || event.gpu == stepped || !plan.gpuThreadLives()) co_return;
  // Of the threads that reach a breakpoint together, cuda-gdb names the first.
  const StackState own = co_await plan.stackOf(cache_.top());
  if (!breakpoints_.hitOf(*hit).conditional && !own.frames.empty() && !event.stack.frames.empty() &&
      own.frames.front().address == event.stack.frames.front().address) {
    event.gpu = stepped;
  } else if (mayPass) {
    event.internal = true;
    notes_.add("Passed over another GPU thread's hit of the breakpoint, to finish the step");
  }
}

}  // namespace cudap::debugger
