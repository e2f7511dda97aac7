#include "server/debugger/parts.hpp"

#include <fmt/core.h>

namespace cudap::debugger {

Debugger::Parts::Parts(const Executor& eventLoop, Log& log, const config::Launch& configuration,
                       Observer& watcher, Supervisor& supervisor)
    : executor(eventLoop),
      launch(configuration),
      observer(watcher),
      gdb(executor, log,
          {[this](const mi::Record& record) { handle(record); },
           [this](const mi::Record& record) {
             breakpoints.overhear(record);
             return logpoints.overhear(record);
           },
           [this] { return observer.caughtUp(); },
           [&supervisor](const std::string& cause) { supervisor.debuggerFailed(cause); },
           [&supervisor] { supervisor.debuggerSilent(); }}),
      snapshot(gdb),
      sources(launch, supervisor),
      logpoints(gdb, snapshot, observer),
      breakpoints(gdb, observer, logpoints, sources, launch.sourceMap),
      destinations(gdb, snapshot, breakpoints, launch.sourceMap),
      stacks(snapshot, observer, sources),
      variables(gdb, snapshot, observer),
      code(gdb, snapshot, sources),
      libraries(gdb, supervisor),
      control(executor, launch, gdb, snapshot, libraries, sources, supervisor,
              {[this](Stop stop, const mi::Stop& why) { stopped(std::move(stop), why); },
               [this] { observer.continued(shown.thread); },
               [this] { return logpoints.finishBrokenMessage(); },
               [this](const std::string& text) { observer.notice(text); }}) {}

void Debugger::Parts::handle(const mi::Record& record) {
  control.handle(record);
  breakpoints.handle(record);
  stacks.handle(record);
  variables.handle(record);
  modules.handle(record);
  libraries.handle(record);
}

void Debugger::Parts::stopped(Stop stop, const mi::Stop& why) {
  using Reason = Stop::Reason;
  stacks.forgetFrames();
  destinations.forget();
  variables.reset(why.returned);
  exceptionEvent.clear();

  if (stop.reason == Reason::Breakpoint && why.breakpoint) {
    const Breakpoints::Hit hit = breakpoints.hitOf(*why.breakpoint);
    stop.breakpoints = hit.ids;
    if (hit.kind == BreakpointKind::Function) stop.reason = Reason::FunctionBreakpoint;
    if (hit.kind == BreakpointKind::Instruction) stop.reason = Reason::InstructionBreakpoint;
    if (hit.kind == BreakpointKind::Exception) {
      exceptionEvent = hit.place;
      stop.reason = Reason::Fault;
      stop.description = hit.place == "throw" ? "C++ exception thrown" : "C++ exception caught";
    }
    if (why.reason.ends_with("watchpoint-trigger")) {
      stop.reason = Reason::DataBreakpoint;
      stop.description = why.oldValue.empty()
                             ? fmt::format("The value {} was accessed", tidied(why.newValue))
                             : fmt::format("The value changed from {} to {}", tidied(why.oldValue),
                                           tidied(why.newValue));
    }
  }
  shown = stop;
  shownCause = why;
  observer.stopped(stop);
}

Task<> Debugger::Parts::presentSoon(Stop stop, mi::Stop why) {
  try {
    co_await control.present(std::move(stop), std::move(why));
  } catch (const Error&) {
    co_return;  // gdb is gone, which is told elsewhere.
  }
}

Context Debugger::Parts::contextOf(std::optional<int> frameId) const {
  control.requireStopped();
  return frameId ? stacks.contextOf(*frameId) : snapshot.top(shown.thread);
}

void Debugger::Parts::requireLoaded() const {
  if (!loaded) throw Error(Error::Kind::NotStopped, "No program is being debugged.");
}

Source Debugger::Parts::resolved(Source source) const {
  // An editor may keep a reference from an earlier session, so the path counts first.
  if (source.path.empty() && source.reference != 0) source.path = sources.pathOf(source.reference);
  return source;
}

}  // namespace cudap::debugger
