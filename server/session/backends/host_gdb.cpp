#include "server/session/backends/host_gdb.hpp"

#include "server/support/async/when_all.hpp"

namespace cudap::session {

board::Watchdog::Options HostGdbBackend::watchdogOptions() const {
  board::Watchdog::Options options = GdbserverBackend::watchdogOptions();
  options.tracer = board::Watchdog::Tracer::Server;
  return options;
}

Task<std::string> HostGdbBackend::locate(transport::Prompter* prompter) {
  std::string onBoard;
  co_await whenAll(assignTo(onBoard, GdbserverBackend::locate(prompter)), board_.host().start());
  const std::string path = co_await board::findLocalDebugger(board_.host().machine(), launch_);
  log_.write("run", "on this machine: debugger " + path);
  co_return path;
}

Task<> HostGdbBackend::provideTarget() {
  co_await GdbserverBackend::provideTarget();
  server().setCommand(bridge_.emplace(board_, server().argv()).shellLine());
  co_await fillSysroot();
}

Task<> HostGdbBackend::fillSysroot() {
  const board::BoardPaths& paths = board_.paths();
  board::LibraryCache& libraries = board_.libraries();
  sysroot_.folder = gdbAgent().folder() + "/sysroot";
  sysroot_.cwd = sysroot_.folder + paths.cwd;
  co_await libraries.open(board_.agent(), sysroot_.folder, paths.cwd);
  const std::vector<std::string> executable(1, paths.program);
  if (launch_.program.empty()) co_await libraries.provide(executable);
  if (paths.driverFolder.empty()) co_return;
  // cuda-gdb needs the driver's symbols while it attaches, before it tells which libraries it
  // lacks.
  const std::vector<std::string> driver(1, paths.driverFolder + "/libcuda.so.1");
  co_await libraries.provide(driver);
  sysroot_.driverFolder = sysroot_.folder + paths.driverFolder;
}

void HostGdbBackend::prepareDebugger(debugger::Debugger& debugger, debugger::Program& program) {
  debugger.useServer(server().connection());
  debugger.useSysroot(sysroot_);
  program.path =
      launch_.program.empty() ? sysroot_.folder + program.path : launch_.program.string();
}

Task<> HostGdbBackend::loadForLaunch(debugger::Debugger& debugger, debugger::Program program) {
  prepareDebugger(debugger, program);
  co_await debugger.loadProgramAndStartServer(program, server().connection());
}

Task<> HostGdbBackend::loadAndAttach(debugger::Debugger& debugger, debugger::Program program) {
  prepareDebugger(debugger, program);
  co_await debugger.loadProgram(program);
  co_await debugger.attachThroughServer(process(), server().connection());
}

bool HostGdbBackend::mustDetachFirst(const debugger::Debugger& debugger) const {
  // The board's watchdog cannot reach this gdb, which alone can take its breakpoints out and detach
  // from CUDA.
  return outlivesRun() || (debugger.needsCudaDetach() && launch_.stopSignal != "KILL");
}

}  // namespace cudap::session
