#pragma once

#include <memory>
#include <string>

#include "server/support/async/task.hpp"

namespace cudap::transport {

/// Owns a pipe, a socket, a terminal or a file. If a task is cancelled, its read or write throws
/// `Error::cancelled()`. transport/local has the code for each operating system.
class Pipe {
 public:
  struct Stream;

  Pipe(const Executor& executor, int descriptor);
  explicit Pipe(std::unique_ptr<Stream> stream);
  ~Pipe();

  /// Returns an empty string at the end of input, and once the pipe is closed.
  Task<std::string> read();
  /// Returns false if nobody reads the other end any more.
  Task<bool> write(std::string bytes);
  void close();

 private:
  std::unique_ptr<Stream> stream_;
};

}  // namespace cudap::transport
