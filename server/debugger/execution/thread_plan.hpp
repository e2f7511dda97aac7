#pragma once

#include <optional>
#include <vector>

#include "server/debugger/cuda/stepping/step_into_kernel.hpp"
#include "server/debugger/cuda/stepping/warp_stepper.hpp"
#include "server/debugger/execution/library_stepper.hpp"
#include "server/debugger/execution/step_resume_breakpoints.hpp"
#include "server/debugger/execution/stop_policy.hpp"
#include "server/debugger/gdb/prefetcher.hpp"
#include "server/debugger/modules/sources.hpp"

namespace cudap::debugger {

/// Carries out one ResumeRequest, up to the stop that the user sees.
///
/// gdb forgets a step at any stop. The plan remembers it, and works out each command that is needed
/// to complete it. The decisions themselves are the pure functions of step_logic.hpp.
class ThreadPlan {
 public:
  /// For a step, the program must be stopped, since the plan asks where the thread is.
  ThreadPlan(GdbClient& gdb, InternalBreakpoints& internals, StopCache& cache,
             Prefetcher& prefetcher, Sources& sources, CodeIndexes& indexes, ResumeRequest request);

  [[nodiscard]] const ResumeRequest& request() const { return request_; }
  /// Does what must come before the first command.
  Task<> prepare();
  /// Returns gdb's command for the request.
  [[nodiscard]] mi::Command command() const;
  /// Sends a command that resumes the program, with all that it needs around it. `mayIgnoreGpuHits`
  /// says that a breakpoint in a kernel may pass over hits. `withValues` is the Prefetcher's.
  Reply resume(mi::Command command, bool mayIgnoreGpuHits, bool withValues);
  /// Waits to know where the step began, once gdb has accepted the first command.
  Task<> readOrigin();
  /// Returns the command that goes on with the step after that stop, or nothing if the step is
  /// over.
  Task<std::optional<mi::Command>> nextCommand(StopEvent event);
  /// Turns a step whose thread has nowhere left to go into a `continue`. From a kernel, the host
  /// runs only until it is back in code that can be shown.
  Task<> continueAfterStep();
  /// Does that if the stepped thread has exited, and returns whether it has. With no server, GDB 15
  /// and later halt then, with no `*stopped`.
  Task<bool> continueIfThreadExited();

  /// Returns the thread's stack as the step sees it: a file that cannot be shown counts as none.
  Task<StackState> stackOf(const Context& top);
  /// Whether the plan's own commands or breakpoints have caused the stop.
  [[nodiscard]] bool explains(const StopEvent& event) const;
  /// Whether gdb says that the step is over although the thread is still at its first instruction.
  [[nodiscard]] bool endedWithoutMoving(const StopEvent& event) const;
  [[nodiscard]] bool completedJump(const StopEvent& event) const;
  /// Whether this is a step on the GPU, and its thread has not ended.
  [[nodiscard]] bool gpuThreadLives() const;
  [[nodiscard]] bool followsLaunch() const {
    return stepIntoKernel_ && stepIntoKernel_->isWaiting();
  }
  /// Whether a slow step means that the program is busy. A step on the GPU can be slow at first
  /// only because cuda-gdb runs cuobjdump.
  [[nodiscard]] bool isProgramBusy() const { return !request_.gpu || reachedSingleStepLimit_; }
  /// gdb's name for the value that the function of a step out has returned. It may be empty.
  [[nodiscard]] const std::string& returnedValue() const { return returnedValue_; }
  /// Returns what the user should know of a step that did not end where it was meant to.
  [[nodiscard]] std::optional<std::string> notice() const;

  /// The plan inserts these again if it needs them.
  void removeStepResumeBreakpoints() { resumeBreakpoints_.clear(); }
  /// Removes all of the plan's breakpoints.
  void end();

 private:
  [[nodiscard]] Context steppedThread() const;
  [[nodiscard]] bool endedOffGpu(const StopEvent& event) const;
  Task<std::optional<mi::Command>> nextGpuCommand(StopEvent event);
  /// Returns nothing if the step goes on as it would outside a library.
  Task<std::optional<mi::Command>> leaveLibrary(mi::Stop stop, StackState here);
  Task<std::optional<mi::Command>> nextHostCommand(StopEvent event, StackState here,
                                                   std::optional<mi::LineSpan> span);
  [[nodiscard]] bool searchesUserCode() const;
  void runTo(std::uint64_t address);
  [[nodiscard]] bool reachedRunToAddress(const StopEvent& event) const;
  void watchForLaunch();
  std::vector<Reply> queryStack(const Context& top);
  Task<StackState> stackFrom(std::vector<Reply> replies);
  void clearUnavailableSources(StackState& stack) const;
  [[nodiscard]] bool canShow(const mi::Frame& frame) const;
  [[nodiscard]] bool isUsers(const mi::Frame& frame) const;
  /// Whether the step has returned from its function, and is now in another call of it from the
  /// same call site. The stack looks the same then, and only the code tells the calls apart.
  Task<bool> isInNextCall(StackState here);
  /// Sets a breakpoint at the handler that the unwinder is about to jump to.
  Task<> followUnwinder(const char* target);

  GdbClient& gdb_;
  InternalBreakpoints& internals_;
  StopCache& cache_;
  Prefetcher& prefetcher_;
  Sources& sources_;
  ResumeRequest request_;
  std::vector<Reply> origin_;
  StepResumeBreakpoints resumeBreakpoints_;
  LibraryStepper library_;
  WarpStepper warp_;
  std::optional<StepIntoKernel> stepIntoKernel_;
  InternalBreakpoint runToBreakpoint_;
  /// The disassembly of the function in which the step began, once it has been needed.
  std::optional<Reply> listing_;
  bool begun_ = false;
  bool leftKernel_ = false;
  /// Whether the WarpStepper has once run out of single steps.
  bool reachedSingleStepLimit_ = false;
  /// Whether a GPU thread is being stepped off its breakpoint, before a `continue`.
  bool steppingOff_ = false;
  /// If the step began in a file that can be shown, code from one that cannot counts as having no
  /// source.
  bool shownSourcesOnly_ = false;
  /// The request has this only once the origin shows that it applies.
  bool wantsUserCodeOnly_;
  int gpuStopsInLibrary_ = 0;
  std::string returnedValue_;
  StepAction lastAction_ = StepAction::Repeat;
};

}  // namespace cudap::debugger
