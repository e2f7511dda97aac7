#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/board/connection/board_connection.hpp"
#include "server/session/backends/backend.hpp"
#include "server/session/child_sessions.hpp"

namespace cudap::session {

/// One gdb, with the agent and the terminal that it has on the board. It serves one inferior at
/// a time, and outlives each. Without a debugger, it has all but gdb.
///
/// Its life is `prepare`, a `load` for each inferior, `release`, and `shutDown`.
class DebugServer {
 public:
  /// The inferior that is being served gets what the watchdog finds.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void onBoardLost(const std::string& cause) = 0;
    /// These two are repeated every 2 s.
    virtual void onProgramGone() = 0;
    virtual void onServerGone() = 0;
    virtual void onServerLine(const std::string& line) = 0;
  };

  /// All references must outlive the server. `parent` is null unless it serves a child.
  DebugServer(const Executor& executor, Log& log, SessionEvents& events,
              board::BoardConnection& connection, const config::Launch& launch,
              BackendFactory backendFactory, board::Board* parent = nullptr);

  /// The observer must live until it is replaced, or until `shutDown` has returned.
  void setObserver(Observer& observer) { observer_ = &observer; }
  /// Logs in if need be, gets the board ready and starts gdb. `prompter` may be null.
  Task<> prepare(transport::Prompter* prompter);
  /// Connects the debugger to gdb, and gives it the target.
  Task<> load(debugger::Debugger& debugger);
  /// Whether the server could run the program again for this configuration.
  [[nodiscard]] bool canServe(const config::Launch& launch) const;
  /// Ends all that was started and the children's sessions, and passes on the last output. A
  /// pending `prepare` fails.
  Task<> release();
  /// After `release`, this ends the server's coroutines, so that it can be destroyed.
  Task<> shutDown();

  // These three use streams that the next inferior will use too. So they run to their end in the
  // server's task group, even if the caller is cancelled.
  Task<> type(std::string bytes);
  Task<std::vector<board::BoardFile>> findSources(std::vector<std::string> paths);
  Task<std::string> readSource(std::string path);
  Task<std::vector<std::string>> readRanges(std::string path, std::vector<elf::Range> ranges);

  /// Returns the configuration with what the board has added to it.
  [[nodiscard]] const config::Launch& launch() const { return launch_; }
  /// The board and the backend exist once the login has succeeded.
  [[nodiscard]] bool hasBoard() const { return board_.has_value(); }
  board::Board& board() { return *board_; }
  Backend& backend() { return *backend_; }
  [[nodiscard]] const std::shared_ptr<ChildSessions>& childSessions() const {
    return childSessions_;
  }

 private:
  board::Board::Hooks boardHooks();
  Task<> throwOnceReleased();

  TaskGroup tasks_;
  Log& log_;
  SessionEvents& events_;
  board::BoardConnection& connection_;
  const config::Launch requested_;
  config::Launch launch_;
  BackendFactory backendFactory_;
  board::Board* parent_;
  Observer* observer_ = nullptr;
  std::optional<board::Board> board_;
  std::unique_ptr<Backend> backend_;
  std::shared_ptr<ChildSessions> childSessions_;
  std::optional<debugger::MiStream> stream_;
  enum class Stage { Open, Releasing, Released };
  Stage stage_ = Stage::Open;
  AsyncEvent stageChanged_;
};

}  // namespace cudap::session
