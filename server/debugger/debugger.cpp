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
  if (old.shownThread != 0) old.observer.continued(old.shownThread);
  old.gpu.end();
  old.stacks.endThreads();
  parts_->sources.succeed(old.sources);
  parts_->breakpoints.succeed(old.breakpoints);
}

void Debugger::connect(std::shared_ptr<transport::Process> gdb) {
  parts_->gdb.attach(std::move(gdb));
}

bool Debugger::canHandOver() const {
  return !parts_->gdb.spoiled() && parts_->control.programPid() != 0;
}

void Debugger::takeGdbFrom(Debugger& earlier) {
  Parts& old = *earlier.parts_;
  const int pid = old.control.programPid();
  old.control.close();
  old.snapshot.drop();
  old.breakpoints.withdraw();
  old.gdb.send(Command::console("delete mem"));
  // As the guard does it: the signal is pending before the program is let go.
  if (old.launch.stopSignal == "KILL") {
    old.gdb.send(Command::console("kill"));
  } else {
    old.gdb.send(Command::console(
        fmt::format("shell kill -{0} {1}; kill -CONT {1}", old.launch.stopSignal, pid)));
    old.gdb.send(Command::console("detach"));
  }
  parts_->gdb.succeed(old.gdb);
}

void Debugger::overhearServer(const std::string& line) {
  mi::Record record;
  record.kind = mi::Record::Kind::Log;
  record.text = line;
  parts_->troubles.overhear(record);
}

Task<> Debugger::load(config::Target target) {
  Parts& parts = *parts_;
  const Abilities abilities =
      co_await setUp(parts.gdb, parts.observer, parts.supervisor, parts.launch, target);
  parts.variables.setAbilities(abilities);
  if (abilities.cuda) parts.snapshot.watchGpu();
  if (!target.program.empty())
    parts.modules.addProgram(target.program.substr(
        target.program.starts_with(target.sysroot) ? target.sysroot.size() : 0));
  if (!target.sysroot.empty()) co_await parts.libraries.watch(target.sysroot);
  if (parts.launch.mode == Mode::Attach) {
    co_await attachTo(parts.gdb, parts.supervisor, target);
    if (target.held) co_await runToExec(parts.gdb, parts.supervisor);
    co_await parts.libraries.update();
  } else if (parts.launch.mode == Mode::CoreDump) {
    if (target.coreFile.empty()) parts.stacks.hideHostThreads();
    const Dump dump = co_await openDump(parts.gdb, parts.observer, target);
    parts.halt.why = dump.why;
    parts.halt.stop.gpu = dump.focus;
    if (!dump.knowsBuiltIns) parts.variables.supplyBuiltIns();
  }
  // Not for a process that already runs: cuda-gdb looks for the driver's symbols as it attaches.
  parts.atStart = parts.launch.mode == Mode::Launch || target.held;
  if (parts.atStart && !parts.launch.libraries.empty())
    co_await parts.libraries.limitSymbols(parts.launch.libraries);
  if (!abilities.hearsOfForks) parts.control.watchForks();
  co_await parts.breakpoints.activate();
  parts.loaded = true;
}

Task<> Debugger::detach() {
  // Longer than a stall of the link.
  const Alarm deadline(parts_->executor, std::chrono::seconds(8),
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
  if (parts.atStart || (mode == Mode::Attach && !parts.launch.stopAtEntry)) {
    co_await parts.control.start();
    co_return;
  }
  spawn(parts.executor, parts.presentSoon());
}

Task<> Debugger::resume(Motion motion, Granularity granularity, int thread,
                        std::optional<int> destination) {
  parts_->control.requireStopped();
  const Context top = motion == Motion::Continue ? Context() : parts_->stacks.topOf(thread);
  return parts_->resume(motion, granularity, top, destination);
}

void Debugger::pause() { parts_->control.pause(); }

void Debugger::interruptCall() { parts_->control.interruptCall(); }

bool Debugger::running() const { return parts_->control.running(); }

bool Debugger::ranOutOfThreads() const { return parts_->control.ranOutOfThreads(); }

Task<std::vector<Destination>> Debugger::jumps(Source source, int line) {
  return parts_->destinations.jumps(parts_->contextOf({}), parts_->resolved(std::move(source)),
                                    line);
}

Task<std::vector<Destination>> Debugger::calls(int frameId) {
  return parts_->destinations.calls(parts_->contextOf(frameId));
}

}  // namespace cudap::debugger
