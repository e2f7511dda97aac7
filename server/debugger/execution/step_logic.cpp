#include "server/debugger/execution/step_logic.hpp"

#include <algorithm>
#include <span>

#include "mi/cli_output/stack.hpp"
#include "server/debugger/modules/library_code.hpp"

namespace cudap::debugger {
namespace {

/// Counts the frames of the innermost function and those inlined into it, which share one address
/// and one CFA.
std::size_t inlineDepth(const StackState& stack) {
  const auto elsewhere = [&](const mi::Frame& frame) {
    return frame.address != stack.frames.front().address;
  };
  const auto run = static_cast<std::size_t>(std::ranges::find_if(stack.frames, elsewhere) -
                                            stack.frames.begin());
  // Recursion also repeats an address, when the thread has just returned to it, but keeps the name.
  std::size_t depth = 1;
  while (depth < run && stack.frames[depth].function != stack.frames.front().function) ++depth;
  return depth;
}

const std::string& functionAt(const StackState& stack) {
  return stack.frames[inlineDepth(stack) - 1].function;
}

std::span<const mi::Frame> callersAt(const StackState& stack) {
  return std::span(stack.frames).subspan(inlineDepth(stack));
}

std::uint64_t returnAddressAt(const StackState& stack) {
  return callersAt(stack).empty() ? 0 : callersAt(stack).front().address;
}

bool has(std::span<const mi::Frame> frames, const std::string& function) {
  return !function.empty() &&
         std::ranges::find(frames, function, &mi::Frame::function) != frames.end();
}

/// Whether "step into" leads here by itself: through frames with source, up to the stepped function
/// or one of its callers.
bool isSteppedInto(const ResumeRequest& request, const StackState& stack) {
  if (request.kind != ResumeKind::StepInto || isInNewHandler(request, stack)) return false;
  if (request.granularity == Granularity::Instruction) return true;
  for (const mi::Frame& frame : stack.frames) {
    if (frame.level > 0 && has(request.origin.frames, frame.function)) return true;
    if (frame.file.empty() && (frame.level == 0 || !request.userCodeOnly)) break;
  }
  return false;
}

enum class Relation { SameCall, TailCall, Caller, Elsewhere };

/// Compares the functions' names too, since the CFA is only a guess in code without unwind tables.
Relation relationOf(const ResumeRequest& request, const StackState& here) {
  const StackState& origin = request.origin;
  if (!here.cfa || isInNewHandler(request, here)) return Relation::Elsewhere;
  if (here.cfa == origin.cfa && returnAddressAt(here) == returnAddressAt(origin)) {
    return functionAt(here) == functionAt(origin) ? Relation::SameCall : Relation::TailCall;
  }
  const bool caller = here.cfa > origin.cfa && has(callersAt(origin), functionAt(here));
  return caller ? Relation::Caller : Relation::Elsewhere;
}

StepAction actionForStepOut(const ResumeRequest& request, const StackState& here,
                            Relation relation) {
  if (relation == Relation::Caller)
    return request.userCodeOnly && !here.hasSource() ? StepAction::StepOut : StepAction::Done;
  if (relation != Relation::SameCall) return StepAction::StepOut;
  if (inlineDepth(here) > inlineDepth(request.origin)) return StepAction::StepOutOfInline;
  return inlineDepth(here) == inlineDepth(request.origin) ? StepAction::Repeat : StepAction::Done;
}

StepAction actionByInstruction(const ResumeRequest& request, const StackState& here,
                               Relation relation) {
  if (relation == Relation::Elsewhere)
    return isSteppedInto(request, here) ? StepAction::Done : StepAction::StepOut;
  return here.frames.front().address == request.origin.frames.front().address ? StepAction::Repeat
                                                                              : StepAction::Done;
}

/// As in gdb, a step by line ends only at the start of another line.
StepAction actionByLine(const ResumeRequest& request, const StackState& here, Relation relation,
                        const std::optional<mi::LineSpan>& line) {
  const mi::Frame& from = request.origin.frames.front();
  const mi::Frame& now = here.frames.front();
  if (relation == Relation::Elsewhere) {
    if (!isSteppedInto(request, here)) return StepAction::StepOut;
    return line && line->startsFunction ? StepAction::SkipPrologue : StepAction::Done;
  }
  if (request.origin.hasSource() && !here.hasSource()) return StepAction::StepOut;
  if (relation == Relation::SameCall) {
    if (request.kind == ResumeKind::StepOver && inlineDepth(here) > inlineDepth(request.origin)) {
      return StepAction::StepOutOfInline;
    }
    if (now.file == from.file && now.line == from.line) return StepAction::Repeat;
  }
  // Once it has returned into the middle of the caller's line, gdb steps to the end of that line.
  const auto isPastReturn = [&](const mi::Frame& caller) {
    return caller.function == now.function && caller.line == now.line &&
           caller.address != now.address;
  };
  if (relation == Relation::Caller && std::ranges::any_of(callersAt(request.origin), isPastReturn))
    return StepAction::Repeat;
  return line && line->start != now.address ? StepAction::Repeat : StepAction::Done;
}

/// Counts the frames, from the outermost, that are of the same calls in both stacks of a GPU
/// thread.
std::size_t callsInCommon(const std::vector<mi::Frame>& before, const std::vector<mi::Frame>& now) {
  std::size_t count = 0;
  for (auto a = before.rbegin(), b = now.rbegin(); a != before.rend() && b != now.rend();
       ++a, ++b) {
    if (a->function != b->function) break;
    ++count;
    if (a->line != b->line) break;
  }
  return count;
}

/// Returns the way out of the innermost `count` frames. Inlined frames have no return address.
GpuStepAction leaveFrames(const std::vector<mi::Frame>& frames, std::size_t count) {
  for (std::size_t level = count; level > 0; --level) {
    if (frames[level].address != frames[level - 1].address)
      return {StepAction::StepOut, frames[level].address};
  }
  return {StepAction::StepOutOfInline};
}

}  // namespace

bool isInNewHandler(const ResumeRequest& request, const StackState& stack) {
  const auto handlers = [](const StackState& where) {
    return std::ranges::count(where.frames, "<signal handler called>", &mi::Frame::function);
  };
  return handlers(stack) > handlers(request.origin);
}

bool endedDeeper(const ResumeRequest& request, const StackState& stack) {
  const bool deeper = request.origin.cfa && stack.cfa && *stack.cfa < *request.origin.cfa;
  return (deeper || isInNewHandler(request, stack)) && !isSteppedInto(request, stack);
}

bool unwindsToOrigin(const ResumeRequest& request, const StackState& stack) {
  if (request.origin.frames.empty()) return false;
  for (const mi::Frame& frame : stack.frames) {
    if (frame.function.empty() && frame.level > 0) break;  // The outer frames are guesses.
    if (frame.function == request.origin.frames.front().function) return true;
  }
  return false;
}

StepAction nextStepAction(const ResumeRequest& request, const StackState& here,
                          const std::optional<mi::LineSpan>& line) {
  if (!request.origin.cfa || request.origin.frames.empty() || here.frames.empty())
    return StepAction::Done;
  const Relation relation = relationOf(request, here);
  if (request.kind == ResumeKind::StepOut) return actionForStepOut(request, here, relation);
  return request.granularity == Granularity::Instruction
             ? actionByInstruction(request, here, relation)
             : actionByLine(request, here, relation, line);
}

GpuStepAction nextGpuStepAction(const ResumeRequest& request, const StackState& here,
                                const std::optional<mi::LineSpan>& line, bool endedByGdb) {
  const std::vector<mi::Frame>& origin = request.origin.frames;
  if (origin.empty() || here.frames.empty()) return {};
  const bool byLine = request.granularity == Granularity::Line;
  // The depth at which the step ends, unless it goes into a call.
  std::size_t depth = callsInCommon(origin, here.frames);
  if (request.kind == ResumeKind::StepOut) depth = std::min(depth, origin.size() - 1);
  depth = std::max<std::size_t>(depth, 1);

  if (here.frames.size() > depth) {
    if (request.kind != ResumeKind::StepInto || (byLine && !here.hasSource()))
      return leaveFrames(here.frames, here.frames.size() - depth);
    const bool inPrologue = byLine && !endedByGdb && line && line->startsFunction;
    return {inPrologue ? StepAction::Repeat : StepAction::Done};
  }
  if (endedByGdb || depth < origin.size()) return {};
  const bool moved = byLine ? here.frames.front().line != origin.front().line
                            : here.frames.front().address != origin.front().address;
  return {moved && request.kind != ResumeKind::StepOut ? StepAction::Done : StepAction::Repeat};
}

StepAction gpuStepActionInLibrary(const ResumeRequest& request, const StackState& here,
                                  bool maySearch) {
  const bool hasUsersCaller =
      std::ranges::any_of(here.frames, [](const mi::Frame& frame) { return !frame.file.empty(); });
  // In a library's own kernel, only the thread's next call of the user's code or its end is ahead.
  if (!hasUsersCaller) return maySearch ? StepAction::StepInLibrary : StepAction::Done;
  const bool searches = maySearch && request.kind == ResumeKind::StepInto &&
                        mayCallUserCode(here.frames.front().function);
  return searches ? StepAction::StepInLibrary : StepAction::StepOutOfInline;
}

}  // namespace cudap::debugger
