#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "transport/async.hpp"
#include "transport/pipe.hpp"

// cudap's own process and the machine it runs on.
namespace cudap::transport {

/// The value of a variable of cudap's environment, or empty.
std::string environmentValue(const std::string& name);

std::string hostName();

/// Differs after any write to the file, and after its replacement. Empty if there is none.
std::string fileIdentity(const std::string& path);

bool inputIsTerminal();
bool outputIsTerminal();
bool errorsGoToTerminal();

/// Writes all of it to standard error, even if a Pipe on the same terminal has made that
/// non-blocking.
void printError(std::string_view text);

/// Replaces a leading `~` with the home folder.
std::string expandHome(const std::string& path);

struct TerminalSize {
  int columns = 80;
  int rows = 24;
};
TerminalSize terminalSize();

/// Has cudap's terminal pass every key on as it is, for as long as the result lives.
Finally makeTerminalRaw();

/// Has the terminal show nothing of what is typed, for as long as the result lives.
Finally hideTyping();

/// Runs the one thread's event loop.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  [[nodiscard]] Executor executor() const;
  [[nodiscard]] std::unique_ptr<Pipe> standardInput() const;
  [[nodiscard]] std::unique_ptr<Pipe> standardOutput() const;
  /// The terminal of cudap's input or, failing that, of its errors. Null if there is none.
  [[nodiscard]] std::unique_ptr<Pipe> terminal() const;

  /// Calls `handler` in place of dying of SIGINT, SIGTERM or SIGHUP.
  void onTermination(std::function<void()> handler);
  /// Whether the last of those was SIGINT.
  [[nodiscard]] bool gotCtrlC() const;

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
