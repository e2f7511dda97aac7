#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "server/config/launch.hpp"
#include "server/debugger/journey.hpp"
#include "server/debugger/libraries.hpp"
#include "server/debugger/resume_notes.hpp"
#include "server/debugger/signals.hpp"

namespace cudap::debugger {

/// Runs and stops the program. It may stop and move many times on the way to what the user asked
/// for, but the user sees one run and one stop.
class RunControl {
 public:
  struct Hooks {
    /// `breakpoint` is gdb's number of the one that was hit.
    std::function<void(Stop stop, std::optional<int> breakpoint)> stopped;
    std::function<void(const std::string&)> notice;
  };

  RunControl(Executor executor, const config::Launch& launch, Gdb& gdb, Snapshot& snapshot,
             Libraries& libraries, Supervisor& supervisor, Hooks hooks);

  /// These return once gdb has accepted the command. No stop is reported before the caller's next
  /// wait.
  Task<> start();
  Task<> resume(Motion motion, Granularity granularity, int thread);

  void pause();
  /// Keeps the program still, and so gdb listening, for as long as the result lives. A running
  /// program is interrupted without the user seeing it, and goes on as it was asked to.
  Task<Finally> hold();
  /// Marks a call into the stopped program, which `pause` may then break off.
  Finally calling();

  /// Whether gdb would answer at once.
  [[nodiscard]] bool listening() const { return state_ == State::Stopped && calls_ == 0; }
  void requireStopped() const;
  void handle(const mi::Record& record);
  /// After gdb was closed.
  void close();

 private:
  enum class State { NotStarted, Running, Stopped, Ended };

  void setOut(Intent intent);
  Task<> begin(mi::Command command);
  /// Waits until nothing holds the program, then resumes it and waits for gdb to accept that.
  Task<Reply> move(mi::Command command);
  /// With `askedFor` false, the program stopped with no resume, and nothing may resume it.
  Task<> follow(bool askedFor);
  /// Nothing if the program is gone.
  Task<std::optional<StopFacts>> nextStop();
  /// The next command, or nothing once the stop is reported.
  Task<std::optional<mi::Command>> actOn(StopFacts facts, Verdict verdict);
  void watchForStall();
  void report(Stop stop, std::optional<int> breakpoint = std::nullopt);
  void reportAsItIs(const StopFacts& facts);
  void endJourney();
  void interrupt();

  Executor executor_;
  const config::Launch& launch_;
  Gdb& gdb_;
  Snapshot& snapshot_;
  Libraries& libraries_;
  Supervisor& supervisor_;
  Hooks hooks_;
  Signals signals_;
  ResumeNotes notes_;
  std::optional<Journey> journey_;
  std::optional<Alarm> stallNotice_;
  std::optional<Alarm> stallInterrupt_;
  std::optional<int> entryBreakpoint_;
  /// Threads whose last step was cut short by a stop in another.
  std::set<int> overtaken_;

  /// As the user sees it.
  State state_ = State::NotStarted;
  bool moving_ = false;
  /// A signal before this would hit the shell that starts the program.
  bool interruptible_ = false;
  int programPid_ = 0;
  bool programGone_ = false;
  bool pauseWanted_ = false;
  /// A SIGSTOP was sent and has not been seen. If another stop wins the race, it comes late.
  bool interruptSent_ = false;
  int holds_ = 0;
  int calls_ = 0;
  Signal changed_;

  /// What gdb said since the last resume.
  std::optional<StopFacts> heard_;
  std::string lateError_;
};

}  // namespace cudap::debugger
