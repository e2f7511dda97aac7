#include "transport/host.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

namespace cudap::transport {

namespace asio = boost::asio;

namespace {

int terminalDescriptor() { return inputIsTerminal() ? STDIN_FILENO : STDERR_FILENO; }

Finally changeTerminal(int descriptor, void (*change)(termios*)) {
  termios before{};
  if (::tcgetattr(descriptor, &before) != 0) return Finally(nullptr);
  termios after = before;
  change(&after);
  ::tcsetattr(descriptor, TCSANOW, &after);
  return Finally([descriptor, before] { ::tcsetattr(descriptor, TCSANOW, &before); });
}

}  // namespace

std::string environmentValue(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

std::string fileIdentity(const std::string& path) {
  struct stat status {};
  std::error_code absent;
  const auto written = std::filesystem::last_write_time(path, absent).time_since_epoch().count();
  if (::stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_ctime, written);
}

std::string hostName() { return asio::ip::host_name(); }

bool inputIsTerminal() { return ::isatty(STDIN_FILENO) != 0; }

bool outputIsTerminal() { return ::isatty(STDOUT_FILENO) != 0; }

bool errorsGoToTerminal() { return ::isatty(STDERR_FILENO) != 0; }

void printError(std::string_view text) {
  while (!text.empty()) {
    pollfd writable{STDERR_FILENO, POLLOUT, 0};
    ::poll(&writable, 1, -1);
    const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::string expandHome(const std::string& path) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return environmentValue("HOME") + path.substr(1);
}

TerminalSize terminalSize() {
  winsize size{};
  if (::ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return {size.ws_col, size.ws_row};
}

Finally makeTerminalRaw() { return changeTerminal(STDIN_FILENO, ::cfmakeraw); }

Finally hideTyping() {
  return changeTerminal(terminalDescriptor(),
                        [](termios* modes) { modes->c_lflag &= ~tcflag_t{ECHO}; });
}

struct EventLoop::State {
  asio::io_context context{1};
  asio::signal_set signals{context};
  asio::signal_set resizes{context};
  int lastSignal = 0;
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

std::unique_ptr<Pipe> EventLoop::terminal() const {
  if (::isatty(terminalDescriptor()) == 0) return nullptr;
  return std::make_unique<Pipe>(executor(), ::dup(terminalDescriptor()));
}

void EventLoop::onTermination(std::function<void()> handler) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) state_->signals.add(signal);
  state_->signals.async_wait(
      [this, handler = std::move(handler)](boost::system::error_code error, int signal) {
        if (error) return;
        state_->lastSignal = signal;
        handler();
      });
}

bool EventLoop::gotCtrlC() const { return state_->lastSignal == SIGINT; }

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
