#include "server/debugger/cuda/stepping/step_into_kernel.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/cli_output/disassembly.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

/// A launch that has put no kernel on the GPU after so many resumes has failed, or went to a graph.
constexpr int maxIdleResumes = 10;

/// Whether the function launches the kernel itself, or is the kernel's stub.
bool isLaunchedBy(const std::string& function, const std::vector<mi::Frame>& frames) {
  const std::size_t level = levelOfLaunch(frames);
  return level > 0 && (frames[level - 1].function == function ||
                       (level < frames.size() && frames[level].function == function));
}

}  // namespace

StepIntoKernel::StepIntoKernel(GdbClient& gdb, InternalBreakpoints& internals, StopCache& cache,
                               int thread)
    : gdb_(gdb),
      internals_(internals),
      cache_(cache),
      thread_(thread),
      atLaunch_(
          internals.track(cache.sendOnHost(Command("-break-insert", "-p")
                                               .argument(thread)
                                               .word("--function __cudaPopCallConfiguration")))) {}

bool StepIntoKernel::explains(const mi::Stop& stop) const {
  return atLaunch_.caused(stop) || std::ranges::any_of(waitBreakpoints_, [&](const auto& item) {
           return item.second.caused(stop);
         });
}

Task<std::optional<Command>> StepIntoKernel::nextCommand(StopEvent event,
                                                         std::string steppedFunction) {
  if (waitBreakpoints_.empty()) {
    if (!explains(event.stop) || !isLaunchedBy(steppedFunction, event.stack.frames))
      co_return std::nullopt;
    const bool waiting = co_await beginWait(event.stack.frames);
    co_return waiting ? std::optional(Command("-exec-continue")) : std::nullopt;
  }

  const Reply stack = cache_.ask(cache_.top(thread_), queries::topFrames());
  co_await stack.arrival();
  const std::vector<mi::Frame> frames = mi::framesOf(stack.results());
  if (frames.empty() || !waitBreakpoints_.contains(frames.front().address))
    co_return Command("-exec-continue");
  co_await cache_.gpu().awaitKernels();
  if (cache_.gpu().kernels().empty() && ++idleResumes_ > maxIdleResumes) {
    failed_ = true;
    endWait();
    co_return std::nullopt;
  }
  // The GPU runs only while the host does. A jump to the present address resumes the host, which
  // then hits the same breakpoint again and so gets no further.
  co_return Command("-exec-jump", fmt::format("*{:#x}", frames.front().address))
      .inFrame(thread_, 0);
}

Task<bool> StepIntoKernel::beginWait(std::vector<mi::Frame> frames) {
  const Reply setting = gdb_.send(Command("-gdb-show", "cuda break_on_launch"));
  const Reply listing =
      cache_.sendOnHost(Command::console(fmt::format("disassemble {:#x}", frames[1].address)));
  co_await listing.arrival();
  if (!setting.ok()) co_return false;
  const auto breakAt = [this](std::uint64_t address) {
    waitBreakpoints_[address] = internals_.insert(breakInThread(thread_, address));
  };
  // The stub has one call for a kernel with arguments, and one for a kernel without.
  for (const mi::Call& call : mi::callsOf(listing.console())) {
    if (contains(call.instruction, "LaunchKernel")) breakAt(call.returnAddress);
  }
  if (waitBreakpoints_.empty()) co_return false;
  // cuda-gdb 12.2 does not stop in the stub, so its callers get a breakpoint too.
  for (std::size_t level = 2; level <= levelOfLaunch(frames) && level < frames.size(); ++level)
    breakAt(frames[level].address);
  userSetting_ = setting.results()["value"].text;
  idleResumes_ = 0;
  if (userSetting_ == "none") gdb_.send(Command::set("cuda break_on_launch", "application"));
  co_return true;
}

void StepIntoKernel::endWait() {
  if (waitBreakpoints_.empty()) return;
  for (auto& [address, breakpoint] : std::exchange(waitBreakpoints_, {}))
    internals_.remove(breakpoint);
  if (userSetting_ == "none") gdb_.send(Command::set("cuda break_on_launch", "none"));
}

void StepIntoKernel::end() {
  endWait();
  internals_.remove(atLaunch_);
}

std::size_t levelOfLaunch(const std::vector<mi::Frame>& frames) {
  // The line calls the kernel's stub. That calls one function of nvcc's, or two for a template.
  std::size_t level = 0;
  for (std::size_t i = 0; i + 1 < frames.size(); ++i) {
    if (contains(frames[i].function, "__device_stub")) level = i + 2;
  }
  return level;
}

bool isLaunchStubFrame(const mi::Frame& frame, const std::vector<LineRange>& deviceCode) {
  if (frame.function.starts_with("dim3::dim3")) return true;
  return std::ranges::any_of(deviceCode, [&](const LineRange& range) {
    return range.isKernel && range.first <= frame.line && frame.line <= range.last;
  });
}

}  // namespace cudap::debugger
