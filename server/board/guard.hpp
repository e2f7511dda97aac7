#pragma once

#include <functional>
#include <memory>
#include <string>

#include "transport/machine.hpp"

namespace cudap::board {

/// cudap's end of scripts/guard.sh, which pauses the program and ends whatever this run started.
class Guard {
 public:
  /// `onLost` gets the cause if the guard or the link to it ends unasked.
  Guard(Executor executor, std::function<void(const std::string&)> onLost);

  /// What holds the program, and must be told to let go: gdb, its server if gdb is elsewhere, or
  /// nothing.
  enum class Holder { Gdb, Server, None };
  struct Duty {
    /// Empty if the program is to live on.
    std::string stopSignal;
    /// Whether it also cleans up when the link only goes silent.
    bool heartbeats = false;
    Holder holder = Holder::Gdb;
  };
  /// Does nothing if it has started.
  Task<> start(transport::Machine& machine, Duty duty);

  /// Marks this run's processes.
  [[nodiscard]] const std::string& token() const { return token_; }
  /// This run's private folder on the board. Its name needs no quoting, as gdbserver requires.
  [[nodiscard]] std::string folder() const { return "/tmp/cudap-" + token_; }

  /// Names the program.
  void watch(int pid);
  /// Sends the program SIGSTOP.
  void pause();
  /// Sends it SIGCONT.
  void release();
  /// With no debugger: sends the program's process group SIGINT, as Ctrl+C would.
  void interrupt();
  /// Sends the debug server SIGCHLD, which does nothing unless it has slept through one.
  ///
  /// cuda-gdbserver waits for SIGCHLD in sigsuspend, and starts a second thread that blocks the
  /// signal only once it runs. On a busy board that thread can take the program's first SIGCHLD,
  /// and the server then sleeps for ever.
  void wakeServer();
  /// Where the server must write its process id.
  [[nodiscard]] std::string serverIdFile() const { return folder() + "/server"; }
  /// Has the guard clean up, and waits a bounded time for that.
  Task<> finish();

 private:
  void order(const std::string& line);
  Task<> sendOrders(bool heartbeats);
  Task<> listen();

  Executor executor_;
  std::function<void(const std::string&)> onLost_;
  std::string token_;
  std::shared_ptr<transport::Process> process_;
  std::string orders_;
  bool finishing_ = false;
  bool running_ = false;
  Signal changed_;
};

}  // namespace cudap::board
