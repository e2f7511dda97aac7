#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/board/credentials.hpp"
#include "server/board/guard.hpp"
#include "server/board/host_side.hpp"
#include "server/board/library_cache.hpp"
#include "server/board/probe.hpp"
#include "server/board/terminal.hpp"
#include "server/common/log.hpp"
#include "server/config/launch.hpp"
#include "server/config/target.hpp"
#include "transport/machine.hpp"
#include "transport/prompter.hpp"

namespace cudap::board {

struct Prepared : config::Target {
  std::shared_ptr<transport::Process> debugger;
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
  LibraryCache& libraries() { return libraries_; }
  /// Ends all that was started, passes on the last output and hangs up. It cancels `prepare`.
  Task<> release();

 private:
  Task<> connect(const config::Launch& launch, transport::Prompter* prompter);
  Task<> deploy(std::string localPath, std::string boardPath, std::string boardSha256);
  /// Starts the server on the board, for a gdb on cudap's machine.
  Task<> reachFromHost(const config::Launch& launch, const Layout& layout, Prepared& prepared);

  Executor executor_;
  Log& log_;
  std::function<void(const std::string&)> notice_;
  std::optional<Credentials> credentials_;
  std::shared_ptr<transport::Machine> machine_;
  Guard guard_;
  Terminal terminal_;
  HostSide host_;
  LibraryCache libraries_;
};

}  // namespace cudap::board
