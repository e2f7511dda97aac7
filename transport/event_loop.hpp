#pragma once

#include <functional>
#include <memory>

#include "server/support/async/task.hpp"
#include "transport/pipe.hpp"

namespace cudap::transport {

/// Owns the event loop, on whose one thread all of cudap's coroutines run.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  [[nodiscard]] Executor executor() const;
  [[nodiscard]] std::unique_ptr<Pipe> standardInput() const;
  [[nodiscard]] std::unique_ptr<Pipe> standardOutput() const;
  [[nodiscard]] std::unique_ptr<Pipe> standardError() const;
  /// Opens the terminal of cudap's standard input, or else of its standard error. Returns null if
  /// neither is one.
  [[nodiscard]] std::unique_ptr<Pipe> terminal() const;

  /// Calls `handler` at the first of the `terminationSignals`, which then no longer end the
  /// process.
  void onTermination(std::function<void()> handler);
  /// Whether the signal that called the handler was SIGINT.
  [[nodiscard]] bool gotCtrlC() const;

  /// Waits for the terminal's size to change. Returns false once `run` has ended.
  Task<bool> resized();

  /// Runs `main` and then lets the remaining coroutines end. Returns false if some did not, and
  /// then they may still refer to the caller's objects.
  [[nodiscard]] bool run(Task<> main);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cudap::transport
