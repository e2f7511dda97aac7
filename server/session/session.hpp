#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/config/launch.hpp"
#include "server/debugger/debugger.hpp"
#include "server/session/session_events.hpp"
#include "server/support/log.hpp"
#include "transport/prompter.hpp"

namespace cudap::board {
class Board;
class BoardConnection;
}  // namespace cudap::board

namespace cudap::session {

class ChildClaim;
class ChildSessions;
class DebugServer;
class Inferior;

/// The public interface of the session library: what the editor sees as one session. It owns the
/// user's breakpoints, and three objects of which each outlives the next:
///
///   BoardConnection   the login        A restart keeps it if the board is the same.
///   DebugServer       one gdb          A restart keeps it if nothing has changed.
///   Inferior          one program      A restart always makes a new one.
///
/// Only a restart replaces these, and it joins their coroutines before it destroys them. The
/// session's life is `launch`, any number of restarts, `end`, and `shutDown`.
class Session {
 public:
  /// `connection` is a login to use in place of a new one. The session closes it at its end.
  Session(const Executor& executor, Log& log, SessionEvents& events,
          std::shared_ptr<board::BoardConnection> connection = nullptr);
  ~Session();

  /// Gets the board and the debugger ready. If that fails, nothing is left running and the session
  /// ends. `prompter` may be null.
  Task<> launch(config::Launch launch, transport::Prompter* prompter);
  /// In place of `launch`, this gets only the board ready, for work that needs no program.
  Task<> openBoard(config::Launch launch, transport::Prompter* prompter);
  /// In place of `launch`, this debugs a child that waits in another session, with that session's
  /// login and configuration. This session ends when that one does, if not before.
  Task<> attachToChild(Session& parent, int id);
  /// Lets a child run that no session will attach to. Returns false if it does not wait.
  bool releaseChild(int id);
  /// The program starts once it is launched and this has been called, in either order.
  Task<> configurationDone();
  /// Ends the program and launches it anew with the same breakpoints. The program waits for
  /// `configurationDone`. If the new launch fails, the session ends.
  Task<> restart(config::Launch launch, transport::Prompter* prompter);
  /// Ends the session at any stage. Any number of callers may wait for it.
  ///
  /// A launched program always ends. An attached process lives on, unless the first caller gives
  /// true for `terminateProgram`. A child ends, unless that caller gives false.
  Task<> end(std::optional<bool> terminateProgram = std::nullopt);
  /// Ends the session and all its coroutines, so that it can be destroyed. No other call may be
  /// pending, except in `inferiorTasks`.
  Task<> shutDown();

  /// Whether the program runs, under a debugger or by itself.
  [[nodiscard]] bool running() const;
  /// Gives the program a line of input, or the end of its input for "^D".
  Task<> type(std::string line);
  /// Returns the current inferior's debugger, which a restart destroys. After the end of the
  /// session it is closed, but still answers.
  debugger::Debugger& debugger();
  /// Whatever uses `debugger` while a restart may come must run in this group.
  TaskGroup& inferiorTasks();
  /// After a launch with `noDebug`, a tool can run the program through this, in place of
  /// `configurationDone`, and fetch its results before the session ends.
  board::Board& board();

 private:
  std::unique_ptr<Inferior> makeInferior();
  [[nodiscard]] bool hasBoard() const;
  void requireFirstLaunch() const;
  /// Ends the session if the steps fail, and keeps `end` from finishing before them.
  Task<> superviseLaunch(Task<> steps);
  Task<> launchFirst(std::unique_ptr<DebugServer> server, transport::Prompter* prompter);
  Task<> endWithParent(std::shared_ptr<ChildSessions> siblings);
  Task<> replaceInferior(config::Launch launch, transport::Prompter* prompter);
  /// Returns false if the server turns out not to be reusable.
  Task<bool> restartInSameServer();
  Task<> restartInNewServer(config::Launch launch, transport::Prompter* prompter);
  /// Puts a new inferior on `server_`, and returns the one that has ended.
  std::unique_ptr<Inferior> swapInferior();

  TaskGroup tasks_;
  Log& log_;
  SessionEvents& events_;
  debugger::BreakpointTable breakpoints_;
  debugger::KnownSources knownSources_;
  std::shared_ptr<board::BoardConnection> connection_;
  /// A child's session holds this until its end.
  std::unique_ptr<ChildClaim> claim_;
  /// This is null until the launch.
  std::unique_ptr<DebugServer> server_;
  std::unique_ptr<Inferior> inferior_;
  /// Whether a launch or a restart is in progress.
  bool launching_ = false;
  AsyncEvent launchEnded_;
  bool ending_ = false;
  bool ended_ = false;
};

}  // namespace cudap::session
