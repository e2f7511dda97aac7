#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/debugger/gdb.hpp"
#include "server/debugger/return_points.hpp"
#include "server/debugger/snapshot.hpp"
#include "server/debugger/stop_policy.hpp"

namespace cudap::debugger {

/// Runs and stops the program. gdb forgets a step at any stop, so this remembers what the user
/// asked for, and moves the program as often as it takes to get there. The user sees one run and
/// one stop.
class RunControl {
 public:
  struct Hooks {
    /// `breakpoint` is gdb's number of the one that was hit.
    std::function<void(Stop stop, std::optional<int> breakpoint)> stopped;
    std::function<void(const std::string&)> notice;
  };

  RunControl(Executor executor, Gdb& gdb, Snapshot& snapshot, Supervisor& supervisor, Hooks hooks);

  /// These return once gdb has accepted the command. No stop is reported before the caller's next
  /// wait.
  Task<> start(bool stopAtEntry, bool autoResume);
  Task<> resume(Motion motion, int thread);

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

  Task<> begin(Intent intent, std::vector<Reply> origin, mi::Command command);
  /// Waits until nothing holds the program, then resumes it.
  Task<Reply> move(mi::Command command);
  Task<> follow(Intent intent, std::vector<Reply> origin, bool askedFor);
  /// Nothing if the program is gone.
  Task<std::optional<StopFacts>> nextStop();
  /// The command that goes on with a step; nothing if the step is over.
  Task<std::optional<mi::Command>> finishStep(const Intent& intent);
  std::vector<Reply> askPlace(int thread);
  void report(Stop stop, std::optional<int> breakpoint = std::nullopt);
  void reportAsItIs(const StopFacts& facts);
  void interrupt();

  Executor executor_;
  Gdb& gdb_;
  Snapshot& snapshot_;
  Supervisor& supervisor_;
  Hooks hooks_;
  ReturnPoints returnPoints_;
  bool autoResume_ = true;
  std::optional<int> entryBreakpoint_;

  /// As the user sees it. Within one Running, the program may stop and move several times.
  State state_ = State::NotStarted;
  bool moving_ = false;
  /// A signal before this would hit the shell that starts the program.
  bool interruptible_ = false;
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
