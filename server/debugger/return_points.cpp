#include "server/debugger/return_points.hpp"

#include <fmt/core.h>

namespace cudap::debugger {

using mi::Command;

Task<bool> ReturnPoints::plant(const Intent& intent) {
  if (!numbers_.empty()) co_return true;
  const std::vector<mi::Frame>& frames = intent.origin.frames;
  const Reply code =
      gdb_.send(Command::console(fmt::format("disassemble {:#x}", frames.front().address)));
  co_await code.arrival();

  std::vector<std::uint64_t> addresses = mi::returnAddressesOf(code.console());
  // A tail call comes back to the caller. Inlined frames share their function's address.
  for (const mi::Frame& frame : frames) {
    if (frame.address == frames.front().address) continue;
    addresses.push_back(frame.address);
    break;
  }

  std::vector<Reply> replies;
  replies.reserve(addresses.size());
  for (const std::uint64_t address : addresses) {
    replies.push_back(gdb_.send(Command("-break-insert", "-p")
                                    .argument(intent.thread)
                                    .word(fmt::format("*{:#x}", address))));
  }
  for (const Reply& reply : replies) {
    co_await reply.arrival();
    if (reply.ok()) numbers_.insert(mi::breakpointOf(reply.results()).number);
  }
  co_return !numbers_.empty();
}

void ReturnPoints::clear() {
  if (numbers_.empty()) return;
  Command command("-break-delete");
  for (const int number : std::exchange(numbers_, {})) command.argument(number);
  gdb_.send(command);
}

}  // namespace cudap::debugger
