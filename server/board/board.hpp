#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "server/board/agent/agents.hpp"
#include "server/board/deploy/file_session.hpp"
#include "server/board/files/library_cache.hpp"
#include "server/board/files/source_files.hpp"
#include "server/board/probe/launch_probe.hpp"
#include "server/board/process/child_processes.hpp"
#include "server/board/process/editor_terminal.hpp"
#include "server/board/process/host_side.hpp"
#include "server/board/process/runner.hpp"
#include "server/board/process/terminal.hpp"
#include "server/board/process/watchdog.hpp"
#include "server/config/launch.hpp"
#include "server/support/build_message.hpp"
#include "server/support/log.hpp"

namespace cudap::board {

/// The public interface of the board library: all that a run has on the program's machine, from the
/// probe to the end of the last process.
///
/// Its life is the steps of a launch, which a backend of the session chooses, then any number of
/// calls of `resetForRestart`, and then `release`. The owner joins the task group after that, and
/// only then destroys the board.
class Board {
 public:
  static constexpr const char* scriptShell = "/bin/sh";

  struct Hooks {
    std::function<void(const std::string&)> notice;
    /// Gets what a step is doing, and how far it is if that is known.
    std::function<void(const std::string&, std::optional<int> percent)> progress;
    std::function<void(const BuildMessage&)> buildOutput;
    /// Waits until the notices so far are on their way.
    std::function<Task<>()> flushNotices;
    OutputRelay::Sink output;
    EditorTerminal::Opener openTerminal;
    /// Gets the cause if an agent or the link to it ends before `release`.
    std::function<void(const std::string&)> onLost;
    Watchdog::Hooks watchdog;
    std::function<void(const ChildProcess&)> onChild;
  };

  /// All arguments but the hooks must outlive the board. The steps add to `launch` what they learn
  /// for `env` and `sourceMap`. For a child's run, `parent` must live until `release` has returned.
  /// It is null for any other.
  Board(TaskGroup& tasks, Log& log, BoardConnection& connection, config::Launch& launch,
        const Hooks& hooks, Board* parent);

  /// This is the only step of a child's run. All else is as its parent's steps have left it.
  Task<> joinParent(const ChildProcess& child);

  /// This is the first step. It enters the container, if there is one.
  Task<> startAgents(Watchdog::Options options);
  /// Whether the configuration has anything for `buildAndDeploy` to do.
  [[nodiscard]] bool hasProjectWork() const;
  Task<> buildAndDeploy();
  /// Fills `paths`, and throws an Error for whatever would stop the launch.
  Task<> probe(AttachTarget process);
  void openTerminal();
  /// Uploads the program if it is deployed, and keeps other launches from replacing it.
  Task<> provideProgram();
  /// Does the same for a program that is to be started, and readies `launcher`.
  Task<> provideProgramAndLauncher();
  /// Makes the program's input or a dump appear in the run's folder under `name`, and returns its
  /// path there, or an empty string if there is none. `boardPath` is where the probe found it.
  Task<std::string> provideInput(const config::LocalOrBoardPath& input, std::string boardPath,
                                 const char* name);

  /// Runs the program to its end with no debugger, and returns its exit status.
  Task<int> runProgram(RunOptions options);
  /// Returns false if the board has no such file.
  Task<bool> download(std::string boardPath, std::string localPath);

  /// Whether a new launch would leave the same files on the board, as far as is known here.
  [[nodiscard]] bool filesAreCurrent() const;
  /// Ends only the program, which gdb has been told to detach from. Returns whether the program can
  /// be run again as it is.
  Task<bool> resetForRestart() {
    terminal_.forgetOutput();
    return watchdog_.resetForRestart();
  }
  /// Ends all that was started, and passes on the last output. A step in progress fails.
  Task<> release();

  [[nodiscard]] const config::Launch& launch() const { return launch_; }
  [[nodiscard]] const BoardPaths& paths() const { return paths_; }
  /// gdb finds separate debug information in these folders, on its own machine.
  [[nodiscard]] const std::vector<std::string>& debugFolders() const { return debugFolders_; }
  /// Returns where the local `program` and each entry of `deploy` are on the board.
  [[nodiscard]] std::vector<config::Deployment> copies() const;
  /// Whether gdb starts a shell, which then becomes the program, since that is a script.
  [[nodiscard]] bool launchesScript() const { return launchesScript_; }
  /// This command becomes the program.
  [[nodiscard]] std::string launcher() { return agent().program() + " launch"; }
  /// This agent runs the debugger and the program.
  AgentClient& agent() { return agents_.target(); }
  /// This one runs in the same place, but never as root.
  AgentClient& userAgent() { return agents_.user(); }
  TaskGroup& tasks() { return tasks_; }
  Watchdog& watchdog() { return watchdog_; }
  ChildProcesses& children() { return children_; }
  /// A child writes to its parent's terminal.
  Terminal& terminal() { return parent_ != nullptr ? parent_->terminal_ : terminal_; }
  HostSide& host() { return host_; }
  LibraryCache& libraries() { return libraries_; }
  SourceFiles& sources() { return sources_; }

 private:
  /// Keeps the program in its place until the run ends, and returns its stamp. That is empty if
  /// another launch is replacing it, or if it is not a copy of the version with `localStamp`.
  Task<std::string> lockProgram(std::string localStamp);
  Task<> provideDebugFiles();
  Task<bool> programIsScript();
  /// Returns the text about the stack of a program that has crashed with no debugger, if there is
  /// one.
  Task<std::string> readBacktrace();
  /// Uploads the program under a name of this run's own, which `paths` gets.
  Task<> uploadUnderPrivateName();
  [[nodiscard]] ProgressHook progressOf(std::string doing) const;
  Task<> showOutput(std::string text);

  TaskGroup& tasks_;
  Log& log_;
  config::Launch& launch_;
  Hooks hooks_;
  Board* parent_;
  Agents agents_;
  /// If the program is in a container, this is what can be learnt only outside it.
  ScriptValues containerHostFacts_;
  Watchdog watchdog_;
  ChildProcesses children_;
  Terminal terminal_;
  EditorTerminal editorTerminal_;
  Runner runner_;
  HostSide host_;
  LibraryCache libraries_;
  SourceFiles sources_;
  UploadCache uploads_;
  std::optional<FileSession> files_;
  /// This holds the lock on the program.
  std::optional<FileService> programLock_;
  bool programIsCurrent_ = false;
  bool launchesScript_ = false;
  BoardPaths paths_;
  std::vector<std::string> debugFolders_;
  /// These identify the local files as they were when the board was probed.
  std::string programIdentity_;
  std::string inputIdentity_;
  bool released_ = false;
};

}  // namespace cudap::board
