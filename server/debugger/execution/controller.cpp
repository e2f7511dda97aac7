#include "server/debugger/execution/controller.hpp"

#include <fmt/core.h>

#include "mi/errors.hpp"
#include "server/debugger/threads/exception_info.hpp"
#include "server/support/signal_names.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {

namespace {

using mi::Command;
using StopReason = Stop::Reason;

std::string slowStepsMessage(const std::string& gdbMessage) {
  return fmt::format(
      "Steps in kernels will be slow, since cuda-gdb cannot disassemble them. Install the "
      "toolkit's cuda-cuobjdump and cuda-nvdisasm packages beside it.\ncuda-gdb said: {}",
      gdbMessage);
}

}  // namespace

ExecutionController::ExecutionController(const Dependencies& dependencies)
    : deps_(dependencies),
      inferiors_(deps_.gdb, deps_.internals, deps_.settings),
      signals_(deps_.gdb, deps_.internals, deps_.cache),
      otherThreadsHits_(deps_.tasks, deps_.gdb, deps_.sink),
      analyzer_(deps_.launch, deps_.cache, deps_.breakpoints, deps_.logpoints, deps_.libraries,
                inferiors_, signals_, notes_, otherThreadsHits_, deps_.server),
      stallMonitor_(deps_.tasks.executor(), deps_.launch.autoResume, deps_.state, deps_.sink) {}

Task<> ExecutionController::start(bool stopAtEntry) {
  beginPlan({});
  if (stopAtEntry) {
    entryBreakpoint_ = deps_.internals.insert(Command("-break-insert", "-t main"));
    const Reply entry = entryBreakpoint_.insertion();
    co_await entry.arrival();
    if (!entry.ok()) deps_.sink.notice("Cannot stop at entry: " + entry.error());
  }
  const Command first(deps_.state->hasProcess ? "-exec-continue" : "-exec-run");
  co_await startPlan(first);
  deps_.state.apply(RunEvent::ProcessStarted);
}

Task<> ExecutionController::resume(ResumeRequest request) {
  co_await deps_.calls.awaitEnd();
  deps_.state.requireStopped();
  if (request.gpu && !std::exchange(disassemblerChecked_, true)) {
    const Context top = deps_.cache.top(*request.gpu);
    deps_.state.apply(RunEvent::PlanBegun);
    const std::optional<std::string> failure =
        co_await checkDisassembler(deps_.gdb, deps_.cache, top);
    if (failure) deps_.sink.notice(slowStepsMessage(*failure));
  }
  if (!request.isStep()) analyzer_.setStartingBreakpoint(std::nullopt);
  deps_.prefetcher.setListsThreads(!request.isStep() || request.gpu ||
                                   deps_.stacks.threadCount() <= Stacks::manyThreads);
  beginPlan(std::move(request));
  deps_.prefetcher.commitPrefetchList();
  co_await plan_->prepare();
  keepStepInThread();
  const bool isStep = plan_->request().isStep();
  co_await startPlan(plan_->command());
  if (isStep) deps_.sources.onStep();
}

void ExecutionController::keepStepInThread() {
  const ResumeRequest& request = plan_->request();
  const std::optional<int> number = analyzer_.startingBreakpoint();
  std::optional<std::string> condition;
  if (deps_.launch.stayInThread && number && !request.gpu && deps_.stacks.threadCount() > 1)
    condition = deps_.breakpoints.hostConditionOf(*number);
  if (!condition) return restoreConditions();
  deps_.cache.leaveGpu();
  otherThreadsHits_.begin(*number, *condition, request.thread);
}

void ExecutionController::restoreConditions() {
  if (!otherThreadsHits_.isActive()) return;
  deps_.cache.leaveGpu();
  otherThreadsHits_.release();
}

void ExecutionController::pause() {
  if (deps_.state.apply(RunEvent::Pause) == RunAction::InterruptCall) deps_.calls.interrupt();
}

