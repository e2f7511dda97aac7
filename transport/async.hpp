#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <utility>  // Asio 1.81 uses std::exchange without including it.
#include <vector>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>

// The few ways in which cudap's coroutines wait for each other, all on one thread.
//
// A wait is cancelled by closing what it waits on, which makes it throw.
//
// g++ 12.2 miscompiles an aggregate temporary or a `?:` inside `co_await`, and `co_await` inside a
// condition. Give each a name first.
namespace cudap {

template <class Result = void>
using Task = boost::asio::awaitable<Result>;
using Executor = boost::asio::any_io_executor;
using Clock = std::chrono::steady_clock;

/// Runs the task beside the caller, starting after the caller's turn. It must not throw.
void spawn(const Executor& executor, Task<> task);

/// Lets everything else that is ready have its turn.
Task<> yield();

/// Runs the tasks beside each other, and waits for all. Then it throws what the first in the list
/// that failed threw.
Task<> together(std::vector<Task<>> tasks);

template <class... Tasks>
Task<> together(Task<> first, Tasks... more) {
  std::vector<Task<>> tasks;
  tasks.push_back(std::move(first));
  (tasks.push_back(std::move(more)), ...);
  return together(std::move(tasks));
}

/// For `together`, which has no results.
template <class Result>
Task<> into(Result& result, Task<Result> task) {
  result = co_await std::move(task);
}

/// Calls a function after a delay, unless it is destroyed first.
class Alarm {
 public:
  Alarm(const Executor& executor, Clock::duration delay, std::function<void()> ring);
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A condition variable for coroutines.
class Signal {
 public:
  void notify();
  Task<> wait();
  Task<> until(std::function<bool()> condition);
  /// Returns whether the condition came true in time.
  Task<bool> until(std::function<bool()> condition, Clock::duration limit);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Calls a function when it goes out of scope.
class [[nodiscard]] Finally {
 public:
  explicit Finally(std::function<void()> action) : action_(std::move(action)) {}
  Finally(Finally&& other) noexcept : action_(std::exchange(other.action_, nullptr)) {}
  Finally& operator=(Finally&&) = delete;
  ~Finally() {
    if (action_) action_();
  }

 private:
  std::function<void()> action_;
};

/// Lets coroutines through one at a time, in the order they came.
class Mutex {
 public:
  Task<Finally> lock();

 private:
  unsigned nextTicket_ = 0;
  unsigned serving_ = 0;
  Signal advanced_;
};

}  // namespace cudap
