#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mi/cli_output/stack.hpp"
#include "mi/results.hpp"
#include "server/debugger/cuda/model.hpp"
#include "server/debugger/execution/model.hpp"

// Decides how a step goes on after a stop, from where it began and where its thread is now. These
// functions are pure. ThreadPlan asks gdb for their input, and turns their result into commands.
namespace cudap::debugger {

/// Where a thread is.
struct StackState {
  /// These are the innermost frames, as far as gdb can unwind.
  std::vector<mi::Frame> frames;
  /// The canonical frame address tells the innermost call from others, and a deeper call has a
  /// lower one. gdb knows it without unwinding past that call.
  std::optional<std::uint64_t> cfa;
  /// Whether the top frame has lost its file because that is a library's.
  bool inLibrary = false;

  [[nodiscard]] bool hasSource() const { return !frames.empty() && !frames.front().file.empty(); }
};

/// What the user asked for.
struct ResumeRequest {
  ResumeKind kind = ResumeKind::Continue;
  /// These three say how far a step goes, in which thread, and from where.
  Granularity granularity = Granularity::Line;
  int thread = 0;
  StackState origin;
  /// This is a jump's target, or the call at which a step over turns into a step into.
  std::optional<std::uint64_t> runToAddress = {};
  /// The GPU thread to step. Its warp moves with it.
  std::optional<GpuThread> gpu = {};
  /// Whether the step may end only in the user's code. Libraries then count as having no source.
  bool userCodeOnly = false;

  [[nodiscard]] bool isStep() const {
    return kind != ResumeKind::Continue && kind != ResumeKind::Jump;
  }
};

/// Whether the thread has entered a signal handler since the step began.
bool isInNewHandler(const ResumeRequest& request, const StackState& stack);

/// Whether the thread is in a call or a signal handler that the step should not have ended in.
bool endedDeeper(const ResumeRequest& request, const StackState& stack);

/// Whether gdb can unwind from that stack to the function in which the step began.
bool unwindsToOrigin(const ResumeRequest& request, const StackState& stack);

enum class StepAction {
  Done,
  /// Send the step again, from here.
  Repeat,
  /// Run until a call returns to the stepped function or one of its callers.
  StepOut,
  /// Run out of an inlined function.
  StepOutOfInline,
  /// Run to the end of the prologue of the function that was stepped into.
  SkipPrologue,
  /// Step one line of a library's code, which may lead to the user's.
  StepInLibrary,
};

/// Says how a step that was cut short goes on, now that its thread is at `here`, within `line`.
StepAction nextStepAction(const ResumeRequest& request, const StackState& here,
                          const std::optional<mi::LineSpan>& line);

struct GpuStepAction {
  StepAction action = StepAction::Done;
  /// `StepOut` runs to this address.
  std::uint64_t returnAddress = 0;
};
/// Says the same for a GPU thread, whose stack can always be unwound. `endedByGdb` says that gdb
/// took this very thread's step for complete.
GpuStepAction nextGpuStepAction(const ResumeRequest& request, const StackState& here,
                                const std::optional<mi::LineSpan>& line, bool endedByGdb);

/// Says it for a GPU thread whose last step has ended in a library. `maySearch` allows further
/// steps there, in search of the user's code.
StepAction gpuStepActionInLibrary(const ResumeRequest& request, const StackState& here,
                                  bool maySearch);

}  // namespace cudap::debugger
