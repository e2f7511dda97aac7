#include "server/debugger/memory/memory_service.hpp"

#include "server/config/files/user_file.hpp"
#include "server/debugger/memory/buffers.hpp"
#include "server/debugger/memory/disassembler.hpp"
#include "server/debugger/memory/npy.hpp"
#include "server/debugger/threads/stop_reporter.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/path.hpp"

namespace cudap::debugger {

Task<Address> MemoryService::addressOf(std::string memoryReference) {
  return variables_.addressOf(std::move(memoryReference));
}

Task<Memory> MemoryService::read(Address address, int count) {
  state_.requireStopped();
  if (count > maxReadSize) {
    throw Error(Error::Kind::BadRequest, "One read can have 16 MiB at most.",
                "Ask for it in parts.");
  }
  return readMemory(cache_, std::move(address), count);
}

Task<> MemoryService::write(Address address, std::string bytes) {
  state_.requireStopped();
  return writeMemory(cache_, std::move(address), std::move(bytes));
}

Task<Buffer> MemoryService::buffer(std::string expression, std::optional<int> frameId) {
  return readBuffer(cache_, variables_, reporter_.contextOf(frameId), std::move(expression));
}

Task<std::string> MemoryService::saveBuffer(std::string expression, std::optional<int> frameId,
                                            std::string path) {
  // With no other extension, a slip of the hand cannot replace a source file.
  if (!path.ends_with(".npy"))
    throw Error(Error::Kind::Expression, "The file's name must end in .npy.", "Add that.");
  path = absoluteHostPath(path).native();
  Buffer numbers = co_await buffer(std::move(expression), frameId);
  const std::function<void()> write = [path, file = npyFileOf(std::move(numbers))] {
    config::writeUserFile(path, file);
  };
  co_await runBlocking(write);
  co_return path;
}

Task<std::vector<Instruction>> MemoryService::disassemble(std::uint64_t address, int offset,
                                                          int count) {
  state_.requireLoaded();
  if (state_->isExecuting()) state_.requireStopped();
  const ScopeExit held = co_await state_.hold();
  co_return co_await disassembler_.disassemble(address, offset, count);
}

}  // namespace cudap::debugger
