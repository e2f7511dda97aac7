#include "server/debugger/execution/execution_service.hpp"

#include "server/debugger/execution/controller.hpp"

namespace cudap::debugger {

Task<> ExecutionService::resume(ResumeKind kind, Granularity granularity, int thread,
                                std::optional<int> target) {
  state_.requireStopped();
  const Context top = kind == ResumeKind::Continue ? Context() : stacks_.topOf(thread);
  return resumeFrom(top, kind, granularity, target);
}

Task<> ExecutionService::resumeFrom(const Context& top, ResumeKind kind, Granularity granularity,
                                    std::optional<int> target) {
  if (launch_.mode == config::Mode::CoreDump)
    throw Error(Error::Kind::Debugger, "A core dump can be looked at, but cannot run.");
  ResumeRequest request{kind, granularity, top.thread, {}};
  if (kind != ResumeKind::Continue) request.gpu = top.gpu;
  // Whoever picks a call to step into means that very function.
  request.userCodeOnly = launch_.userCode.only && granularity == Granularity::Line && !target;
  if (target) request.runToAddress = locations_.addressOf(*target);
  if (kind == ResumeKind::Jump &&
      (!request.runToAddress || top.gpu || top.thread != reporter_.reportedThread())) {
    throw Error(Error::Kind::BadRequest,
                "Only the thread that stopped can jump, to one of its goto targets.");
  }
  if (kind == ResumeKind::StepInto && request.runToAddress) request.kind = ResumeKind::StepOver;
  return controller_.resume(std::move(request));
}

void ExecutionService::pause() { controller_.pause(); }

void ExecutionService::restoreConditions() { controller_.restoreConditions(); }

bool ExecutionService::isRunning() const { return state_->isRunning(); }

Task<std::vector<CodeLocation>> ExecutionService::gotoTargets(const Source& source, int line) {
  return locations_.jumps(reporter_.contextOf({}), sources_.withPath(source), line);
}

Task<std::vector<CodeLocation>> ExecutionService::stepInTargets(int frameId) {
  return locations_.calls(reporter_.contextOf(frameId));
}

}  // namespace cudap::debugger
