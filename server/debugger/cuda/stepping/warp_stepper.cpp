#include "server/debugger/cuda/stepping/warp_stepper.hpp"

#include <fmt/core.h>

#include "mi/errors.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

/// One single step runs up to the next branch or call, so a plain line takes about ten.
constexpr int singleStepBudget = 100;

}  // namespace

void WarpStepper::arm(bool skipCalls) {
  gdb_.send(Command::evaluate("$cudap_steps = 0"));
  breakpoint_ = internals_.insert(Command::console(
      fmt::format("watch ($cudap_steps = $cudap_steps + 1) / {:#x}", singleStepBudget)));
  if (skipCalls) skips_.set({"-rfunction ."});
}

Task<bool> WarpStepper::stopAt(GpuThread thread, std::uint64_t address) {
  std::string condition = "1";
  for (std::size_t axis = 0; axis < thread.block.size(); ++axis) {
    condition += fmt::format(" && blockIdx.{0} == {1:#x} && threadIdx.{0} == {2:#x}", "xyz"[axis],
                             thread.block.at(axis), thread.thread.at(axis));
  }
  const Command insertion =
      Command("-break-insert", "-c").argument(condition).word(fmt::format("*{:#x}", address));
  const Reply inserted = cache_.send(cache_.top(thread), insertion);
  breakpoint_ = internals_.track(inserted);
  co_await inserted.arrival();
  co_return mi::breakpointOf(inserted.results()).resolved;
}

void WarpStepper::disarm() {
  internals_.removeLater(breakpoint_);
  skips_.clear();
}

bool WarpStepper::explains(const mi::Stop& stop) const { return breakpoint_.caused(stop); }

Task<std::optional<std::string>> checkDisassembler(GdbClient& gdb, StopCache& cache, Context top) {
  const Reply listing = cache.send(top, Command("-data-disassemble", "-s $pc -e $pc+1 -- 0"));
  co_await listing.arrival();
  const std::string message = listing.error() + listing.warnings();
  if (!mi::containsMessage(message, mi::Message::CudaDisassemblerMissing)) co_return std::nullopt;
  gdb.send(Command::set("cuda single_stepping_optimizations", "off"));
  co_return trimmed(message);
}

}  // namespace cudap::debugger
