#include "server/debugger/memory/target_memory.hpp"

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "mi/results.hpp"
#include "server/debugger/cuda/inspection/memory.hpp"
#include "transport/crypto.hpp"

namespace cudap::debugger {

using mi::Command;

Command readCommand(std::uint64_t address, std::uint64_t count) {
  return Command("-data-read-memory-bytes", fmt::format("{:#x}", address))
      .argument(static_cast<std::int64_t>(count));
}

Task<Memory> readMemory(StopCache& cache, Address start, int count) {
  const std::uint64_t address = start.value;
  Memory memory{address, ""};
  if (!start.space.empty()) memory.bytes = co_await readGpuMemory(cache, start, count);
  if (!start.space.empty()) co_return memory;
  // The memory is read in pieces, since one large answer would hold up every other request. Several
  // are on their way at once, so that the link stays busy.
  constexpr std::uint64_t piece = std::uint64_t{256} << 10;
  constexpr std::size_t inFlight = 16;
  const auto wanted = static_cast<std::uint64_t>(count);
  const Context stop = cache.top();
  std::deque<Reply> replies;
  std::uint64_t asked = 0;
  for (std::uint64_t done = 0; done < wanted && memory.bytes.size() == done; done += piece) {
    if (done > 0) cache.requireCurrent(stop);
    for (; asked < wanted && replies.size() < inFlight; asked += piece)
      replies.push_back(
          cache.sendOnHost(readCommand(address + asked, std::min(piece, wanted - asked))));
    const Reply reply = replies.front();
    replies.pop_front();
    co_await reply.arrival();
    const mi::MemoryBlock block = mi::memoryOf(reply.results());
    if (block.address == address + done) memory.bytes += block.bytes;
  }
  // gdb's search for the end of what is readable can give a byte too many.
  if (std::ssize(memory.bytes) < count) {
    memory.bytes.resize(
        memory.bytes.size() -
        std::min<std::size_t>(memory.bytes.size(), (address + memory.bytes.size()) % pageSize));
  }
  co_return memory;
}

Task<> writeMemory(StopCache& cache, Address start, std::string bytes) {
  if (!start.space.empty()) co_return co_await writeGpuMemory(cache, start, bytes);
  if (bytes.empty()) co_return;
  const Command command = Command("-data-write-memory-bytes", fmt::format("{:#x}", start.value))
                              .word(transport::toHex(bytes));
  const Reply reply = cache.change(cache.top(cache.top().thread), command);
  co_await reply.success(Error::Kind::Expression);
}

}  // namespace cudap::debugger