void ExecutionController::close(RunEvent why) {
  if (plan_) endPlan();
  deps_.state.apply(why);
}

int ExecutionController::programPid() const {
  return deps_.state->hasProcess && !deps_.state->hasEnded() ? inferiors_.pid() : 0;
}

void ExecutionController::beginPlan(ResumeRequest request) {
  plan_.emplace(deps_.gdb, deps_.internals, deps_.cache, deps_.prefetcher, deps_.sources,
                deps_.indexes, std::move(request));
  signals_.resetRepeatCount();
  deps_.state.apply(RunEvent::PlanBegun);
}

void ExecutionController::endPlan() {
  plan_->end();
  otherThreadsHits_.end();
  deps_.prefetcher.setListsThreads(true);
  stallMonitor_.stop();
  for (const std::string& line : notes_.take()) deps_.sink.notice(line);
}

Task<> ExecutionController::startPlan(Command command) {
  Reply accepted = co_await sendResume(command);
  if (mi::containsMessage(accepted.error(), mi::Message::OutermostFrame)) {
    deps_.prefetcher.cancel();
    co_await plan_->continueAfterStep();
    deps_.state.apply(RunEvent::StopFetched);
    accepted = co_await sendResume(plan_->command());
  }
  if (mi::containsMessage(accepted.error(), mi::Message::RemoteLost))
    deps_.targetControl.debuggerFailed(programLost(accepted.error()).what());
  // If this very command has found that the program is gone, `drivePlan` reports that.
  if (!accepted.ok() && !(deps_.state->hasProcess && inferiors_.allHaveExited())) {
    endPlan();
    deps_.prefetcher.cancel();
    deps_.state.apply(RunEvent::ResumeRefused);
    throw Error(Error::Kind::Debugger, accepted.error());
  }
  deps_.tasks.spawn(drivePlan(/*mayResume=*/true));
}

Task<Reply> ExecutionController::sendResume(Command command, bool withValues) {
  co_await deps_.state.awaitNoHolds();
  // A GPU thread that has faulted cannot step.
  const bool faulted = sinceResume_.stop && sinceResume_.stop->isCudaSignal();
  const bool mayIgnoreGpuHits = deps_.breakpoints.mayIgnoreGpuHits() && !faulted;
  sinceResume_ = {};
  deps_.breakpoints.onResume();
  deps_.internals.onResume();
  inferiors_.beforeResume();
  deps_.state.apply(RunEvent::Resumed);
  Reply accepted = plan_->resume(command, mayIgnoreGpuHits, withValues);
  otherThreadsHits_.onResumed();
  if (deps_.server) deps_.server->headers().locate();
  co_await accepted.arrival();
  if (!accepted.ok()) sinceResume_.lateError = accepted.error();
  co_return accepted;
}

void ExecutionController::trackExternal(RunEvent event) {
  deps_.state.apply(event);
  beginPlan({});
  deps_.prefetcher.fetch();
  deps_.tasks.spawn(drivePlan(/*mayResume=*/event == RunEvent::ExternalResume));
}

Task<> ExecutionController::drivePlan(bool mayResume) {
  try {
    co_await plan_->readOrigin();
    for (;;) {
      if (plan_->isProgramBusy()) stallMonitor_.start(plan_->request());
      const std::optional<StopEvent> event = co_await awaitStop();
      if (!event) co_return;
      const StopDecision decision =
          mayResume ? shouldStop(deps_.launch.autoResume, plan_->request(), *event)
                    : StopDecision();
      const std::optional<Command> command = co_await actOn(*event, decision);
      if (!command) co_return;
      // A `continue` after a private stop most often leads to another private stop.
      co_await sendResume(*command, /*withValues=*/command->text() != "-exec-continue");
    }
  } catch (const std::runtime_error& error) {
    if (!deps_.gdb.closed()) deps_.targetControl.debuggerFailed(error.what());
  }
}

