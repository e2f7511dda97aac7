#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "mi/views.hpp"
#include "server/debugger/model.hpp"

// What to do about a stop, as pure functions of what the user asked for and what happened.
namespace cudap::debugger {

/// Where a thread is.
struct Place {
  /// The innermost ones, as far as gdb can unwind.
  std::vector<mi::Frame> frames;
  /// Tells the innermost call from others: lower is deeper. Needs no unwinding past that call.
  std::optional<std::uint64_t> base;
};

struct Intent {
  Motion motion = Motion::Continue;
  /// For a step: which thread, and from where.
  int thread = 0;
  Place origin;
  bool autoResume = true;
};

struct StopFacts {
  mi::Stop stop;
  /// The thread that stopped, and its place.
  int thread = 0;
  Place place;
  /// The stop is the SIGSTOP that cudap sent.
  bool ownInterrupt = false;
  /// The stop is at a breakpoint that cudap set to get back to the stepped frame.
  bool atReturnPoint = false;
};

enum class Action { Report, Resume, FinishStep };

struct Verdict {
  Action action = Action::Report;
  /// A line for the console, if the user should know.
  std::string note;
};

Verdict judge(const Intent& intent, const StopFacts& facts);

enum class StepMove { Done, Repeat, RunBack };

/// How a step that was cut short goes on, now that its thread is at `here`.
StepMove nextMove(const Intent& intent, const Place& here);

}  // namespace cudap::debugger
