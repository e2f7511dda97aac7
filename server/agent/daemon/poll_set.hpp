#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

#include <poll.h>

#include "server/agent/system/descriptor.hpp"

namespace cudap::agent {

using Clock = std::chrono::steady_clock;

/// The descriptors that one turn of the event loop waits for. An earlier handler may have closed
/// the descriptor of a later one, so handlers must not block and must put up with that.
class PollSet {
 public:
  void add(const Descriptor& descriptor, short events, std::function<void()> handler) {
    if (!descriptor) return;
    entries_.push_back({descriptor.get(), events, 0});
    handlers_.push_back(std::move(handler));
  }

  /// Makes the wait end by then.
  void wakeAfter(Clock::duration time) { longestWait_ = std::min(longestWait_, time); }

  void wait(Clock::duration limit) {
    const std::chrono::nanoseconds time = std::clamp(limit, Clock::duration(), longestWait_);
    const timespec timeout{time.count() / std::nano::den, time.count() % std::nano::den};
    if (::ppoll(entries_.data(), entries_.size(), &timeout, nullptr) <= 0) return;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].revents != 0) handlers_[i]();
    }
  }

 private:
  std::vector<pollfd> entries_;
  std::vector<std::function<void()>> handlers_;
  Clock::duration longestWait_ = Clock::duration::max();
};

}  // namespace cudap::agent
