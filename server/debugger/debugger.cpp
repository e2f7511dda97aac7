#include "server/debugger/debugger.hpp"

#include <fmt/core.h>

#include "mi/cli_output/process.hpp"
#include "server/debugger/cuda/diagnostics.hpp"
#include "server/debugger/execution/controller.hpp"
#include "server/debugger/gdb/messages.hpp"
#include "server/debugger/gdbserver/connection.hpp"
#include "server/debugger/gdbserver/sysroot_libraries.hpp"
#include "server/debugger/memory/disassembler.hpp"

namespace cudap::debugger {

using mi::Command;

/// Owns the debugger's objects, each after those that it uses. Only this file sees them all.
struct Debugger::Impl {
  TaskGroup& tasks;
  const config::Launch& launch;
  BreakpointTable& breakpointTable;
  KnownSources& knownSources;
  EventSink& sink;
  TargetControl& targetControl;

  GdbClient gdb{tasks,
                {[this](const mi::Record& record) { return intercept(record); },
                 [this](const mi::Record& record, bool asked) { messages.onText(record, asked); },
                 [this](const mi::Record& record) { onAsyncRecord(record); },
                 [this] { return sink.awaitOutputDrained(); },
                 [this](const std::string& cause) { targetControl.debuggerFailed(cause); },
                 [this] { targetControl.debuggerSilent(); }}};
  InternalBreakpoints internals{tasks, gdb};
  Settings settings{gdb};
  Selection selection{gdb};
  StopCache cache{gdb, settings, selection};
  Prefetcher prefetcher{gdb, settings, selection, cache};
  GdbMessages messages{sink};
  CudaDiagnostics diagnostics{sink, targetControl};
  std::optional<GdbserverWorkarounds> server{};

  ExecutionState state{tasks.executor(), targetControl};
  InferiorCalls calls{tasks, gdb, internals, cache, state, targetControl};
  Modules modules{};
  Sources sources{tasks, launch, targetControl, sink, modules, knownSources};
  CodeIndexes indexes{launch, cache, modules, targetControl};
  Libraries libraries{gdb, internals};
  std::optional<SysrootLibraries> sysroot{};
  Formatters formatters{gdb, cache, sink, launch.visualizers};
  Logpoints logpoints{gdb, formatters, prefetcher, sink};
  UserBreakpoints breakpoints{breakpointTable, gdb,     internals, formatters, sink,
                              logpoints,       sources, launch};
  CodeLocations locations{gdb, cache, sources, launch.sourceMap};
  GpuThreads gpuThreads{cache, sink};
  PythonStacks pythonStacks{gdb, cache, modules, sources};
  Stacks stacks{cache, sink, sources, gpuThreads, libraries, pythonStacks};
  VariableStore variables{gdb, cache, formatters, sink};
  Disassembler disassembler{cache, sources};

  ModuleService moduleService{sink, gdb, state, modules, sources};
  StopReporter reporter{{tasks, sink, targetControl, cache, prefetcher, state, breakpoints, stacks,
                         gpuThreads, variables, locations, moduleService}};
  ExecutionController controller{{tasks, launch, sink, targetControl, gdb, internals, settings,
                                  cache, prefetcher, state, calls, reporter, breakpoints, logpoints,
                                  libraries, sources, indexes, stacks, server}};
  ExecutionService executionService{launch, state,     controller, reporter,
                                    stacks, locations, sources};
  BreakpointService breakpointService{
      {tasks, launch, breakpointTable, state, breakpoints, locations, sources, modules}};
  ConsoleService consoleService{gdb,      settings, cache,      state, calls, executionService,
                                reporter, stacks,   breakpoints};
  CudaService cudaService{state, cache, reporter, gpuThreads};
  MemoryService memoryService{state, cache, reporter, variables, disassembler};
  ThreadService threadService{state, cache, reporter, stacks, gpuThreads};
  VariableService variableService{state,    calls,  cache,      settings,
                                  reporter, stacks, gpuThreads, variables};

  CoreDump dump{};
  bool isScriptShell = false;

  bool intercept(const mi::Record& record) {
    if (sysroot) sysroot->onStreamRecord(record);
    controller.onStreamRecord(record);
    if (const std::optional<std::string> program = mi::executedProgramOf(record))
      modules.setProgram(*program);
    return breakpoints.onStreamRecord(record) || logpoints.onStreamRecord(record) ||
           diagnostics.onStreamRecord(record);
  }

  void onAsyncRecord(const mi::Record& record) {
    messages.onAsyncRecord(record);
    controller.onAsyncRecord(record);
    breakpoints.onAsyncRecord(record);
    stacks.onAsyncRecord(record);
    pythonStacks.onAsyncRecord(record);
    variables.onAsyncRecord(record);
    modules.onAsyncRecord(record);
    indexes.onAsyncRecord(record);
    libraries.onAsyncRecord(record);
  }

