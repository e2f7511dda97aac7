#pragma once

#include <map>
#include <string>
#include <vector>

#include "transport/machine.hpp"
#include "transport/process_list.hpp"

namespace cudap::transport {

/// A command with what only this machine can give it.
struct LocalCommand {
  /// With `errorsApart`, the process's standard error is read for as long as its output is.
  Command command;
  /// These variables are added to cudap's own.
  std::map<std::string, std::string> environment = {};
  /// The caller writes this to the process, and then closes its input.
  std::string input = {};
  /// Whether it ends with all that it has started even if cudap is killed. On Windows each does.
  bool endsWithCudap = false;
  /// If it ends in that way, this SocketListener's path is removed too.
  std::string socket = {};
};

/// Returns the command that runs a line of the user's in sh or in cmd.exe. The line stays off every
/// command line, since it may hold a password.
LocalCommand secretShellCommand(const std::string& line);
/// Returns the command that runs a ProxyCommand, which keeps its input for itself.
LocalCommand proxyShellCommand(const std::string& line);

/// Returns the text as one word of a command that the user is to type on this machine.
std::string quotedForUser(const std::string& text);

/// Runs processes on this machine. As under sshd, each gets a session or a console of its own, so
/// that a signal meant for cudap does not reach it.
class LocalMachine final : public Machine {
 public:
  Task<std::shared_ptr<Process>> start(Command command) override {
    command.errorsApart = false;
    return startLocal({std::move(command)});
  }
  Task<std::shared_ptr<Process>> startLocal(LocalCommand command);
  void close() override { processes_.close(); }

 private:
  ProcessList processes_;
};

}  // namespace cudap::transport
