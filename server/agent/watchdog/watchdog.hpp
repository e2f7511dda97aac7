#pragma once

#include <csignal>
#include <deque>

#include "server/agent/children/follower.hpp"
#include "server/agent/launch/launcher.hpp"
#include "server/agent/watchdog/detacher.hpp"

namespace cudap::agent {

/// Signals the program and gdb for cudap, and ends all of the run's processes at its end.
///
/// It carries out cudap's commands in order, and replies to each with "done" and a result.
/// server/board/process/watchdog.hpp describes the commands, and the events that it sends.
class Watchdog {
 public:
  Watchdog(Link& link, Streams& streams, const RunFolder& folder, Follower& follower,
           Supervisor::Turn turn)
      : streams_(streams),
        folder_(folder),
        follower_(follower),
        supervisor_(link, streams, folder, std::move(turn)),
        detacher_(supervisor_, streams, folder, SIGKILL) {}

  void queue(Fields command) { commands_.push_back(std::move(command)); }
  /// A command can run the event loop, so this must not be called from inside that.
  void carryOutCommands();
  /// Tells cudap of a start or an end that gdb may not report.
  void checkProcesses();
  /// Takes the breakpoints out of an attached process whose debugger has died.
  void onTracerMayHaveEnded();
  /// `dropOutput` says that nobody will take the program's last output.
  void cleanUp(bool dropOutput);

  [[nodiscard]] bool programRuns() const;
  [[nodiscard]] bool isFinished() const { return finished_; }

 private:
  /// Who must be told to detach from the program.
  enum class Tracer { Gdb, Server, None };

  std::string carryOut(const Fields& command);
  void checkProgram();
  void forwardServerErrors();
  void interruptDebugger();
  void nameGpuHolders();
  bool resetForRestart();

  void endCommands();
  bool detach();
  void releaseAttachedProcess();
  /// `hadSignal` says whether the program has had its stop signal, and so gets `stopTimeout_`.
  void killProgramUnlessItEnds(bool hadSignal);
  /// If children are followed, they all get the stop signal, and the same time as the program.
  void endProgramAndChildren();
  /// Leaves out those that have a session, and the daemons that are spared.
  [[nodiscard]] std::vector<Program> childrenToEnd() const;
  void killLeftovers();
  void removeFiles();
  /// Whether the launched program started the process, directly or not.
  [[nodiscard]] bool isOfProgram(const ProcessStatus& process, const LaunchRecord& launch) const;
  /// Until cudap names it, the program is known by what its launcher wrote.
  [[nodiscard]] Program knownProgram() const;

  Streams& streams_;
  const RunFolder& folder_;
  Follower& follower_;
  Supervisor supervisor_;
  Detacher detacher_;
  std::deque<Fields> commands_;

  Tracer tracer_ = Tracer::None;
  std::chrono::milliseconds stopTimeout_{0};
  /// Whether gdb attached to the program, which cudap then has not started.
  bool attached_ = false;
  bool sparesDaemons_ = false;
  std::string fileToRemove_;

  Program program_;
  bool exitSeen_ = false;
  int checksSinceStart_ = 0;
  std::uint64_t serverErrorsRead_ = 0;
  bool finished_ = false;
};

}  // namespace cudap::agent
