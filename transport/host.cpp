#include "transport/host.hpp"

#include <csignal>
#include <cstdlib>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/signal_set.hpp>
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

struct EventLoop::State {
  asio::io_context context{1};
  asio::signal_set signals{context};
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

bool EventLoop::run(Task<> main) {
  asio::io_context& context = state_->context;
  asio::co_spawn(context, std::move(main), [&context](const std::exception_ptr& error) {
    context.stop();
    if (error) std::rethrow_exception(error);
  });
  context.run();

  state_->signals.cancel();
  context.restart();
  context.run_for(std::chrono::seconds(2));
  return context.stopped();
}

}  // namespace cudap::transport
