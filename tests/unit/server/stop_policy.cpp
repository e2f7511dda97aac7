#include "server/debugger/stop_policy.hpp"

#include <doctest/doctest.h>

namespace cudap::debugger {
namespace {

/// Frames are innermost first. A name that starts with '_' has no source.
Place place(std::uint64_t base, const std::vector<std::string>& functions, int line = 10) {
  Place result{{}, base};
  for (const std::string& function : functions) {
    const bool source = !function.empty() && !function.starts_with('_');
    result.frames.push_back({static_cast<int>(result.frames.size()), 0x100 + result.frames.size(),
                             function, source ? "app.cu" : "", line, ""});
  }
  return result;
}

Intent stepping(Motion motion) {
  return {motion, Granularity::Line, 1, place(1000, {"work", "main"})};
}

StopFacts stopAt(const Place& where, const std::string& reason = "end-stepping-range") {
  StopFacts facts;
  facts.stop.reason = reason;
  facts.thread = 1;
  facts.place = where;
  return facts;
}

Place inDriver() { return place(500, {"_dl_catch_exception", "dlopen", "", ""}); }

using Action = Verdict::Action;

Verdict judge(const Intent& intent, const StopFacts& facts, bool enabled = true) {
  config::AutoResume settings;
  settings.enabled = enabled;
  return debugger::judge(settings, intent, facts);
}

StepMove nextMove(const Intent& intent, const Place& here) {
  return debugger::nextMove(intent, here, std::nullopt);
}

}  // namespace

TEST_CASE("policy: a step that ends deep in a library is finished") {
  for (const Motion motion : {Motion::StepOver, Motion::StepInto, Motion::StepOut}) {
    const char* reason = motion == Motion::StepOut ? "function-finished" : "end-stepping-range";
    const Verdict verdict = judge(stepping(motion), stopAt(inDriver(), reason));
    CHECK(verdict.action == Action::FinishStep);
    CHECK(verdict.note == "Resumed a stray stop in _dl_catch_exception");
    // With libc's debug information installed, the stray stop has source too.
    CHECK(judge(stepping(motion), stopAt(place(500, {"catch", "dlopen", "", "main"}))).action ==
          Action::FinishStep);
  }
}

TEST_CASE("policy: a step that ends where it should is reported") {
  CHECK(judge(stepping(Motion::StepOver), stopAt(place(1000, {"work", "main"}, 11))).action ==
        Action::Report);
  CHECK(judge(stepping(Motion::StepOver), stopAt(place(2000, {"main"}))).action == Action::Report);
  CHECK(judge(stepping(Motion::StepInto), stopAt(place(900, {"callee", "work", "main"}))).action ==
        Action::Report);
  CHECK(judge(stepping(Motion::StepInto), stopAt(place(900, {"work", "work", "main"}))).action ==
        Action::Report);
}

TEST_CASE("policy: anything else in the same library is reported") {
  Intent intent = stepping(Motion::StepOver);
  for (const char* reason : {"breakpoint-hit", "signal-received", "", "something-new"}) {
    CHECK(judge(intent, stopAt(inDriver(), reason)).action == Action::Report);
  }
  StopFacts facts = stopAt(place(500, {"unknown"}));
  facts.place.base.reset();
  CHECK(judge(intent, facts).action == Action::Report);
  CHECK(judge(intent, stopAt(inDriver()), false).action == Action::Report);
}

TEST_CASE("policy: cudap's own interrupt is silent even without autoResume") {
  StopFacts facts = stopAt(inDriver(), "signal-received");
  facts.own = true;
  Intent intent = stepping(Motion::StepOver);
  CHECK(judge(intent, facts, false).action == Action::FinishStep);
  CHECK(judge(intent, facts).note.empty());
  CHECK(judge(Intent(), facts).action == Action::Resume);
}

// Scripted, since only a GPU makes these stops.
TEST_CASE("policy: no rule resumes a device's exception or trap") {
  config::AutoResume everything;
  everything.rules = {{"", "work", "", config::SignalRule::Action::Resume},
                      {"SIGTRAP", "", "", config::SignalRule::Action::Swallow}};
  for (const std::string signal : {"CUDA_EXCEPTION_12", "CUDA_EXCEPTION_15", "CUDA_EXCEPTION_99",
                                   "CUDA API ERROR", "SIGTRAP"}) {
    StopFacts facts = stopAt(place(900, {"work"}), "signal-received");
    facts.stop.signal = signal;
    facts.stop.onDevice = signal == "SIGTRAP";
    facts.signal = {-6, false, true, "", 0};
    CHECK(debugger::judge(everything, Intent(), facts).action == Action::Report);
  }
}

TEST_CASE("policy: only a SIGTRAP sent to one thread by another process is a notification") {
  StopFacts facts = stopAt(inDriver(), "signal-received");
  facts.stop.signal = "SIGTRAP";
  // kill, aarch64's brk, x86's int3, and unknown.
  for (const std::optional<int> code :
       {std::optional(0), std::optional(1), std::optional(128), std::optional<int>()}) {
    facts.signal.code = code;
    CHECK(judge(Intent(), facts).action == Action::Report);
  }
  facts.signal.code = -6;
  CHECK(judge(Intent(), facts).signal == Verdict::Signal::Swallow);
  facts.stop.signal = "0";
  CHECK(judge(Intent(), facts).action == Action::Resume);
}

TEST_CASE("policy: how a step that was cut short goes on") {
  const Intent over = stepping(Motion::StepOver);
  CHECK(nextMove(over, inDriver()) == StepMove::RunBack);
  CHECK(nextMove(over, place(900, {"work", "work", "main"})) == StepMove::RunBack);
  CHECK(nextMove(over, place(1000, {"work", "main"})) == StepMove::Repeat);
  CHECK(nextMove(over, place(1000, {"work", "main"}, 11)) == StepMove::Done);
  CHECK(nextMove(over, place(2000, {"main"}, 11)) == StepMove::Done);
  CHECK(nextMove(over, place(2000, {"main"})) == StepMove::Repeat);
  CHECK(nextMove(over, place(2000, {"_qsort"})) == StepMove::RunBack);
  CHECK(debugger::nextMove(over, place(2000, {"main"}), mi::LineSpan{0xf0, 0x110, false}) ==
        StepMove::Repeat);
  const Place callee = place(900, {"callee", "work", "main"});
  CHECK(debugger::nextMove(stepping(Motion::StepInto), callee, mi::LineSpan{0x100, 0x110, true}) ==
        StepMove::RunToBody);
  CHECK(debugger::nextMove(stepping(Motion::StepInto), callee, mi::LineSpan{0x100, 0x110, false}) ==
        StepMove::Done);
  CHECK(nextMove(stepping(Motion::StepOut), place(1000, {"work", "main"}, 11)) == StepMove::Repeat);
}

}  // namespace cudap::debugger
