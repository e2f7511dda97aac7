#pragma once

#include <memory>
#include <string>

#include "transport/pipe.hpp"

// cudap talks to other programs of this machine through these, which are Unix sockets, or named
// pipes on Windows. Failures throw Error.
namespace cudap::transport {

/// Listens where only this account can connect. A Unix socket gets a new folder, which is removed
/// again.
class SocketListener {
 public:
  explicit SocketListener(const Executor& executor);
  /// Makes this folder, and not one with a new name in /tmp.
  SocketListener(const Executor& executor, std::string folder);
  ~SocketListener();

  [[nodiscard]] std::string path() const { return path_; }
  /// Returns null once the listener is closed.
  Task<std::unique_ptr<Pipe>> accept();
  void close();

 private:
  struct Acceptor;
  std::string path_;
  std::unique_ptr<Acceptor> acceptor_;
};

std::unique_ptr<Pipe> connectToSocket(const Executor& executor, const std::string& path);

/// Returns the socket of the SSH agent that ssh uses if nothing names one. Only Windows has one.
std::string defaultAgentSocket();

/// Bounds what a TCP socket takes but has not sent yet, where the operating system can do that.
void limitUnsentBytes(int socket, int bytes);

}  // namespace cudap::transport
