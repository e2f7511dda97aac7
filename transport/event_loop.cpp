#include "transport/event_loop.hpp"

#include <csignal>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <openssl/crypto.h>

#include "transport/local/tty.hpp"

namespace cudap::transport {

namespace asio = boost::asio;

struct EventLoop::State {
  asio::io_context context{1};
  asio::signal_set signals{context};
  asio::signal_set resizes{context};
  asio::steady_timer sizeChecks{context};
  int lastSignal = 0;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {
  ignoreBrokenPipes();
  // A thread that `runBlocking` has abandoned may still be using OpenSSL when cudap exits.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
}

EventLoop::~EventLoop() = default;

Executor EventLoop::executor() const { return state_->context.get_executor(); }

std::unique_ptr<Pipe> EventLoop::standardInput() const { return openStandardStream(executor(), 0); }

std::unique_ptr<Pipe> EventLoop::standardOutput() const {
  return openStandardStream(executor(), 1);
}

std::unique_ptr<Pipe> EventLoop::standardError() const { return openStandardStream(executor(), 2); }

std::unique_ptr<Pipe> EventLoop::terminal() const { return openTerminal(executor()); }

void EventLoop::onTermination(std::function<void()> handler) {
  for (const int signal : terminationSignals()) state_->signals.add(signal);
  state_->signals.async_wait(
      [this, handler = std::move(handler)](boost::system::error_code error, int signal) {
        if (error) return;
        state_->lastSignal = signal;
        handler();
      });
}

bool EventLoop::gotCtrlC() const { return state_->lastSignal == SIGINT; }

Task<bool> EventLoop::resized() {
  boost::system::error_code error;
  if (resizeSignal() == 0) {
    const TerminalSize before = terminalSize();
    while (!error && terminalSize() == before) {
      state_->sizeChecks.expires_after(std::chrono::milliseconds(200));
      co_await state_->sizeChecks.async_wait(asio::redirect_error(asio::use_awaitable, error));
    }
    co_return !error;
  }
  state_->resizes.add(resizeSignal());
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
  state_->sizeChecks.cancel();
  context.restart();
  context.run_for(std::chrono::seconds(2));
  return context.stopped();
}

}  // namespace cudap::transport
