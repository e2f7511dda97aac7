#include "transport/async.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace cudap {

namespace asio = boost::asio;

void spawn(const Executor& executor, Task<> task) {
  asio::post(executor, [executor, task = std::move(task)]() mutable {
    asio::co_spawn(executor, std::move(task), [](const std::exception_ptr& error) {
      if (error) std::rethrow_exception(error);
    });
  });
}

Task<> yield() {
  const Executor executor = co_await asio::this_coro::executor;
  co_await asio::post(executor, asio::use_awaitable);
}

Task<> together(std::vector<Task<>> tasks) {
  const Executor executor = co_await asio::this_coro::executor;
  std::vector<std::exception_ptr> failures(tasks.size());
  std::size_t left = tasks.size();
  Signal ended;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    asio::co_spawn(executor, std::move(tasks[i]), [&, i](std::exception_ptr failure) {
      failures[i] = std::move(failure);
      --left;
      ended.notify();
    });
  }
  while (left > 0) co_await ended.wait();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

struct Alarm::State {
  asio::steady_timer timer;
  std::function<void()> ring;
};

Alarm::Alarm(const Executor& executor, Clock::duration delay, std::function<void()> ring)
    : state_(std::make_shared<State>(State{asio::steady_timer(executor, delay), std::move(ring)})) {
  state_->timer.async_wait([weak = std::weak_ptr(state_)](boost::system::error_code /*error*/) {
    if (const auto state = weak.lock()) state->ring();
  });
}

Alarm::~Alarm() = default;

/// A timer that never expires: cancelling it wakes all who wait.
struct Signal::State : asio::steady_timer {
  explicit State(const Executor& executor)
      : asio::steady_timer(executor, Clock::time_point::max()) {}
};

void Signal::notify() {
  if (state_) state_->cancel();
}

Task<> Signal::wait() {
  const Executor executor = co_await asio::this_coro::executor;
  if (!state_) state_ = std::make_shared<State>(executor);
  boost::system::error_code cancelled;
  co_await state_->async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
}

Task<> Signal::until(std::function<bool()> condition) {
  while (!condition()) co_await wait();
}

Task<bool> Signal::until(std::function<bool()> condition, Clock::duration limit) {
  const Executor executor = co_await asio::this_coro::executor;
  bool late = false;
  const Alarm alarm(executor, limit, [&] {
    late = true;
    notify();
  });
  while (!condition() && !late) co_await wait();
  co_return condition();
}

Task<Finally> Mutex::lock() {
  const unsigned ticket = nextTicket_++;
  while (serving_ != ticket) co_await advanced_.wait();
  co_return Finally([this] {
    ++serving_;
    advanced_.notify();
  });
}

}  // namespace cudap
