#include "server/debugger/breakpoints/breakpoint_request.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "mi/cli_output/breakpoints.hpp"
#include "mi/errors.hpp"
#include "server/debugger/breakpoints/conditions.hpp"
#include "server/debugger/breakpoints/watched_frame.hpp"
#include "server/debugger/cuda/device_code.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

Command watchCommand(const BreakpointSpec& spec) {
  constexpr std::array verbs = {"watch", "rwatch", "awatch"};
  const std::string dataId = spec.location.substr(0, spec.location.find(WatchedFrame::separator));
  return Command::console(fmt::format("{} {}{}{}", verbs.at(static_cast<std::size_t>(spec.access)),
                                      dataId.substr(dataId.find(' ') + 1),
                                      spec.condition.empty() ? "" : " if ", spec.condition));
}

/// nvcc may have written the bytes past ASCII as escapes in a kernel's line table. gdb also finds a
/// file by the end of its path, which is the same for the host and the GPU.
std::string nameInKernels(const std::string& path) {
  const auto last =
      std::find_if(path.rbegin(), path.rend(), [](unsigned char c) { return c > 127; });
  if (last == path.rend()) return path;
  const std::size_t slash = path.find('/', static_cast<std::size_t>(path.rend() - last));
  if (slash != std::string::npos) return path.substr(slash + 1);
  std::string name;
  for (const unsigned char c : path.substr(path.rfind('/') + 1))
    name += c > 127 ? fmt::format("\\{:o}", c) : std::string(1, static_cast<char>(c));
  return name;
}

}  // namespace

BreakpointRequest::BreakpointRequest(GdbClient& gdb, InternalBreakpoints& internals,
                                     BreakpointKind kind, BreakpointSpec spec,
                                     std::string builtPath, bool forGpu)
    : gdb_(gdb),
      internals_(internals),
      kind_(kind),
      spec_(std::move(spec)),
      builtPath_(forGpu ? nameInKernels(builtPath) : std::move(builtPath)),
      forGpu_(forGpu) {
  spec_.condition = trimmed(gdb.features().quoteNamesIfNeeded(spec_.condition));
  if (spec_.logMessage.empty() && mustAwaitRewrite(spec_.condition, forGpu_))
    spec_.condition = alwaysTrue(withAsciiLiterals(spec_.condition));
}

bool BreakpointRequest::isWatchOrCatch() const {
  return kind_ == BreakpointKind::Data || kind_ == BreakpointKind::Exception;
}

bool BreakpointRequest::mayBeOnGpu() const { return forGpu_ || isCudaSource(builtPath_); }

Command BreakpointRequest::withLocation(Command command) const {
  // The location is explicit, since no path with a quote survives the quoting rules of FILE:LINE.
  if (kind_ == BreakpointKind::Line)
    return command.word("--source").argument(builtPath_).word("--line").argument(spec_.line);
  if (kind_ == BreakpointKind::Function)
    return command.word("--function").argument(trimmed(spec_.location));
  return command.argument("*" + spec_.location);
}

Reply BreakpointRequest::send(Logpoints& logpoints, int id) {
  if (isWatchOrCatch()) {
    // MI's commands for these take no condition, or came only with GDB 9.
    inserted_ =
        gdb_.send(kind_ == BreakpointKind::Data ? watchCommand(spec_)
                                                : Command::console("catch " + spec_.location));
    return inserted_;
  }
  if (kind_ == BreakpointKind::Instruction)
    readable_ = gdb_.send(Command("-data-read-memory-bytes").argument(spec_.location).argument(1));
  const bool logs = !spec_.logMessage.empty();
  if (mayBeOnGpu() && (logs || !spec_.condition.empty() || !trimmed(spec_.hitCondition).empty()))
    poll_ = PollBreakpoint(internals_.insert(withLocation(Command("-break-insert", "-f"))));
  if (logs) {
    sendLogpoint(logpoints, id);
  } else {
    sendBreakpoint();
  }
  return inserted_;
}

void BreakpointRequest::sendBreakpoint() {
  gdbCondition_ = spec_.condition;
  Command command("-break-insert", "-f");
  if (!gdbCondition_.empty()) {
    if (forGpu_) unconditional_ = withLocation(command);
    command.word("-c").argument(gdbCondition_);
  }
  inserted_ = gdb_.send(withLocation(command));
}

