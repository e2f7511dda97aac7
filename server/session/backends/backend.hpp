#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/board/board.hpp"
#include "server/debugger/debugger.hpp"
#include "server/session/session_events.hpp"

namespace cudap::session {

/// Composes the steps of the board and of the debugger for one way to run a program. A backend
/// belongs to a DebugServer, so after a restart that keeps gdb it loads a second debugger.
///
///   Backend ─┬─ NoDebugBackend, ProbeOnlyBackend
///            └─ GdbBackend ─┬─ CoreDumpBackend, ChildBackend
///                           └─ LiveBackend ─┬─ NativeBackend
///                                           └─ GdbserverBackend ── HostGdbBackend
class Backend {
 public:
  /// These must outlive the backend.
  struct Context {
    board::Board& board;
    const config::Launch& launch;
    SessionEvents& events;
    Log& log;
  };

  explicit Backend(const Context& context)
      : board_(context.board),
        launch_(context.launch),
        events_(context.events),
        log_(context.log) {}
  virtual ~Backend() = default;

  /// Gets the board ready. Returns gdb's process, or null if there is no gdb. `prompter` may be
  /// null.
  virtual Task<std::shared_ptr<transport::Process>> prepare(transport::Prompter* prompter) = 0;
  /// Gives the target to a debugger that is connected to that gdb.
  virtual Task<> load(debugger::Debugger& /*debugger*/) { co_return; }
  /// Starts the program, or reports its existing stop. `tasks` are those of the inferior.
  virtual Task<> start(debugger::Debugger& debugger, debugger::TargetControl& inferior,
                       TaskGroup& tasks) = 0;

  /// Whether a program that has been launched, and has not ended, is running.
  virtual bool isRunning(debugger::Debugger& debugger) const;
  /// Takes the process id that gdb has found.
  virtual void onProgramStarted(int /*pid*/) {}
  /// Takes a line of the debug server's standard error.
  virtual void onServerLine(const std::string& /*line*/) {}
  /// Returns what the debug server has said of its failure.
  virtual Task<std::string> serverErrors() { co_return ""; }
  /// Returns the watchdog of the machine that gdb runs on.
  virtual board::Watchdog& gdbWatchdog() { return board_.watchdog(); }

  /// Whether a restart with the same configuration could keep gdb, the agent and the terminal.
  [[nodiscard]] virtual bool isReusable() const { return false; }
  /// Has the clean-up end a process that gdb attached to.
  virtual void terminateAtEnd() {}
  /// Has it leave a child running, which would otherwise end with its session.
  virtual void spareAtEnd() {}
  /// Whether cudap must have gdb detach before the clean-up, since the watchdog cannot.
  [[nodiscard]] virtual bool mustDetachFirst(const debugger::Debugger& /*debugger*/) const {
    return false;
  }
  /// After the clean-up of a debugger that failed, this tells whether a process that lives on may
  /// still have breakpoints in it.
  [[nodiscard]] virtual bool mayHaveLeftBreakpoints() const { return false; }

 protected:
  [[nodiscard]] virtual board::Watchdog::Options watchdogOptions() const = 0;
  /// Starts the agents, and then builds and deploys if the configuration says so.
  virtual Task<> prepareProject();
  Task<> probe(board::AttachTarget process = {}) { return board_.probe(std::move(process)); }
  /// Does the same for a program that is to be started.
  Task<> probeAndOpenTerminal();

  board::Board& board_;
  const config::Launch& launch_;
  SessionEvents& events_;
  Log& log_;
};

using BackendFactory = std::function<std::unique_ptr<Backend>(const Backend::Context&)>;

/// Returns the backend for the configuration's mode.
std::unique_ptr<Backend> makeBackend(const Backend::Context& context);

}  // namespace cudap::session