Task<std::optional<StopEvent>> ExecutionController::awaitStop() {
  bool alive = co_await deps_.prefetcher.awaitStop();
  deps_.state.apply(RunEvent::StopFetched);
  if (sinceResume_.stop && sinceResume_.stop->reason.starts_with("exited")) {
    if (const std::optional<mi::Stop> exit = inferiors_.onExit(*sinceResume_.stop)) {
      reportExit(*exit);
      co_return std::nullopt;
    }
    sinceResume_ = {mi::Stop(), /*internal=*/true, ""};
    alive = co_await switchToRemainingInferior();
  }
  if (!alive) {
    // With no server, gdb cannot resume a program that is exiting.
    if (mi::containsMessage(sinceResume_.lateError, mi::Message::NoSuchProcess))
      hasNoResumedThreads_ = true;
    throw programLost(sinceResume_.lateError);
  }
  co_return co_await analyzer_.analyze(*plan_, sinceResume_);
}

Task<bool> ExecutionController::switchToRemainingInferior() {
  const std::vector<int> threads = co_await listLiveThreads(deps_.gdb);
  if (threads.empty()) co_return false;
  const Reply selected = deps_.gdb.send(Command("-thread-select").argument(threads.front()));
  deps_.prefetcher.fetch();
  const bool alive = co_await deps_.prefetcher.awaitStop();
  sinceResume_.lateError = selected.error();
  co_return alive;
}

Task<std::optional<Command>> ExecutionController::actOn(StopEvent event, StopDecision decision) {
  notes_.add(decision.note);
  signals_.apply(event, decision.signal);
  if (decision.action == StopDecision::Action::Report) {
    co_await reportGdbStop(event);
    co_return std::nullopt;
  }
  co_await deps_.state.awaitNoHolds();
  // The user's breakpoints may have changed. Of two at one address gdb names the older, and that
  // must be the user's.
  if (event.stop.signal == "SIGSTOP") plan_->removeStepResumeBreakpoints();
  if (deps_.state->pauseRequested) {
    co_await reportPause(event);
    co_return std::nullopt;
  }
  if (deps_.server && deps_.server->forks().atForkCall()) {
    co_await deps_.server->forks().disableBreakpoints();
    co_return Command("-exec-continue");
  }
  if (decision.action == StopDecision::Action::Resume) {
    if (inferiors_.explains(event.stop)) co_return inferiors_.resumeToExit(event.thread);
    co_return plan_->command();
  }
  std::optional<Command> command = co_await plan_->nextCommand(event);
  if (!command) co_await reportEndOfStep();
  // A step that has nowhere left to go must not keep the other threads from stopping.
  if (command && !plan_->request().isStep()) restoreConditions();
  co_return command;
}

Task<> ExecutionController::reportGdbStop(StopEvent event) {
  const mi::Stop& why = event.stop;
  Stop stop{StopReason::Exception, event.thread, "", {}, event.gpu};
  // Only `break_on_launch` stops with no number, and 12.1 also leaves out the reason.
  const bool atLaunch = why.reason == "breakpoint-hit" || (why.reason.empty() && why.onDevice);
  if (plan_->completedJump(event)) {
    stop.reason = StopReason::Jump;
  } else if (why.breakpoint) {
    stop.reason = entryBreakpoint_.caused(why) ? StopReason::Entry : StopReason::Breakpoint;
    analyzer_.setStartingBreakpoint(why.breakpoint);
  } else if (atLaunch) {
    stop.reason = plan_->followsLaunch() ? StopReason::Step : StopReason::Entry;
    stop.description = "Kernel launch";
  } else if (why.endsStep() || why.reason == "location-reached") {
    stop.reason = StopReason::Step;
  } else if (!why.signal.empty()) {
    co_await describeSignal(deps_.cache, deps_.targetControl, stop, why);
  } else if (sinceResume_.lateError.empty()) {
    stop.description = "The debugger stopped the program. " + why.reason;
  } else {
    stop.description = sinceResume_.lateError;
  }
  endPlan();
  if (stop.reason == StopReason::Exception) deps_.sink.notice(stop.description);
  co_await report(std::move(stop), why);
}

