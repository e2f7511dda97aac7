#include "server/debugger/breakpoints/internal_breakpoints.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/cli_output/breakpoints.hpp"

namespace cudap::debugger {
namespace {

bool isAnswered(const Reply& reply) { return reply.ok() || !reply.error().empty(); }

}  // namespace

mi::Command breakInThread(int thread, std::uint64_t address) {
  return mi::Command("-break-insert", "-p").argument(thread).word(fmt::format("*{:#x}", address));
}

int InternalBreakpoint::number() const {
  if (!insertion_ || !insertion_->ok()) return 0;
  const std::optional<int> fromMi = insertion_->results()["bkpt"]["number"].integer();
  return fromMi ? *fromMi : mi::announcedBreakpointOf(insertion_->console());
}

InternalBreakpoint InternalBreakpoints::track(Reply insertion) {
  std::erase_if(insertions_, isAnswered);
  insertions_.push_back(insertion);
  return InternalBreakpoint(std::move(insertion));
}

void InternalBreakpoints::remove(InternalBreakpoint& breakpoint) {
  if (const std::optional<mi::Command> deletion = release(breakpoint)) gdb_.send(*deletion);
}

void InternalBreakpoints::removeLater(InternalBreakpoint& breakpoint) {
  if (const std::optional<mi::Command> deletion = release(breakpoint)) gdb_.sendLater(*deletion);
}

std::optional<mi::Command> InternalBreakpoints::release(InternalBreakpoint& breakpoint) {
  const InternalBreakpoint released = std::exchange(breakpoint, {});
  if (!released || gdb_.closed()) return std::nullopt;
  if (!isAnswered(released.insertion())) tasks_.spawn(removeWhenAnswered(released));
  if (released.number() == 0) return std::nullopt;
  removed_.insert(released.number());
  return mi::Command("-break-delete").argument(released.number());
}

Task<> InternalBreakpoints::removeWhenAnswered(InternalBreakpoint breakpoint) {
  const Reply insertion = breakpoint.insertion();
  try {
    co_await insertion.arrival();
  } catch (const Error&) {
    co_return;  // The debugger is closed, and gdb ends or deletes all breakpoints.
  }
  if (insertion.ok()) remove(breakpoint);
}

bool InternalBreakpoints::isInserting() const {
  return std::ranges::any_of(insertions_,
                             [this](const Reply& reply) { return gdb_.isExecuting(reply); });
}

}  // namespace cudap::debugger
