#pragma once

#include <functional>
#include <string>

#include "server/board/agent/agent_client.hpp"
#include "server/config/launch.hpp"

namespace cudap::board {

/// The commands and events of an agent's watchdog, which signals the program and gdb, and ends all
/// of a run's processes at its end.
///
/// A command that returns a Task waits until the agent has carried it out, or has ended.
class Watchdog {
 public:
  /// Any of these may be null.
  struct Hooks {
    std::function<void(const std::string&)> notice = nullptr;
    /// After `watch`, this is called every 2 s once the program has ended.
    std::function<void()> onProgramGone = nullptr;
    /// This is the same for the debug server. A dying server can take the program with it, so this
    /// call comes first.
    std::function<void()> onServerGone = nullptr;
    /// Gets each line of the server's standard error, within 2 s or with the next reply.
    std::function<void(const std::string&)> onServerLine = nullptr;
  };
  /// `agent` must outlive the watchdog, and pass its events to `onEvent`.
  Watchdog(AgentClient& agent, Hooks hooks) : agent_(agent), hooks_(std::move(hooks)) {}
  void onEvent(const agent::Fields& event);

  /// What the watchdog must tell to detach from the program: gdb, gdbserver if gdb runs on another
  /// machine, or nothing.
  enum class Tracer { Gdb, Server, None };
  struct Options {
    /// This is empty if the program is to outlive the run.
    std::string stopSignal;
    Tracer tracer = Tracer::Gdb;
  };
  void configure(const Options& options, std::chrono::milliseconds stopTimeout);

  /// Tells the watchdog the program's process id.
  void watch(int pid) { agent_.send({"program", std::to_string(pid)}); }
  /// Has the clean-up end a process that gdb attached to, which would otherwise live on. An empty
  /// signal takes that back.
  void terminateAtEnd(const std::string& stopSignal);
  /// If that is a normal exit, the clean-up spares the daemons that the program has started.
  void onProgramExit(int status);
  /// Has the clean-up remove this file. Only the last such file is remembered.
  void removeAtEnd(const std::string& path) { agent_.send({"remove", path}); }
  /// Calls the function once, a few seconds after the program has started.
  void afterStart(std::function<void()> onStarted) { onStarted_ = std::move(onStarted); }

  /// Sends the program a signal, whose name has no "SIG" in front.
  void sendSignal(const std::string& name);
  /// Sends the program SIGSTOP only if one of its threads is not stopped, and returns whether it
  /// did.
  Task<bool> sendSigstopIfRunning();
  /// Sends SIGINT to the process group of a program that has no debugger, as Ctrl+C would.
  void sendSigint() { agent_.send({"interrupt"}); }
  /// Sends gdb SIGINT, and kills the processes of the `shell` command that gdb waits for, if any.
  Task<> interruptDebugger();
  /// Takes back a pending SIGSTOP, so that a gdb on the host can detach.
  Task<> prepareForDetach();
  /// Sends gdb and its server SIGCHLD, which does nothing unless one has missed an event.
  ///
  /// cuda-gdbserver waits for SIGCHLD in sigsuspend, and starts a second thread that blocks the
  /// signal only once it runs. On a busy board that thread can take the program's first SIGCHLD,
  /// and the server then sleeps for ever. cuda-gdb 11.8 misses the end of a GPU step that follows
  /// an error.
  void wakeDebugger() { agent_.send({"wake"}); }
  /// Gives a notice for each other process that uses the GPU under a cuda-gdb.
  void nameGpuHolders() { agent_.send({"name-gpu-holders"}); }
  /// Waits until `onServerLine` has had all that the server has written so far.
  Task<> flushServerLines();
  /// Returns "START-END " in hex for each of the program's mappings of a device or of shared
  /// memory.
  Task<std::string> deviceMappings() { return agent_.call({"devices"}); }

  /// Ends the program, which gdb has been told to detach from, and resets its terminal. Returns
  /// whether its file can now be run again as it was.
  Task<bool> resetForRestart();

  /// Whether the agent has yet to clean up, or was lost before it said that it had.
  [[nodiscard]] bool cleanUpPending() const { return agent_.cleanUpPending(); }
  /// Whether the clean-up found no room in /tmp.
  [[nodiscard]] bool foundDiskFull() const { return diskFull_; }
  /// Whether the clean-up could not check all code of an attached process for breakpoints.
  [[nodiscard]] bool mayHaveLeftBreakpoints() const { return breakpointsRemain_; }

 private:
  Task<std::string> call(const char* command) { return agent_.call({command}); }

  AgentClient& agent_;
  Hooks hooks_;
  std::function<void()> onStarted_;
  std::string stopSignal_;
  std::chrono::duration<double> stopTimeout_{};
  bool diskFull_ = false;
  bool breakpointsRemain_ = false;
};

}  // namespace cudap::board