  Task<> onProgramLoaded(Program program, GdbFeatures features) {
    const std::string& path = program.path;
    isScriptShell = program.isScriptShell;
    pythonStacks.setProgram(program);
    gdb.setFeatures(features);
    variables.setFeatures(features);
    // The user's commands may have set breakpoints.
    if (!gdb.isReusable()) {
      const Reply made = gdb.send(Command("-break-list"));
      co_await made.arrival();
      breakpoints.addWithoutNotification(made.results()["BreakpointTable"]["body"]);
    }
    if (!path.empty()) modules.setProgram(sysroot ? sysroot->pathOnBoard(path) : path);
    co_await sources.onProgramLoaded();
    if (sysroot) co_await sysroot->watch();
  }

  Task<> onAttached(RunningProcess process) {
    if (process.stoppedBeforeExec) co_await runToExec(gdb, targetControl);
    // With the focus on the GPU, as it may be later, cuda-gdb 11.8 would abort at this.
    if (server && process.hasDriver) server->headers().locate();
    co_await libraries.update();
    state.apply(RunEvent::ProcessStarted);
  }

  [[nodiscard]] bool debugsDriver() const {
    return gdb.features().cuda && modules.has("/libcuda.so");
  }

  /// cuda-gdb then kills the program as soon as it runs, and 12.9 hangs if that is to detach.
  [[nodiscard]] bool isAtGpuException() const {
    return state->isStopped() && reporter.stopInfo().why.isDeviceException();
  }

