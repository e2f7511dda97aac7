#include "server/debugger/debugger.hpp"

#include "server/debugger/breakpoints.hpp"
#include "server/debugger/display.hpp"
#include "server/debugger/run_control.hpp"
#include "server/debugger/stacks.hpp"
#include "server/debugger/startup.hpp"
#include "server/debugger/variables.hpp"

namespace cudap::debugger {

struct Debugger::Parts {
  Parts(const Executor& executor, Log& log, const config::Launch& configuration, Observer& watcher,
        Supervisor& supervisor)
      : launch(configuration),
        observer(watcher),
        gdb(executor, log,
            {[this](const mi::Record& record) { handle(record); },
             [&supervisor](const std::string& cause) { supervisor.debuggerFailed(cause); },
             [&supervisor] { supervisor.debuggerSilent(); }}),
        snapshot(gdb),
        breakpoints(gdb, observer, launch.sourceMap),
        stacks(snapshot, observer, launch.sourceMap),
        variables(snapshot),
        libraries(gdb, supervisor),
        control(executor, launch, gdb, snapshot, libraries, supervisor,
                {[this](Stop stop, std::optional<int> hit) { stopped(std::move(stop), hit); },
                 [this](const std::string& text) { observer.notice(text); }}) {}

  void handle(const mi::Record& record) {
    control.handle(record);
    breakpoints.handle(record);
    stacks.handle(record);
    libraries.handle(record);
  }

  void stopped(Stop stop, std::optional<int> hit) {
    stacks.forgetFrames();
    variables.forget();
    shownThread = stop.thread;
    if (hit) stop.breakpoints = breakpoints.idsAt(*hit);
    observer.stopped(stop);
  }

  const config::Launch& launch;
  Observer& observer;
  Gdb gdb;
  Snapshot snapshot;
  Breakpoints breakpoints;
  Stacks stacks;
  Variables variables;
  Libraries libraries;
  RunControl control;
  /// Not always the one that gdb stopped last: a step can end by a stray stop in another.
  int shownThread = 0;
};

Debugger::Debugger(const Executor& executor, Log& log, const config::Launch& launch,
                   Observer& observer, Supervisor& supervisor)
    : parts_(std::make_unique<Parts>(executor, log, launch, observer, supervisor)) {}

Debugger::~Debugger() = default;

Task<> Debugger::load(std::shared_ptr<transport::Process> gdb, config::Target target) {
  parts_->gdb.attach(std::move(gdb));
  co_await setUp(parts_->gdb, parts_->observer, parts_->launch, target);
  if (!target.sysroot.empty()) co_await parts_->libraries.watch(target.sysroot);
  co_await parts_->breakpoints.activate();
}

void Debugger::close(const Error& reason) {
  parts_->gdb.close(reason);
  parts_->control.close();
}

Task<std::vector<Breakpoint>> Debugger::setBreakpoints(std::string path, std::vector<int> lines) {
  const Finally held = co_await parts_->control.hold();
  co_return co_await parts_->breakpoints.set(std::move(path), std::move(lines));
}

Task<> Debugger::start() { return parts_->control.start(); }

Task<> Debugger::resume(Motion motion, Granularity granularity, int thread) {
  parts_->control.requireStopped();
  if (motion != Motion::Continue) parts_->stacks.requireThread(thread);
  return parts_->control.resume(motion, granularity, thread);
}

void Debugger::pause() { parts_->control.pause(); }

Task<std::vector<Thread>> Debugger::threads() {
  if (parts_->control.listening()) co_await parts_->stacks.readNames();
  co_return parts_->stacks.threads();
}

Task<Stack> Debugger::stack(int thread, int start, int count) {
  parts_->control.requireStopped();
  return parts_->stacks.stack(thread, start, count);
}

int Debugger::locals(int frameId) {
  parts_->control.requireStopped();
  return parts_->variables.locals(parts_->stacks.contextOf(frameId));
}

Task<std::vector<Variable>> Debugger::children(int handle, Page page) {
  parts_->control.requireStopped();
  return parts_->variables.children(handle, page);
}

Task<Variable> Debugger::evaluate(std::string expression, std::optional<int> frameId,
                                  Purpose purpose) {
  parts_->control.requireStopped();
  Snapshot& snapshot = parts_->snapshot;
  const Context context =
      frameId ? parts_->stacks.contextOf(*frameId) : snapshot.top(parts_->shownThread);
  const std::optional<Variable> value =
      co_await parts_->variables.read(context, expression, purpose == Purpose::Watch);
  if (value) co_return *value;
  if (purpose == Purpose::Hover) {
    throw Error(Error::Kind::Expression, "This would call a function or change the program.",
                "Evaluate it in the debug console.");
  }

  const Finally call = parts_->control.calling();
  const Reply reply = snapshot.change(context, mi::Command::evaluate(expression));
  co_await reply.success(Error::Kind::Expression);
  co_return Variable{expression, readableValue(reply.results()["value"].text), "", 0, {}};
}

}  // namespace cudap::debugger
