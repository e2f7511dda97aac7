#pragma once

#include <memory>
#include <string>

#include "server/board/agent/agent_client.hpp"
#include "server/board/process/output_relay.hpp"
#include "server/support/async/mutex.hpp"

namespace cudap::board {

/// The program's own terminal on the board. Its output never shares a stream with gdb's, and
/// arrives line by line, because the C library does not hold back what goes to a terminal.
class Terminal {
 public:
  /// `sink` gets whole UTF-8 characters, and no empty string.
  Terminal(TaskGroup& tasks, OutputRelay::Sink sink) : tasks_(tasks), sink_(std::move(sink)) {}

  /// An interactive terminal echoes its input, and ends lines with a carriage return too.
  void open(AgentClient& agent, bool interactive);
  /// Waits if the program has much input that it has not read.
  Task<> type(std::string bytes);
  void resize(int columns, int rows) { stream_->resize(columns, rows); }
  /// Returns the end of the output, once that `isEnough` or a moment has passed.
  Task<std::string> lastOutput(std::function<bool(std::string_view)> isEnough);
  void forgetOutput() { last_.clear(); }
  Task<> drain() { return relay_.drain(); }

 private:
  Task<> passOn(std::string chunk);

  TaskGroup& tasks_;
  OutputRelay::Sink sink_;
  std::shared_ptr<AgentStream> stream_;
  OutputRelay relay_;
  /// This is the start of a character whose end has yet to arrive.
  std::string unfinished_;
  std::string last_;
  AsyncEvent grown_;
  Mutex typing_;
};

}  // namespace cudap::board