  /// A stop would abort the call by which cuda-gdb detaches, and 12.2 aborts if the GPU has the
  /// focus. The agent's `Detacher` does the same.
  void prepareToDetach() {
    breakpoints.clearGdb();
    if (launch.breakOnLaunch) gdb.send(Command::set("cuda break_on_launch", "none"));
    if (!launch.onApiError.empty()) gdb.send(Command::set("cuda api_failures", "ignore"));
    gdb.send(Command::console("thread 1"));
  }
};

Debugger::Debugger(TaskGroup& tasks, const config::Launch& launch, BreakpointTable& breakpoints,
                   KnownSources& knownSources, EventSink& sink, TargetControl& targetControl)
    : impl_(new Impl{tasks, launch, breakpoints, knownSources, sink, targetControl}),
      services_(impl_->breakpointService, impl_->consoleService, impl_->cudaService,
                impl_->executionService, impl_->memoryService, impl_->moduleService,
                impl_->threadService, impl_->variableService) {}

Debugger::~Debugger() = default;

void Debugger::announceRestart() {
  impl_->reporter.reportResume();
  impl_->gpuThreads.end();
  impl_->stacks.endThreads();
  impl_->breakpoints.resetForRestart();
}

void Debugger::beginLaunch() { impl_->sources.beginLaunch(); }

void Debugger::connect(MiStream& stream) {
  impl_->gdb.connect(stream);
  sendInitialSettings(impl_->gdb, impl_->settings);
}

void Debugger::useServer(const Gdbserver& server) {
  impl_->server.emplace(impl_->gdb, impl_->internals, impl_->sink, server.name);
}

void Debugger::useSysroot(const Sysroot& sysroot) {
  impl_->messages.expectMissingLibraries();
  impl_->sysroot.emplace(impl_->gdb, impl_->targetControl, impl_->libraries, sysroot);
}

Task<> Debugger::loadProgram(Program program) {
  StartupCommands startup(impl_->gdb, impl_->settings, impl_->launch, program);
  const GdbFeatures features = co_await startup.finish(impl_->sink);
  co_await impl_->onProgramLoaded(program, features);
}

Task<> Debugger::loadProgramAndStartServer(Program program, Gdbserver server) {
  StartupCommands startup(impl_->gdb, impl_->settings, impl_->launch, program);
  const Reply connected = connectToServer(impl_->gdb, server);
  const GdbFeatures features = co_await startup.finish(impl_->sink);
  co_await requireConnection(connected, impl_->targetControl, server, startup.release());
  co_await impl_->onProgramLoaded(program, features);
}

void Debugger::searchLibrariesIn(const std::string& folder) {
  const std::string users = impl_->settings.userValue("solib-search-path");
  impl_->gdb.send(Command::set("solib-search-path", users.empty() ? folder : users + ":" + folder));
}

bool Debugger::needsServerForGpuAttach() const {
  // By themselves, 13.1 and 13.2 do not come to a stop once they have attached to the GPU.
  return impl_->gdb.features().cudaRelease >= 1300;
}

Task<> Debugger::attach(RunningProcess process) {
  co_await attachNatively(impl_->gdb, process);
  co_await impl_->onAttached(process);
}

Task<> Debugger::attachAtStart(RunningProcess process, std::string folder) {
  co_await limitSymbols();
  if (process.hasDriver) {
    co_await attachToFork(impl_->gdb, process);
  } else {
    co_await attachNatively(impl_->gdb, process);
  }
  searchLibrariesIn(folder);
  co_await impl_->onAttached(process);
}

Task<> Debugger::attachThroughServer(RunningProcess process, Gdbserver server) {
  co_await attachByServer(impl_->gdb, impl_->targetControl, server, process);
  co_await impl_->onAttached(process);
}

Task<> Debugger::openCoreDump(CoreFiles files) {
  if (files.host.empty()) impl_->stacks.hideHostThreads();
  impl_->dump = co_await loadCoreDump(impl_->gdb, impl_->sink, files);
  if (!impl_->dump.knowsBuiltIns) impl_->variables.substituteBuiltIns();
}

Task<> Debugger::limitSymbols() {
  if (!impl_->launch.libraries.empty())
    co_await impl_->libraries.limitSymbols(impl_->launch.libraries);
}

Task<> Debugger::finishLoading() {
  if (impl_->server) impl_->server->begin();
  co_await impl_->breakpoints.activate();
  impl_->state.apply(RunEvent::Loaded);
  impl_->messages.onProgramLoaded();
}

Task<> Debugger::run() {
  return impl_->controller.start(impl_->launch.stopAtEntry && !impl_->isScriptShell);
}

void Debugger::reportExistingStop() {
  impl_->tasks.spawn(impl_->reporter.reportExistingStop(impl_->dump.why, impl_->dump.focus));
}

bool Debugger::isGdbReusable() const {
  // Up to 12.5 the server does not end its session with the driver, and fails in the next.
  const bool staleServer =
      impl_->server && impl_->gdb.features().cudaRelease < 1206 && impl_->debugsDriver();
  return impl_->gdb.isReusable() && impl_->controller.programPid() != 0 && !staleServer;
}

void Debugger::releaseGdb(const std::string& runFolder) {
  GdbClient& gdb = impl_->gdb;
  const bool kills = impl_->launch.stopSignal == "KILL" || impl_->isAtGpuException();
  impl_->controller.close(RunEvent::Detached);
  impl_->cache.clear();
  if (impl_->server) gdb.send(Command::console("delete mem"));
  // The watchdog signals the program only until gdb waits here.
  gdb.send(
      Command::console(fmt::format("shell echo waiting >{0}/stage; read -r _ <{0}/go", runFolder)));
  impl_->prepareToDetach();
  gdb.send(Command::console(kills ? "kill" : "detach"));
  gdb.send(Command::console(fmt::format("shell echo finished >{}/stage", runFolder)));
  gdb.release();
}

Task<> Debugger::detach(Task<> whileHeld) {
  const Executor& executor = impl_->tasks.executor();
  const auto giveUp = [this] { close(Error::cancelled()); };
  // This is longer than a stall of the connection.
  std::optional<Timer> deadline(std::in_place, executor, std::chrono::seconds(8), giveUp);
  const ScopeExit held = co_await impl_->state.hold();
  impl_->controller.close(RunEvent::Detached);
  if (impl_->gdb.closed()) co_return;
  co_await std::move(whileHeld);
  // Detaching from CUDA takes as long as the driver does, and breaking it off crashes the program.
  if (needsCudaDetach()) deadline.emplace(executor, std::chrono::seconds(60), giveUp);
  impl_->prepareToDetach();
  const Reply detached = impl_->gdb.send(Command("-target-detach"));
  try {
    co_await detached.arrival();
  } catch (const Error&) {
    co_return;  // The debugger is closed already, and the watchdog does what it can.
  }
  close(Error::cancelled());
}

void Debugger::close(const Error& reason) {
  impl_->gdb.close(reason);
  impl_->controller.close(reason.kind() == Error::Kind::Debugger ? RunEvent::Lost
                                                                 : RunEvent::Detached);
}

void Debugger::onServerError(const std::string& line) {
  mi::Record record;
  record.kind = mi::Record::Kind::Log;
  record.text = line;
  impl_->diagnostics.onStreamRecord(record);
}

bool Debugger::needsCudaDetach() const {
  return impl_->debugsDriver() && !impl_->isAtGpuException();
}

bool Debugger::hasNoResumedThreads() const { return impl_->controller.hasNoResumedThreads(); }

std::string Debugger::runWarnings() const { return impl_->gdb.runWarnings(); }

}  // namespace cudap::debugger
