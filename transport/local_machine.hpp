#pragma once

#include "transport/machine.hpp"

namespace cudap::transport {

/// This machine. As under sshd, each process gets a session of its own, so that a signal meant
/// for cudap's process group does not reach it.
class LocalMachine final : public Machine {
 public:
  Task<std::shared_ptr<Process>> start(Command command) override;
  void close() override;

 private:
  std::vector<std::weak_ptr<Process>> processes_;
  bool closed_ = false;
};

}  // namespace cudap::transport
