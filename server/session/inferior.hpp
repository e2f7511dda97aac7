#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/debugger/debugger.hpp"
#include "server/session/debug_server.hpp"
#include "server/support/async/mutex.hpp"

namespace cudap::session {

/// One run of the program, with its debugger. It exists before its launch and after its end, so
/// that each request has a debugger to answer it.
///
/// Its life is `bind`, `launch` or `relaunch`, `configurationDone`, then `end` or `leaveServer`,
/// and at last `shutDown`.
class Inferior final : private debugger::TargetControl, private DebugServer::Observer {
 public:
  /// `onEnded` is called if the program or the debugger ends by itself, and must lead to `end`.
  Inferior(const Executor& executor, SessionEvents& events, debugger::BreakpointTable& breakpoints,
           debugger::KnownSources& knownSources, std::function<void()> onEnded);

  /// The server must outlive the inferior.
  void bind(DebugServer& server);
  /// Prepares a new server, and loads the program. If this throws, the server has been released.
  Task<> launch(transport::Prompter* prompter);
  /// Loads the program into a server that an earlier inferior has left. Returns false if the server
  /// turns out not to be reusable. It has then been released, and this inferior has ended.
  Task<bool> relaunch();
  /// The program starts once it is launched and this has been called, in either order.
  Task<> configurationDone();
  /// Gives the program a line of input, or the end of its input for "^D".
  Task<> type(std::string line);

  /// Takes the user's choice of whether `end` is to end the program.
  void setTerminateDebuggee(bool terminateProgram);
  /// Ends the run at any stage, and releases the server. Any number of callers may wait for it.
  Task<> end();
  /// Whether a run with this configuration could keep this one's server.
  [[nodiscard]] bool canLeaveServerFor(const config::Launch& launch) const;
  /// Ends the run in place of `end`, and leaves gdb for the next inferior's `relaunch`.
  void leaveServer();
  /// Once the run has ended, this ends its coroutines, so that it can be destroyed.
  Task<> shutDown();

  /// Whether it is launched and has not ended.
  [[nodiscard]] bool active() const { return stage_ >= Stage::Launched && !endReason_; }
  /// Whether the program has exited, and its children have not.
  [[nodiscard]] bool awaitsChildren() const { return awaitsChildren_; }
  [[nodiscard]] bool running() { return active() && server_->backend().isRunning(debugger_); }
  [[nodiscard]] std::optional<int> exitCode() const { return exitCode_; }
  TaskGroup& tasks() { return tasks_; }
  debugger::Debugger& debugger() { return debugger_; }

 private:
  void programStarted(int pid) override;
  void sendSigstop() override;
  Task<bool> sendSigstopIfRunning() override;
  void sendSigcont() override;
  Task<> interruptDebugger() override;
  void debuggerSilent() override;
  void gpuRefused() override;
  Task<std::string> serverErrors() override;
  Task<> provideLibraries(std::vector<std::string> paths) override;
  Task<std::vector<debugger::FileStatus>> findOnBoard(std::vector<std::string> paths) override;
  Task<std::string> readFromBoard(std::string path) override;
  Task<std::vector<std::string>> readRangesFromBoard(std::string path,
                                                     std::vector<elf::Range> ranges) override;
  Task<std::string> lastOutput(std::function<bool(std::string_view)> isEnough) override;
  [[nodiscard]] int missedPings() const override;
  void programEnded(int exitCode) override;
  void debuggerFailed(const std::string& cause) override;

  void onBoardLost(const std::string& cause) override { debuggerFailed(cause); }
  void onProgramGone() override;
  void onServerGone() override;
  void onServerLine(const std::string& line) override { debugger_.onServerError(line); }

  Task<> prepareAndLoad(transport::Prompter* prompter);
  Task<> resetBoard();
  /// Awaits the steps of a launch, and cleans up if they fail.
  Task<> launchBy(Task<> steps);
  Task<> startIfReady();
  /// Makes everything pending fail with `reason`, unless there is an earlier one.
  void close(const Error& reason);
  Task<> releaseServer();
  /// Gathers what gdb and its server said of their failure, once the board is clean.
  Task<> collectFailureDetails();
  /// Tells the user what only the clean-up has shown.
  void reportCleanUp();
  /// An old server can take the exit of a program with threads for that of its main thread alone.
  void endWithoutExitCode();
  Task<> endAfterChildren();
  board::Watchdog& watchdog() { return server_->board().watchdog(); }

  TaskGroup tasks_;
  SessionEvents& events_;
  std::function<void()> onEnded_;
  DebugServer* server_ = nullptr;
  /// The debugger reads this copy of the server's configuration, since it exists before the server.
  config::Launch launch_;
  debugger::Debugger debugger_;

  enum class Stage { New, Launching, Launched, Started };
  Stage stage_ = Stage::New;
  bool configured_ = false;
  /// In `relaunch`, the watchdog resets the board for this run.
  enum class Reset { None, Pending, Refused };
  Reset reset_ = Reset::None;
  std::optional<Error> endReason_;
  /// Each line of this starts with a line feed.
  std::string failureDetails_;
  std::optional<int> exitCode_;
  /// This is when the watchdog first missed a program that gdb takes for running.
  std::optional<Clock::time_point> goneSince_;
  /// The start runs in the coroutine of `configurationDone`, outside `tasks_`, and holds this.
  Mutex starting_;
  Mutex ending_;
  bool serverReleased_ = false;
  bool awaitsChildren_ = false;
};

}  // namespace cudap::session
