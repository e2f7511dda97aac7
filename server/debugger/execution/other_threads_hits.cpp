#include "server/debugger/execution/other_threads_hits.hpp"

#include <fmt/core.h>

#include "server/support/text.hpp"

namespace cudap::debugger {

using mi::Command;

void OtherThreadsHits::begin(int breakpoint, const std::string& condition, int thread) {
  if (!reported_) gdb_.send(Command::evaluate(fmt::format("{} = 0", counter)));
  reported_ = reported_.value_or(0);
  if (restore_ && subject_ == std::pair(breakpoint, thread)) return;
  release();
  subject_ = {breakpoint, thread};
  gdb_.send(Command::console(fmt::format("condition {} !({}) ? 0 : $_gthread == {} ? 1 : ({}++, 0)",
                                         breakpoint, condition.empty() ? "1" : condition, thread,
                                         counter)));
  restore_ = Command::console(fmt::format("condition {} {}", breakpoint, condition));
}

void OtherThreadsHits::onResumed() {
  if (restore_) count_ = gdb_.send(Command::evaluate(counter));
}

void OtherThreadsHits::release() {
  if (const std::optional<Command> restore = std::exchange(restore_, std::nullopt))
    gdb_.send(*restore);
}

void OtherThreadsHits::end() {
  if (count_ || privateStops_ > 0)
    tasks_.spawn(report(std::exchange(count_, std::nullopt), std::exchange(privateStops_, 0)));
}

Task<> OtherThreadsHits::report(std::optional<Reply> count, int privateStops) {
  try {
    if (count) co_await count->arrival();
  } catch (const Error&) {
    co_return;  // The program or gdb has ended, which is reported elsewhere.
  }
  const std::optional<int> total = count ? count->results()["value"].integer() : std::nullopt;
  const int hits =
      privateStops + (total ? *total - std::exchange(reported_, total).value_or(0) : 0);
  if (hits > 0) {
    sink_.notice(
        fmt::format("Passed over {} of the breakpoint by other threads, to finish the step.",
                    counted(hits, "hit")));
  }
}

}  // namespace cudap::debugger
