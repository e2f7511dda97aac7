#include "transport/host.hpp"

#include <csignal>
#include <cstdlib>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

namespace cudap::transport {

namespace asio = boost::asio;

std::string environmentValue(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::string hostName() { return asio::ip::host_name(); }

bool inputIsTerminal() { return ::isatty(STDIN_FILENO) != 0; }

std::string expandHome(const std::string& path) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return environmentValue("HOME") + path.substr(1);
}

TerminalSize terminalSize() {
  winsize size{};
  if (::ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return {size.ws_col, size.ws_row};
}

Finally makeTerminalRaw() {
  termios before{};
  if (::tcgetattr(STDIN_FILENO, &before) != 0) return Finally(nullptr);
  termios raw = before;
  ::cfmakeraw(&raw);
  ::tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  return Finally([before] { ::tcsetattr(STDIN_FILENO, TCSANOW, &before); });
}

struct EventLoop::State {
  asio::io_context context{1};
  asio::signal_set signals{context};
  asio::signal_set resizes{context};
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) { std::signal(SIGPIPE, SIG_IGN); }

EventLoop::~EventLoop() = default;

Executor EventLoop::executor() const { return state_->context.get_executor(); }

std::unique_ptr<Pipe> EventLoop::standardInput() const {
  return std::make_unique<Pipe>(executor(), ::dup(STDIN_FILENO));
}

std::unique_ptr<Pipe> EventLoop::standardOutput() const {
  return std::make_unique<Pipe>(executor(), ::dup(STDOUT_FILENO));
}

void EventLoop::onTermination(std::function<void()> handler) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) state_->signals.add(signal);
  state_->signals.async_wait(
      [handler = std::move(handler)](boost::system::error_code error, int /*signal*/) {
        if (!error) handler();
      });
}

Task<bool> EventLoop::resized() {
  state_->resizes.add(SIGWINCH);
  boost::system::error_code error;
  co_await state_->resizes.async_wait(asio::redirect_error(asio::use_awaitable, error));
  co_return !error;
}

bool EventLoop::run(Task<> main) {
  asio::io_context& context = state_->context;
  asio::co_spawn(context, std::move(main), [&context](const std::exception_ptr& error) {
    context.stop();
    if (error) std::rethrow_exception(error);
  });
  context.run();

  state_->signals.cancel();
  state_->resizes.cancel();
  context.restart();
  context.run_for(std::chrono::seconds(2));
  return context.stopped();
}

}  // namespace cudap::transport
