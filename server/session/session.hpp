#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/common/log.hpp"
#include "server/config/launch.hpp"
#include "server/debugger/debugger.hpp"
#include "transport/prompter.hpp"

namespace cudap::board {
class Board;
}

namespace cudap::session {

/// Hears all that the user should see of a debug run.
class Listener : public debugger::Observer {
 public:
  /// The program is held up until this returns.
  virtual Task<> programOutput(std::string text) = 0;
  /// Why the run ends, when neither the user nor the program ended it.
  virtual void failed(const std::string& cause) = 0;
  /// The last thing heard. All output is passed on and the board is clean.
  virtual void ended(std::optional<int> exitCode) = 0;
};

/// The life of one debug run.
class Session final : private debugger::Supervisor {
 public:
  Session(const Executor& executor, Log& log, Listener& listener);
  ~Session() override;

  /// Gets the board and the debugger ready. If it throws, nothing is left running. `prompter` may
  /// be null.
  Task<> launch(config::Launch launch, transport::Prompter* prompter);
  /// The program starts once it is launched and this has been called, in either order.
  Task<> configurationDone();
  /// Ends the run at any stage. Any number of callers may wait for it.
  Task<> end();

  debugger::Debugger& debugger() { return debugger_; }

 private:
  void programStarted(int pid) override;
  void interruptProgram() override;
  void debuggerSilent() override;
  Task<> provideLibraries(std::vector<std::string> paths) override;
  void programEnded(int exitCode) override;
  void debuggerFailed(const std::string& cause) override;

  Task<> prepare(transport::Prompter* prompter);
  Task<> startIfReady();
  /// Makes everything pending fail with `reason`, unless there is an earlier one.
  void stop(const Error& reason);
  Task<> cleanUp();

  Executor executor_;
  Listener& listener_;
  config::Launch launch_;
  std::unique_ptr<board::Board> board_;
  debugger::Debugger debugger_;

  enum class Stage { New, Launching, Launched, Started, LaunchFailed };
  Stage stage_ = Stage::New;
  bool configured_ = false;
  std::optional<Error> stopReason_;
  std::optional<int> exitCode_;
  Mutex cleaning_;
  bool clean_ = false;
  bool ended_ = false;
  Signal changed_;
};

}  // namespace cudap::session
