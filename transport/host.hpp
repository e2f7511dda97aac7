#pragma once

#include <functional>
#include <memory>
#include <string>

#include "transport/async.hpp"
#include "transport/pipe.hpp"

// cudap's own process and the machine it runs on.
namespace cudap::transport {

/// The value of a variable of cudap's environment, or empty.
std::string environmentValue(const std::string& name);

std::string hostName();

bool inputIsTerminal();

/// Replaces a leading `~` with the home folder.
std::string expandHome(const std::string& path);

struct TerminalSize {
  int columns = 80;
  int rows = 24;
};
TerminalSize terminalSize();

/// Has cudap's terminal pass every key on as it is, for as long as the result lives.
Finally makeTerminalRaw();

/// Runs the one thread's event loop.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  [[nodiscard]] Executor executor() const;
  [[nodiscard]] std::unique_ptr<Pipe> standardInput() const;
  [[nodiscard]] std::unique_ptr<Pipe> standardOutput() const;

  /// Calls `handler` in place of dying of SIGINT, SIGTERM or SIGHUP.
  void onTermination(std::function<void()> handler);

  /// Waits for the terminal's size to change. False once `run` has ended.
  Task<bool> resized();

  /// Runs `main` and then lets the remaining coroutines end. Returns false if some did not, and
  /// then they may still refer to the caller's objects.
  [[nodiscard]] bool run(Task<> main);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cudap::transport
