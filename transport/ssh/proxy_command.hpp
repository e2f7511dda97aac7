#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "transport/local/local_machine.hpp"
#include "transport/local/local_socket.hpp"
#include "transport/prompter.hpp"

// A ProxyCommand has no terminal, so an ssh in it gets cudap itself as its SSH_ASKPASS program.
// That sends the question as a line to the first cudap's socket, and gets "=ANSWER" or nothing
// back.
namespace cudap::transport::ssh {

/// A running ProxyCommand, whose input and output lead to the SSH server. When its output ends,
/// `read` throws an Error with what it wrote to its standard error.
class ProxyCommand final : public Process {
 public:
  using Ask = std::function<Task<std::optional<std::string>>(Question)>;

  static Task<std::shared_ptr<ProxyCommand>> start(LocalMachine& local, std::string shellLine);
  explicit ProxyCommand(const Executor& executor) : questions_(executor) {}

  /// Passes the questions of an ssh in the command to `ask`, until the task is cancelled. Later
  /// questions are declined, so nothing refers to `ask` after that.
  Task<> answerQuestions(Ask ask);

  Task<std::string> read() override;
  Task<bool> write(std::string bytes) override { return proxy_->write(std::move(bytes)); }
  Task<> closeInput() override { return proxy_->closeInput(); }
  Task<int> wait() override { return proxy_->wait(); }
  void close() override;

 private:
  SocketListener questions_;
  std::shared_ptr<Process> proxy_;
};

/// Whether an ssh in a ProxyCommand has started this cudap to ask a question.
bool isAskpassForProxy();
/// Asks the cudap that runs the ProxyCommand, and stores its answer if it has one.
Task<> askThroughProxy(std::string question, std::optional<std::string>& answer);

}  // namespace cudap::transport::ssh
