#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/board/guard.hpp"
#include "server/board/terminal.hpp"
#include "server/common/log.hpp"
#include "server/config/launch.hpp"
#include "transport/machine.hpp"
#include "transport/prompter.hpp"

namespace cudap::board {

/// A running gdb and what it needs to know of the board.
struct Prepared {
  std::shared_ptr<transport::Process> debugger;
  std::string program;
  /// A command that becomes the program.
  std::string wrapper;
  /// A shell line that starts the debug server on its stdio. Empty if there is no server.
  std::string serverCommand;
  /// A file with the user's initCommands. Empty if there are none.
  std::string initScript;
};

/// The machine that the program runs on, from the login to the last process's end.
class Board {
 public:
  struct Hooks {
    std::function<void(const std::string&)> notice;
    Terminal::Sink output;
    /// The board can no longer be used, and why.
    std::function<void(const std::string&)> lost;
  };

  Board(const Executor& executor, Log& log, const Hooks& hooks);

  /// `launch` must outlive the call. `prompter` may be null.
  Task<Prepared> prepare(const config::Launch& launch, transport::Prompter* prompter);
  /// Once `prepare` has returned.
  transport::Machine& machine() { return *machine_; }
  Guard& guard() { return guard_; }
  /// Ends all that was started, passes on the last output and hangs up. It cancels `prepare`.
  Task<> release();

 private:
  Task<> connect(const config::Launch& launch, transport::Prompter* prompter);
  Task<> deploy(std::string localPath, std::string boardPath, std::string boardSha256);
  /// Returns the file's path.
  Task<std::string> addRunFile(std::string name, std::string text);

  Executor executor_;
  Log& log_;
  std::function<void(const std::string&)> notice_;
  std::shared_ptr<transport::Machine> machine_;
  Guard guard_;
  Terminal terminal_;
};

}  // namespace cudap::board
