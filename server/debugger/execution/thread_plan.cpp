#include "server/debugger/execution/thread_plan.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/cli_output/disassembly.hpp"
#include "mi/cli_output/stack.hpp"
#include "server/debugger/execution/returned_value.hpp"
#include "server/debugger/threads/frame_names.hpp"

namespace cudap::debugger {

using mi::Command;
using Depth = StepResumeBreakpoints::Depth;
using SiteKind = StepResumeBreakpoints::Site::Kind;

ThreadPlan::ThreadPlan(GdbClient& gdb, InternalBreakpoints& internals, StopCache& cache,
                       Prefetcher& prefetcher, Sources& sources, CodeIndexes& indexes,
                       ResumeRequest request)
    : gdb_(gdb),
      internals_(internals),
      cache_(cache),
      prefetcher_(prefetcher),
      sources_(sources),
      request_(std::move(request)),
      resumeBreakpoints_(gdb, internals),
      library_(gdb, internals, cache, indexes),
      warp_(gdb, internals, cache),
      wantsUserCodeOnly_(std::exchange(request_.userCodeOnly, false)) {
  if (request_.isStep()) origin_ = queryStack(steppedThread());
  if (request_.runToAddress) runTo(*request_.runToAddress);
  watchForLaunch();
}

Task<> ThreadPlan::prepare() {
  if (!wantsUserCodeOnly_ || request_.kind != ResumeKind::StepInto || request_.gpu) co_return;
  co_await readOrigin();
  if (searchesUserCode()) co_await library_.beginLine(request_);
}

bool ThreadPlan::searchesUserCode() const {
  return request_.userCodeOnly && request_.kind == ResumeKind::StepInto;
}

void ThreadPlan::watchForLaunch() {
  if (cache_.features().cuda && !request_.gpu && request_.kind == ResumeKind::StepInto &&
      request_.granularity == Granularity::Line)
    stepIntoKernel_.emplace(gdb_, internals_, cache_, request_.thread);
}

void ThreadPlan::runTo(std::uint64_t address) {
  runToBreakpoint_ = internals_.insert(breakInThread(request_.thread, address));
}

Context ThreadPlan::steppedThread() const {
  return request_.gpu ? cache_.top(*request_.gpu) : cache_.top(request_.thread);
}

Reply ThreadPlan::resume(Command command, bool mayIgnoreGpuHits, bool withValues) {
  if (request_.gpu && lastAction_ == StepAction::StepOut)
    return prefetcher_.resume(command, {std::nullopt, request_.gpu, withValues});
  warp_.disarm();
  if (request_.gpu) {
    warp_.arm(request_.kind == ResumeKind::StepOver && request_.granularity == Granularity::Line);
    return prefetcher_.resume(command, {request_.gpu, request_.gpu, withValues});
  }
  // To continue, gdb must first step the thread off the breakpoint that it stopped at.
  std::optional<GpuThread> from = cache_.top().gpu;
  if (std::exchange(steppingOff_, false) || command.text() != "-exec-continue") from.reset();
  // After each hit that it passes over, cuda-gdb goes back to the GPU thread that it was resumed
  // from, and aborts if that one is at the breakpoint too. So that step is a command of its own,
  // and the rest runs with the focus on the host.
  if (from && mayIgnoreGpuHits) {
    steppingOff_ = true;
    warp_.arm(/*skipCalls=*/false);
    command = Command("-exec-step-instruction");
  }
  return prefetcher_.resume(command, {from, std::nullopt, withValues && !steppingOff_});
}

Command ThreadPlan::command() const {
  if (request_.kind == ResumeKind::Jump && !begun_) {
    return Command("-exec-jump", fmt::format("*{:#x}", *request_.runToAddress))
        .inFrame(request_.thread, 0);
  }
  if (!request_.isStep() || leftKernel_) return Command("-exec-continue");
  const bool byLine = request_.granularity == Granularity::Line;
  // On the GPU, the WarpStepper makes `step` go over calls.
  const bool over = request_.kind == ResumeKind::StepOver && !(request_.gpu && byLine);
  std::string operation = over ? "-exec-next" : "-exec-step";
  if (!byLine) operation += "-instruction";
  const Command step(request_.kind == ResumeKind::StepOut ? "-exec-finish" : operation);
  return request_.gpu ? step : step.inFrame(request_.thread, 0);
}

Task<bool> ThreadPlan::continueIfThreadExited() {
  if (!request_.isStep() || request_.gpu) co_return false;
  const std::vector<int> threads = co_await listLiveThreads(gdb_);
  if (threads.empty() || std::ranges::count(threads, request_.thread) > 0) co_return false;
  gdb_.send(Command("-thread-select").argument(threads.front()));
  co_await continueAfterStep();
  co_return true;
}

Task<> ThreadPlan::readOrigin() {
  begun_ = true;
  if (origin_.empty()) co_return;
  request_.origin = co_await stackFrom(std::exchange(origin_, {}));
  const std::vector<mi::Frame>& frames = request_.origin.frames;
  shownSourcesOnly_ = request_.origin.hasSource() && canShow(frames.front());
  // Whoever has stopped in a library can step there, and a step out then leads back.
  const auto users =
      std::ranges::find_if(frames, [this](const mi::Frame& frame) { return isUsers(frame); });
  request_.userCodeOnly = wantsUserCodeOnly_ && users != frames.end() &&
                          (users == frames.begin() || request_.kind == ResumeKind::StepOut);
  clearUnavailableSources(request_.origin);
}

Task<StackState> ThreadPlan::stackOf(const Context& top) { return stackFrom(queryStack(top)); }

bool ThreadPlan::explains(const StopEvent& event) const {
  return resumeBreakpoints_.find(event.stop.breakpoint) ||
         (request_.isStep() && reachedRunToAddress(event)) ||
         ((request_.gpu || steppingOff_ || lastAction_ == StepAction::StepOutOfInline) &&
          event.stop.endsStep()) ||
         library_.explains(request_, event) || endedOffGpu(event) || warp_.explains(event.stop) ||
         (stepIntoKernel_ && stepIntoKernel_->explains(event.stop));
}

bool ThreadPlan::endedOffGpu(const StopEvent& event) const {
  return (request_.gpu || steppingOff_) && !event.gpu &&
         (event.stop.endsStep() || event.stop.signal == "0" || event.stop.reason.empty());
}

Task<> ThreadPlan::continueAfterStep() {
  std::optional<std::uint64_t> returnAddress;
  if (std::exchange(request_.gpu, std::nullopt)) {
    leftKernel_ = true;
    warp_.disarm();
    request_.thread = cache_.top().thread;
    const StackState host = co_await stackOf(steppedThread());
    // The host may still be in the launch.
    for (std::size_t level = levelOfLaunch(host.frames);
         level < host.frames.size() && !returnAddress; ++level) {
      if (level > 0 && canShow(host.frames[level])) returnAddress = host.frames[level].address;
    }
  }
  if (returnAddress) runTo(*returnAddress);
  if (!returnAddress) request_.kind = ResumeKind::Continue;
  request_.userCodeOnly = false;
  library_.end();
}

bool ThreadPlan::gpuThreadLives() const {
  return request_.gpu && cache_.gpu().focus() && cache_.gpu().focus()->at == request_.gpu;
}

std::optional<std::string> ThreadPlan::notice() const {
  if (leftKernel_) return "The step left the kernel, so the program ran on.";
  if (stepIntoKernel_ && stepIntoKernel_->failed())
    return R"(The launch started no kernel. If it failed, "onAPIError": "stop" shows why.)";
  if (request_.gpu && !gpuThreadLives() && cache_.gpu().focus())
    return fmt::format("The focus moved on from {}, which has ended.", coordsText(*request_.gpu));
  return std::nullopt;
}

Task<std::optional<Command>> ThreadPlan::nextGpuCommand(StopEvent event) {
  if (!gpuThreadLives()) {
    if (event.gpu) co_return std::nullopt;
    co_await continueAfterStep();
    co_return command();
  }
  reachedSingleStepLimit_ = reachedSingleStepLimit_ || warp_.explains(event.stop);
  const bool endedByGdb = event.stop.endsStep() && event.gpu == request_.gpu;
  Reply line;
  if (!endedByGdb && request_.kind == ResumeKind::StepInto) {
    line = cache_.ask(steppedThread(), queries::lineInfo());
    co_await line.arrival();
  }
  const StackState here = co_await stackOf(steppedThread());
  // Back from a library, gdb ends its step on the line that the user's began on.
  const bool isBack = gpuStopsInLibrary_ > 0 && here.frames.size() == request_.origin.frames.size();
  GpuStepAction next =
      nextGpuStepAction(request_, here, mi::lineSpanOf(line.console()), endedByGdb && !isBack);
  if (here.inLibrary && (endedByGdb || next.action == StepAction::Done)) {
    constexpr int maxSteps = 200;
    next = {gpuStepActionInLibrary(request_, here, ++gpuStopsInLibrary_ <= maxSteps)};
  }
  warp_.disarm();
  lastAction_ = next.action;
  if (lastAction_ == StepAction::Done) co_return std::nullopt;
  if (lastAction_ == StepAction::Repeat) co_return command();
  if (lastAction_ == StepAction::StepInLibrary) co_return Command("-exec-step");
  // A long call runs at full speed, and may be waiting for another warp, so all of them run.
  if (lastAction_ == StepAction::StepOut) {
    const bool set = co_await warp_.stopAt(*request_.gpu, next.returnAddress);
    if (set) co_return Command("-exec-continue");
    lastAction_ = StepAction::StepOutOfInline;
  }
  co_return Command("-exec-finish");
}

bool ThreadPlan::reachedRunToAddress(const StopEvent& event) const {
  return runToBreakpoint_.caused(event.stop);
}

bool ThreadPlan::completedJump(const StopEvent& event) const {
  // This compares addresses, since gdb names a user's breakpoint at the target first.
  return request_.kind == ResumeKind::Jump && event.thread == request_.thread &&
         event.stop.breakpoint && !event.stack.frames.empty() &&
         event.stack.frames.front().address == request_.runToAddress;
}

void ThreadPlan::end() {
  removeStepResumeBreakpoints();
  internals_.remove(runToBreakpoint_);
  library_.end();
  warp_.disarm();
  if (stepIntoKernel_) stepIntoKernel_->end();
}

bool ThreadPlan::endedWithoutMoving(const StopEvent& event) const {
  const StackState& origin = request_.origin;
  return event.stop.endsStep() && !origin.frames.empty() && !event.stack.frames.empty() &&
         event.stack.cfa == origin.cfa &&
         event.stack.frames.front().address == origin.frames.front().address;
}

Task<std::optional<Command>> ThreadPlan::nextCommand(StopEvent event) {
  // Later values are those of the library's functions and the inlined ones on the way.
  const bool isOwnFinish =
      request_.kind == ResumeKind::StepOut && lastAction_ == StepAction::Repeat;
  if (isOwnFinish && event.gpu == request_.gpu) returnedValue_ = event.stop.returned;
  if (request_.gpu) co_return co_await nextGpuCommand(event);
  if (leftKernel_) co_return reachedRunToAddress(event) ? std::nullopt : std::optional(command());
  if (reachedRunToAddress(event) && event.stack.cfa == request_.origin.cfa) {
    end();
    request_.kind = ResumeKind::StepInto;
    request_.origin = event.stack;
    watchForLaunch();
    co_return command();
  }
  if (stepIntoKernel_ && !request_.origin.frames.empty()) {
    const std::optional<Command> toKernel =
        co_await stepIntoKernel_->nextCommand(event, request_.origin.frames.front().function);
    if (toKernel) co_return toKernel;
  }
  const std::optional<StepResumeBreakpoints::Site> site =
      resumeBreakpoints_.find(event.stop.breakpoint);
  if (site && site->kind == SiteKind::UnwinderHook) {
    co_await followUnwinder(site->target);
    co_return Command("-exec-continue");
  }

  const std::vector<Reply> replies = queryStack(steppedThread());
  const Reply line = cache_.ask(cache_.top(request_.thread), queries::lineInfo());
  const StackState here = co_await stackFrom(replies);
  co_await line.arrival();
  if (here.frames.empty()) {  // The thread has ended.
    co_await continueAfterStep();
    co_return command();
  }
  const std::vector<mi::Frame>& origin = request_.origin.frames;
  const bool hasJustReturned = origin.size() > 1 && origin[1].address != origin[0].address &&
                               origin[1].address == here.frames.front().address &&
                               here.cfa > request_.origin.cfa;
  if (request_.kind == ResumeKind::StepOut && hasJustReturned && returnedValue_.empty() &&
      !event.stop.endsStep())
    returnedValue_ = co_await readReturnedValue(cache_, steppedThread(), origin[0].address);
  // A signal handler has its address taken, as a callback does, but the line has not called it.
  if (isInNewHandler(request_, here)) library_.dropEntry(event.stop);
  if (library_.reachedEntry(event.stop) && here.hasSource()) co_return std::nullopt;
  const std::optional<Command> onwards = co_await leaveLibrary(event.stop, here);
  if (onwards) co_return onwards;
  std::optional<mi::LineSpan> span = mi::lineSpanOf(line.console());
  if (span && event.stop.endsStep()) span->startsFunction = false;
  co_return co_await nextHostCommand(event, here, span);
}

Task<std::optional<Command>> ThreadPlan::leaveLibrary(mi::Stop stop, StackState here) {
  const bool hasReturned = stop.endsStep() && !here.hasSource() && here.cfa > request_.origin.cfa;
  if (!request_.userCodeOnly || (!here.inLibrary && !hasReturned) || isInNewHandler(request_, here))
    co_return std::nullopt;
  const std::optional<Command> onwards = co_await library_.nextCommand(request_, stop, here);
  if (onwards) {
    resumeBreakpoints_.clear();
    lastAction_ = StepAction::StepOutOfInline;
    co_return onwards;
  }
  const std::vector<mi::Frame>& origin = request_.origin.frames;
  const bool hasUsersCaller = std::any_of(
      origin.begin() + 1, origin.end(), [](const mi::Frame& frame) { return !frame.file.empty(); });
  if (request_.kind != ResumeKind::StepOut || hasUsersCaller || here.cfa <= request_.origin.cfa)
    co_return std::nullopt;
  co_await continueAfterStep();
  co_return command();
}

Task<std::optional<Command>> ThreadPlan::nextHostCommand(StopEvent event, StackState here,
                                                         std::optional<mi::LineSpan> span) {
  const std::optional<StepResumeBreakpoints::Site> site =
      resumeBreakpoints_.find(event.stop.breakpoint);
  const bool atLongjmpTarget =
      site && site->kind == SiteKind::LongjmpTarget &&
      (lastAction_ == StepAction::SkipPrologue || here.cfa >= request_.origin.cfa);
  lastAction_ = atLongjmpTarget ? StepAction::Done : nextStepAction(request_, here, span);
  bool inNextCall = false;
  if (!atLongjmpTarget && lastAction_ != StepAction::StepOut)
    inNextCall = co_await isInNextCall(here);
  if (inNextCall) lastAction_ = StepAction::StepOut;

  if (lastAction_ == StepAction::StepOut) {
    // An arm64 call pushes nothing, so a leaf function may share its caller's stack pointer. A
    // function that has made a call has a frame of its own, so its caller is strictly shallower.
    Depth depth = inNextCall || (site && site->followsCall) ? Depth::Shallower : Depth::NoDeeper;
    // On a signal stack or a coroutine's, a higher address is not shallower.
    if (here.cfa > request_.origin.cfa) depth = Depth::Any;
    resumeBreakpoints_.setStopDepth(request_.thread, depth);
    const bool inserted = co_await resumeBreakpoints_.insertAll(request_);
    co_return inserted ? std::optional(Command("-exec-continue")) : std::nullopt;
  }
  resumeBreakpoints_.clear();
  if (lastAction_ == StepAction::SkipPrologue) {
    resumeBreakpoints_.setStopDepth(request_.thread, Depth::Any);
    co_await resumeBreakpoints_.addLongjmpTarget(request_.thread, span->end);
    co_return Command("-exec-continue");
  }
  if (lastAction_ == StepAction::StepOutOfInline)
    co_return Command("-exec-finish").inFrame(request_.thread, 0);
  if (lastAction_ == StepAction::Done) co_return std::nullopt;
  if (here.cfa != request_.origin.cfa) listing_.reset();
  request_.origin = here;
  if (searchesUserCode()) co_await library_.beginLine(request_);
  co_return command();
}

Task<bool> ThreadPlan::isInNextCall(StackState here) {
  const StackState& origin = request_.origin;
  if (request_.kind != ResumeKind::StepOver || request_.granularity != Granularity::Line ||
      origin.frames.empty() || here.cfa != origin.cfa)
    co_return false;
  const std::uint64_t from = origin.frames.front().address;
  if (here.frames.front().address == from) co_return false;
  if (!listing_) listing_ = gdb_.send(Command::console(fmt::format("disassemble {:#x}", from)));
  const Reply listing = *listing_;
  co_await listing.arrival();
  co_return !mi::canFlow(listing.console(), from, here.frames.front().address);
}

Task<> ThreadPlan::followUnwinder(const char* target) {
  const Query query{Command::console(fmt::format(R"(printf "%#lx", (unsigned long) {})", target)),
                    "", false};
  const Reply reply = cache_.ask(cache_.top(request_.thread), query);
  co_await reply.arrival();
  const std::optional<std::uint64_t> address = mi::parseAddress(reply.console());
  if (address) co_await resumeBreakpoints_.addLongjmpTarget(request_.thread, *address);
}

std::vector<Reply> ThreadPlan::queryStack(const Context& top) {
  return cache_.ask(top, {queries::topFrames(), queries::frameInfo()});
}

Task<StackState> ThreadPlan::stackFrom(std::vector<Reply> replies) {
  for (const Reply& reply : replies) co_await reply.arrival();
  StackState stack{mi::framesOf(replies[0].results()), mi::cfaOf(replies[1].console())};
  co_await sources_.locate(filesOf(stack.frames));
  clearUnavailableSources(stack);
  // A step into passes the host code of a kernel launch as it passes code with no source.
  if (stepIntoKernel_ && shownSourcesOnly_ && !stack.frames.empty()) {
    mi::Frame& top = stack.frames.front();
    const std::string path = sources_.of(top.file).path;
    std::vector<LineRange> deviceCode;
    if (isCudaSource(path)) deviceCode = co_await sources_.deviceCodeOf(path);
    if (top.function != request_.origin.frames.front().function &&
        isLaunchStubFrame(top, deviceCode))
      top.file.clear();
  }
  co_return stack;
}

void ThreadPlan::clearUnavailableSources(StackState& stack) const {
  stack.inLibrary =
      request_.userCodeOnly && stack.hasSource() && sources_.isLibrary(stack.frames.front().file);
  for (mi::Frame& frame : stack.frames) {
    if (request_.userCodeOnly ? !isUsers(frame) : shownSourcesOnly_ && !canShow(frame))
      frame.file.clear();
  }
}

bool ThreadPlan::isUsers(const mi::Frame& frame) const {
  return canShow(frame) && !sources_.isLibrary(frame.file);
}

bool ThreadPlan::canShow(const mi::Frame& frame) const {
  return !sources_.of(frame.file).path.empty();
}

}  // namespace cudap::debugger
