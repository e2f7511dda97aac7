#include "server/board/guard.hpp"

#include <array>

#include "scripts/guard.hpp"
#include "server/board/script.hpp"
#include "transport/crypto.hpp"

namespace cudap::board {
namespace {

constexpr std::chrono::seconds heartbeatInterval{2};
/// Longer than cudap itself bears a silent link, so that a stall is never fatal on one side only.
constexpr int patienceSeconds = 15;
/// The script's own waits add up to 6.5 s.
constexpr std::chrono::seconds cleanUpLimit{9};

}  // namespace

Guard::Guard(Executor executor, std::function<void(const std::string&)> onLost)
    : executor_(std::move(executor)),
      onLost_(std::move(onLost)),
      token_(transport::toHex(transport::randomBytes(8))) {}

Task<> Guard::start(transport::Machine& machine, Duty duty) {
  if (process_) co_return;
  constexpr std::array holders = {"gdb", "server", "none"};
  const transport::Command command =
      scriptCommand(scripts::guard, "guard",
                    {token_, folder(), duty.stopSignal.empty() ? "0" : duty.stopSignal,
                     std::to_string(duty.heartbeats ? patienceSeconds : 0),
                     holders.at(static_cast<std::size_t>(duty.holder))});
  process_ = co_await machine.start(command);
  co_await awaitAnswer(*process_, "guard");
  running_ = true;
  spawn(executor_, sendOrders(duty.heartbeats));
  spawn(executor_, listen());
}

void Guard::watch(int pid) { order("program " + std::to_string(pid)); }

void Guard::pause() { order("pause"); }

void Guard::interrupt() { order("interrupt"); }

void Guard::release() { order("release"); }

void Guard::wakeServer() { order("wake"); }

Task<> Guard::finish() {
  finishing_ = true;
  changed_.notify();
  co_await changed_.until([this] { return !running_; }, cleanUpLimit);
}

void Guard::order(const std::string& line) {
  orders_ += line + '\n';
  changed_.notify();
}

Task<> Guard::sendOrders(bool heartbeats) {
  const auto due = [this] { return !orders_.empty() || finishing_ || !running_; };
  try {
    while (running_ && (!finishing_ || !orders_.empty())) {
      if (heartbeats) {
        const bool busy = co_await changed_.until(due, heartbeatInterval);
        if (!busy) order("beat");
      }
      co_await changed_.until(due);
      std::string lines = std::exchange(orders_, {});
      co_await process_->write(std::move(lines));
    }
    co_await process_->closeInput();
  } catch (const transport::Error&) {
    co_return;  // listen() meets the same error and reports it.
  }
}

Task<> Guard::listen() {
  std::string cause =
      "cudap's guard has ended: it was killed, or heard nothing for 15 s. Start "
      "again.";
  try {
    co_await transport::finish(*process_);
  } catch (const transport::Error& error) {
    cause = error.what();
  }
  running_ = false;
  changed_.notify();
  if (!finishing_) onLost_(cause);
}

}  // namespace cudap::board
