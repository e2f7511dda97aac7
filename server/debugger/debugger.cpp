// The debugger's life, its breakpoints and its running. The rest is in debugger_*.cpp.
#include <fmt/core.h>

#include "server/debugger/parts.hpp"

namespace cudap::debugger {

using config::Mode;
using mi::Command;

Debugger::Debugger(const Executor& executor, Log& log, const config::Launch& launch,
                   Observer& observer, Supervisor& supervisor)
    : parts_(std::make_unique<Parts>(executor, log, launch, observer, supervisor)) {}

Debugger::~Debugger() = default;

void Debugger::succeed(Debugger& earlier) {
  Parts& old = *earlier.parts_;
  if (old.shown.thread != 0) old.observer.continued(old.shown.thread);
  old.stacks.endThreads();
  parts_->sources.succeed(old.sources);
  parts_->breakpoints.succeed(old.breakpoints);
}

Task<> Debugger::load(std::shared_ptr<transport::Process> gdb, config::Target target) {
  Parts& parts = *parts_;
  parts.gdb.attach(std::move(gdb));
  const Abilities abilities = co_await setUp(parts.gdb, parts.observer, parts.launch, target);
  parts.variables.setAbilities(abilities);
  parts.modules.addProgram(target.program.substr(
      target.program.starts_with(target.sysroot) ? target.sysroot.size() : 0));
  if (!target.sysroot.empty()) co_await parts.libraries.watch(target.sysroot);
  if (parts.launch.mode == Mode::Attach) {
    co_await attachTo(parts.gdb, target);
    co_await parts.libraries.update();
  } else if (parts.launch.mode == Mode::CoreDump) {
    const Fault fault = co_await openCoreDump(parts.gdb, parts.observer, target);
    parts.shownCause.signal = fault.name;
    parts.shownCause.signalMeaning = fault.description;
  }
  if (!abilities.hearsOfForks) co_await parts.control.watchForks();
  co_await parts.breakpoints.activate();
  parts.loaded = true;
}

Task<> Debugger::detach() {
  const Alarm deadline(parts_->executor, std::chrono::seconds(3),
                       [this] { close(Error::cancelled()); });
  const Finally held = co_await parts_->control.hold();
  parts_->control.close();
  const Reply detached = parts_->gdb.send(Command("-target-detach"));
  try {
    co_await detached.arrival();
  } catch (const Error&) {
    co_return;  // Closed already. The guard does what it can.
  }
  close(Error::cancelled());
}

void Debugger::close(const Error& reason) {
  parts_->gdb.close(reason);
  parts_->control.close();
}

Task<std::vector<Breakpoint>> Debugger::setBreakpoints(BreakpointKind kind, Source source,
                                                       std::vector<BreakpointSpec> specs) {
  const Finally held = co_await parts_->control.hold();
  co_return co_await parts_->breakpoints.set(kind, parts_->resolved(source), std::move(specs));
}

Task<std::vector<int>> Debugger::linesWithCode(Source source, int first, int last) {
  if (!parts_->loaded) co_return std::vector<int>();
  const Finally held = co_await parts_->control.hold();
  co_return co_await parts_->destinations.linesWithCode(parts_->resolved(source), first, last);
}

Task<> Debugger::start() {
  Parts& parts = *parts_;
  const Mode mode = parts.launch.mode;
  if (mode == Mode::Launch || (mode == Mode::Attach && !parts.launch.stopAtEntry)) {
    co_await parts.control.start();
    co_return;
  }
  const mi::Stop& why = parts.shownCause;
  Stop stop{Stop::Reason::Entry, 0, "", {}};
  if (!why.signal.empty())
    stop = {Stop::Reason::Fault, 0, fmt::format("{} ({})", why.signalMeaning, why.signal), {}};
  spawn(parts.executor, parts.presentSoon(stop, why));
}

Task<> Debugger::resume(Motion motion, Granularity granularity, int thread,
                        std::optional<int> destination) {
  parts_->control.requireStopped();
  if (parts_->launch.mode == Mode::CoreDump) {
    throw Error(Error::Kind::Debugger, "A core dump can be looked at, but cannot run.");
  }
  if (motion != Motion::Continue) parts_->stacks.requireThread(thread);
  Intent intent{motion, granularity, thread, {}};
  if (destination) intent.waypoint = parts_->destinations.addressOf(*destination);
  if (motion == Motion::Jump && (!intent.waypoint || thread != parts_->shown.thread)) {
    throw Error(Error::Kind::BadRequest,
                "Only the thread that stopped can jump, to one of its goto targets.");
  }
  if (motion == Motion::StepInto && intent.waypoint) intent.motion = Motion::StepOver;
  return parts_->control.resume(std::move(intent));
}

void Debugger::pause() { parts_->control.pause(); }

void Debugger::interruptCall() { parts_->control.interruptCall(); }

bool Debugger::running() const { return parts_->control.running(); }

Task<std::vector<Destination>> Debugger::jumps(Source source, int line) {
  return parts_->destinations.jumps(parts_->contextOf({}), parts_->resolved(std::move(source)),
                                    line);
}

Task<std::vector<Destination>> Debugger::calls(int frameId) {
  return parts_->destinations.calls(parts_->contextOf(frameId));
}

}  // namespace cudap::debugger
