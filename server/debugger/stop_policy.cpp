#include "server/debugger/stop_policy.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "server/debugger/display.hpp"

namespace cudap::debugger {
namespace {

bool isStep(const Intent& intent) { return intent.motion != Motion::Continue; }

bool isDeeper(const Intent& intent, const Place& place) {
  return intent.origin.base && place.base && *place.base < *intent.origin.base;
}

/// Whether "step into" leads here by itself: through frames with source, up to the stepped
/// function or, after a tail call, one of its callers.
bool isSteppedInto(const Intent& intent, const Place& place) {
  if (intent.motion != Motion::StepInto) return false;
  for (const mi::Frame& frame : place.frames) {
    const auto same = [&](const mi::Frame& earlier) { return earlier.function == frame.function; };
    if (frame.level > 0 && !frame.function.empty() &&
        std::ranges::any_of(intent.origin.frames, same)) {
      return true;
    }
    if (frame.file.empty()) break;
  }
  return false;
}

/// gdb follows each longjmp during a step, and ends the step there unless it finds the stepped
/// frame on the stack. It cannot when a library without unwind tables, such as the CUDA driver,
/// lies in between. Only the depth of the stack gives that away.
bool isLostStep(const Intent& intent, const StopFacts& facts) {
  return intent.autoResume && isStep(intent) && facts.thread == intent.thread &&
         facts.stop.endsStep() && isDeeper(intent, facts.place) &&
         !isSteppedInto(intent, facts.place);
}

struct Rule {
  bool (*applies)(const Intent&, const StopFacts&);
  /// Whether the console mentions it, and as what.
  const char* name;
};

/// Stops that the user did not ask for. Any other stop is reported.
constexpr auto unwantedStops = std::to_array<Rule>({
    {[](const Intent&, const StopFacts& facts) { return facts.ownInterrupt; }, nullptr},
    {[](const Intent&, const StopFacts& facts) { return facts.atReturnPoint; }, nullptr},
    {isLostStep, "a stray stop"},
});

}  // namespace

Verdict judge(const Intent& intent, const StopFacts& facts) {
  for (const Rule& rule : unwantedStops) {
    if (!rule.applies(intent, facts)) continue;
    Verdict verdict{isStep(intent) ? Action::FinishStep : Action::Resume, ""};
    if (rule.name != nullptr && !facts.place.frames.empty()) {
      verdict.note =
          fmt::format("Resumed {} in {}.", rule.name, frameName(facts.place.frames.front()));
    }
    return verdict;
  }
  return {};
}

StepMove nextMove(const Intent& intent, const Place& here) {
  const Place& origin = intent.origin;
  if (!origin.base || origin.frames.empty() || here.frames.empty()) return StepMove::Done;
  if (!here.base) return StepMove::RunBack;  // The stepped frame had one, so this is another.
  if (isDeeper(intent, here))
    return isSteppedInto(intent, here) ? StepMove::Repeat : StepMove::RunBack;
  if (here.base != origin.base) return StepMove::Done;
  if (intent.motion == Motion::StepOut) return StepMove::Repeat;
  const mi::Frame& from = origin.frames.front();
  const mi::Frame& now = here.frames.front();
  return now.file == from.file && now.line == from.line ? StepMove::Repeat : StepMove::Done;
}

}  // namespace cudap::debugger
