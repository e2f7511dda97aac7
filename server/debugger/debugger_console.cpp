// Runs the console's gdb commands, and keeps the editor in step with what they do.
#include "server/debugger/console.hpp"
#include "server/debugger/parts.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

/// Enough to notice `return`, or a change of `$pc` or `$sp`.
std::vector<Reply> askPlace(Snapshot& snapshot, int thread) {
  return snapshot.ask(snapshot.top(thread), {Snapshot::frames(0, Snapshot::topFrames - 1)});
}

}  // namespace

bool Debugger::isCommand(std::string_view typed) { return gdbCommandIn(typed).has_value(); }

Task<std::string> Debugger::runCommand(std::string typed, std::optional<int> frameId) {
  Parts& parts = *parts_;
  parts.requireLoaded();
  const ConsolePlan plan = planFor(*gdbCommandIn(typed));
  if (!parts.control.stopped() && !plan.resumes) {
    const Finally held = co_await parts.control.hold();
    const Finally open = co_await parts.breakpoints.openToConsole();
    const Reply reply = parts.gdb.send(plan.command);
    co_await reply.arrival();
    co_return outputOf(reply);
  }

  const Context context = parts.stacks.forConsole(parts.contextOf(frameId));
  // gdb's own `finish` leaves the selected frame, and cudap's the innermost.
  if (plan.motion && (plan.motion != Motion::StepOut || context.frame == 0)) {
    co_await resume(*plan.motion, plan.granularity, context.thread);
    parts.observer.continued(parts.shown.thread);
    co_return "";
  }

  std::optional<Finally> open(co_await parts.breakpoints.openToConsole());
  std::optional<Finally> call(parts.control.calling());
  const Reply before = askPlace(parts.snapshot, context.thread).front();
  parts.snapshot.select(context);
  const Reply reply = parts.gdb.send(plan.command);
  const Reply thread = parts.gdb.send(Command("-thread-list-ids"));
  const Reply frame = parts.gdb.send(Command("-stack-info-frame"));
  co_await reply.arrival();
  open.reset();
  call.reset();
  if (reply.resumed() || !parts.snapshot.isCurrent(context)) co_return outputOf(reply);

  parts.snapshot.drop();  // Others may have asked while it ran.
  const Reply after = askPlace(parts.snapshot, context.thread).front();
  co_await after.arrival();
  const int selectedThread =
      thread.results()["current-thread-id"].integer().value_or(context.thread);
  const int selectedFrame = mi::frameOf(frame.results()["frame"]).level;
  const bool moved = mi::textOf(before.results()) != mi::textOf(after.results());
  const bool selected = selectedThread != context.thread || selectedFrame != context.frame;
  if ((moved || selected) && parts.snapshot.isCurrent(context)) {
    // nvim-dap resumes if it hears of a second stop with no `continued` between.
    parts.observer.continued(parts.shown.thread);
    // A fault stays one. After any stop called a breakpoint, VS Code would go to the top frame.
    const bool same =
        !moved && selectedThread == parts.shown.thread && parts.shown.reason == Stop::Reason::Fault;
    const Stop stop =
        same ? parts.shown
             : Stop{moved ? Stop::Reason::Step : Stop::Reason::Pause, selectedThread, "", {}};
    const mi::Stop why = same ? parts.shownCause : mi::Stop();
    const std::string event = same ? parts.exceptionEvent : "";
    co_await parts.control.present(stop, why);
    parts.exceptionEvent = event;
    Context chosen = parts.snapshot.top(selectedThread);
    chosen.frame = selectedFrame;
    parts.stacks.choose(chosen);
  }
  co_return outputOf(reply);
}

Task<Completions> Debugger::complete(std::string typed, std::optional<int> frameId) {
  Parts& parts = *parts_;
  if (!parts.control.listening()) co_return Completions();
  const Context context = parts.stacks.forConsole(parts.contextOf(frameId));
  co_return co_await debugger::complete(parts.snapshot, context, std::move(typed));
}

}  // namespace cudap::debugger