void BreakpointRequest::sendLogpoint(Logpoints& logpoints, int id) {
  // cuda-gdb tests its own condition for each GPU thread, but the hook sees only one. On the host,
  // the hook explains a failure better, and only its condition can be rewritten for a container.
  const bool gdbTests = mayBeOnGpu() && !mustAwaitRewrite(spec_.condition, forGpu_);
  if (gdbTests) gdbCondition_ = spec_.condition;
  Command dprintf = withLocation(Command("-dprintf-insert", "-f"));
  for (const std::string& word :
       logpoints.add(id, spec_, gdbTests ? "" : spec_.condition, mayBeOnGpu()))
    dprintf.argument(word);
  if (gdbCondition_.empty()) {
    inserted_ = gdb_.send(dprintf);
    return;
  }
  // cuda-gdb 12.9 refuses a dprintf that comes with a condition, and 13.2 aborts on one.
  unconditional_ = dprintf;
  sendForced();
}

void BreakpointRequest::sendForced() {
  inserted_ = gdb_.send(*unconditional_);
  forced_ = gdb_.send(Command::console("condition -force $bpnum " + gdbCondition_), inserted_);
}

Task<BreakpointRequest::Result> BreakpointRequest::result() {
  co_await inserted_.arrival();
  // cuda-gdb checks a kernel's condition against the host's stub, even with --force-condition.
  if (unconditional_ && !forced_ && inserted_.ok() && inserted_.results().find("bkpt") == nullptr &&
      mi::containsMessage(inserted_.warnings(), mi::Message::NoSymbol))
    sendForced();
  if (forced_) co_await forced_->arrival();

  Result made{mi::breakpointOf(inserted_.results()), inserted_.results(), inserted_.error(),
              inserted_.warnings(), poll_};
  if (inserted_.ok() && isWatchOrCatch())
    made.state = {mi::announcedBreakpointOf(inserted_.console()), /*resolved=*/true};
  if (made.state.number != 0) {
    made.error = co_await checkCreated(made.state.number);
  } else if (inserted_.ok()) {
    // With -f, gdb creates nothing if the condition names an unknown symbol, and only warns.
    made.error = made.warnings.empty() ? "gdb did not set it." : trimmed(made.warnings);
  }
  if (!made.error.empty()) undo(made);
  co_return made;
}

void BreakpointRequest::undo(Result& result) {
  if (const int number = std::exchange(result.state.number, 0); number != 0)
    gdb_.send(Command("-break-delete").argument(number));
  result.poll.remove(internals_);
}

Task<std::string> BreakpointRequest::checkCreated(int number) {
  const mi::Value created = inserted_.results()["bkpt"];
  std::string error;
  // cuda-gdb 11 has no -force, and 9.2 drops a condition silently.
  if (forced_ ? !forced_->ok() : !gdbCondition_.empty() && created.find("cond") == nullptr)
    error = co_await setPlainCondition(number);
  // The GPU's code cannot always be read, but gdb knows its function.
  if (readable_ && !readable_->ok() && created.find("func") == nullptr)
    error = "There is no code at this address now.";
  if (kind_ == BreakpointKind::Data && !mi::announcesHardwareWatchpoint(inserted_.console())) {
    error =
        "The CPU cannot watch this now, and stepping through the whole program would be far too "
        "slow.";
  }
  co_return error;
}

Task<std::string> BreakpointRequest::setPlainCondition(int number) {
  // cuda-gdb 11.8 does not parse a condition for a disabled location, so the host's stub is
  // disabled meanwhile.
  const mi::Breakpoint state = mi::breakpointOf(inserted_.results());
  const bool onStub = forced_ && state.resolved && !state.hasDisabledLocation;
  const std::string stub = fmt::format("{}.1", number);
  if (onStub) gdb_.send(Command("-break-disable", stub));
  const Reply set =
      gdb_.send(Command::console(fmt::format("condition {} {}", number, gdbCondition_)));
  if (onStub) gdb_.send(Command("-break-enable", stub));
  const Reply listed = gdb_.send(Command("-break-info").argument(number));
  co_await listed.arrival();
  // 11.2 keeps a condition that it cannot parse yet. Both releases retry it at each new location.
  const bool kept =
      forced_ && listed.results()["BreakpointTable"]["body"]["bkpt"]["cond"].text == gdbCondition_;
  co_return kept ? "" : set.error();
}

}  // namespace cudap::debugger
