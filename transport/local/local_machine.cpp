#include "transport/local/local_machine.hpp"

#include <fmt/core.h>

#include "server/support/async/async_event.hpp"
#include "transport/local/child.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::transport {
namespace {

/// Holds the end of what a process has written to its standard error.
struct ErrorTail {
  std::unique_ptr<Pipe> pipe;
  std::string text;
  bool complete = false;
  AsyncEvent ended;
};

Task<> collectErrorTail(std::shared_ptr<ErrorTail> tail) {
  constexpr std::size_t kept = 2000;
  for (;;) {
    const std::string more = co_await tail->pipe->read();
    if (more.empty()) break;
    tail->text += more;
    tail->text.erase(0, tail->text.size() - std::min(tail->text.size(), kept));
  }
  tail->complete = true;
  tail->ended.notify();
}

class LocalProcess final : public Process {
 public:
  LocalProcess(const Executor& executor, const LocalCommand& command)
      : child_(Child::start(executor, command)) {
    if (!child_->errors) return;
    errors_ = std::make_shared<ErrorTail>();
    errors_->pipe = std::move(child_->errors);
    spawn(executor, collectErrorTail(errors_));
  }
  ~LocalProcess() override { close(); }

  Task<std::string> read() override {
    std::string bytes = co_await child_->output->read();
    if (bytes.empty() && errors_) {
      // A daemon that the command has started may keep its standard error open.
      const std::function<bool()> complete = [this] { return errors_->complete; };
      co_await errors_->ended.until(complete, std::chrono::milliseconds(500));
    }
    if (closed_) throw Error::cancelled();
    co_return bytes;
  }

  Task<bool> write(std::string bytes) override {
    const bool taken = co_await child_->input->write(std::move(bytes));
    if (closed_) throw Error::cancelled();
    co_return taken;
  }

  Task<> closeInput() override {
    child_->input->close();
    co_return;
  }

  Task<int> wait() override {
    if (closed_) throw Error::cancelled();
    const int status = co_await child_->wait();
    if (closed_) throw Error::cancelled();
    co_return status;
  }

  void close() override {
    if (std::exchange(closed_, true)) return;
    child_->input->close();
    child_->output->close();
    if (errors_) errors_->pipe->close();
    child_->hangUp();
  }

  [[nodiscard]] std::string errors() const override { return errors_ ? errors_->text : ""; }

 private:
  std::unique_ptr<Child> child_;
  std::shared_ptr<ErrorTail> errors_;
  bool closed_ = false;
};

}  // namespace

Error notOnPath(const std::string& name) {
  const char* openSsh = hostSystem == System::Windows
                            ? "Add \"OpenSSH Client\" under Optional features in Windows' settings."
                            : "Install the OpenSSH client (openssh-client).";
  return {Error::Kind::Board, fmt::format("`{}` is not on this machine's PATH.", name),
          name.starts_with("ssh") ? openSsh : "Install it, or add its folder to PATH."};
}

Task<std::shared_ptr<Process>> LocalMachine::startLocal(LocalCommand command) {
  const Executor executor = co_await boost::asio::this_coro::executor;
  processes_.throwIfClosed();
  auto started = std::make_shared<LocalProcess>(executor, command);
  processes_.add(started);
  co_return started;
}

}  // namespace cudap::transport
