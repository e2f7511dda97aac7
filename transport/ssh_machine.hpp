#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "transport/local_machine.hpp"
#include "transport/machine.hpp"
#include "transport/prompter.hpp"
#include "transport/ssh/settings.hpp"

namespace cudap::transport {

namespace ssh {
class Agent;
class Connection;
}  // namespace ssh

/// A machine at the far end of one SSH connection, with a channel for each process.
class SshMachine final : public Machine {
 public:
  using Trace = std::function<void(std::string_view)>;

  SshMachine(const Executor& executor, Trace trace);
  ~SshMachine() override;

  /// Reaches the host, checks its key and logs in.
  Task<> connect(ssh::Destination destination, Prompter& prompter);

  Task<std::shared_ptr<Process>> start(Command command) override;
  void close() override;

 private:
  /// Returns the host's key.
  Task<std::string> shakeHands(ssh::Settings settings, std::string algorithms);

  Trace trace_;
  /// Runs OpenSSH's tools.
  LocalMachine here_;
  std::shared_ptr<ssh::Connection> connection_;
  std::unique_ptr<ssh::Agent> agent_;
  Mutex opening_;
};

}  // namespace cudap::transport