Task<> ExecutionController::reportPause(StopEvent event) {
  // cuda-gdb leaves the focus on the host, which as a rule only waits for the kernel.
  if (!deps_.cache.gpu().focus()) co_await deps_.prefetcher.switchToGpu();
  const Stop stop{StopReason::Pause, event.thread, "", {}, deps_.cache.top().gpu};
  const mi::Stop none;
  co_await report(stop, none);
}

Task<> ExecutionController::reportEndOfStep() {
  const ResumeRequest& request = plan_->request();
  Stop stop{StopReason::Step, request.thread, "", {}};
  if (request.gpu) stop.gpu = deps_.cache.top().gpu;
  mi::Stop why;
  why.returned = plan_->returnedValue();
  co_await report(stop, why);
}

Task<> ExecutionController::report(Stop stop, mi::Stop why) {
  const std::optional<std::string> notice = plan_->notice();
  endPlan();
  if (stop.gpu != deps_.cache.top().gpu) {
    const Context top = stop.gpu ? deps_.cache.top(*stop.gpu) : deps_.cache.top(stop.thread);
    co_await deps_.prefetcher.switchTo(top);
  }
  if (deps_.state->hasEnded()) co_return;
  if (notice) deps_.sink.notice(*notice);
  deps_.reporter.report(std::move(stop), why);
}

void ExecutionController::reportExit(mi::Stop exit) {
  close(RunEvent::Exited);
  if (!exit.signal.empty()) {
    deps_.sink.notice(
        fmt::format("The program was ended by {} ({}).", exit.signal, exit.signalMeaning));
    exit.exitCode = 128 + signalNumber(exit.signal);  // A shell reports it so.
  }
  deps_.breakpoints.reportUnresolved();
  deps_.targetControl.programEnded(exit.exitCode);
}

void ExecutionController::onAsyncRecord(const mi::Record& record) {
  deps_.calls.onAsyncRecord(record);
  if (inferiors_.onAsyncRecord(record)) {
    deps_.targetControl.programStarted(inferiors_.pid());
  } else if (record.text == "library-loaded" && contains(record.results["id"].text, "libcuda.so")) {
    deps_.state.apply(RunEvent::CudaDriverLoaded);
  } else if (record.kind == mi::Record::Kind::Result && record.text == "running" &&
             deps_.state->isStopped()) {
    sinceResume_ = {};
    trackExternal(RunEvent::ExternalResume);
    deps_.reporter.reportResume();
  } else if (record.text == "error") {
    sinceResume_.lateError = record.results["msg"].text;
  } else if (record.text == "stopped") {
    sinceResume_.stop = mi::stopOf(record.results);
    const RunEvent event = sinceResume_.stop->signal == "SIGSTOP" ? RunEvent::SigstopReported
                                                                  : RunEvent::OtherStopReported;
    sinceResume_.internal = deps_.state.apply(event) == RunAction::MarkStopInternal;
  }

  // A function that an expression calls can hit a breakpoint or exit, and the server can die at any
  // time. After a signal, gdb unwinds the call by itself and nothing has changed.
  const bool moved = record.text == "stopped" && sinceResume_.stop->reason != "signal-received" &&
                     !deps_.calls.explainsStop();
  if (deps_.state->isStopped() && (moved || inferiors_.allHaveExited())) {
    if (!moved) sinceResume_.stop.reset();
    trackExternal(RunEvent::ExternalStop);
  }
}

void ExecutionController::onStreamRecord(const mi::Record& record) {
  if (record.kind == mi::Record::Kind::Result) deps_.calls.onResult(record);
  if (record.kind == mi::Record::Kind::Result && record.text == "running")
    hasNoResumedThreads_ = false;
  if (mi::containsMessage(record.text, mi::Message::NoThreadsLeft)) hasNoResumedThreads_ = true;
}

}  // namespace cudap::debugger
