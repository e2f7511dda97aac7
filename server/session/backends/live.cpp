#include "server/session/backends/live.hpp"

#include <fmt/core.h>

namespace cudap::session {

board::Watchdog::Options LiveBackend::watchdogOptions() const {
  return {attaches() ? "" : launch_.stopSignal};
}

Task<std::string> LiveBackend::locate(transport::Prompter* prompter) {
  const board::BoardPaths& paths = board_.paths();
  if (attaches()) {
    const board::AttachTarget target = co_await findProcess(prompter);
    co_await probe(target);
    process_ = {target.id, paths.attachAdvice, !paths.driverFolder.empty(), !target.held.empty()};
  } else {
    co_await probeAndOpenTerminal();
  }
  co_return paths.debugger;
}

Task<board::AttachTarget> LiveBackend::findProcess(transport::Prompter* prompter) {
  if (launch_.waitFor) {
    events_.progress("Waiting for " + launch_.processName, std::nullopt);
    events_.notice(
        fmt::format("Waiting for {}. To hold it at its start, launch it behind this prefix: {}",
                    launch_.processName, board::stopAtStartPrefix));
  }
  co_return co_await board::findProcess(board_.userAgent(), launch_, prompter);
}

Task<> LiveBackend::provideTarget() {
  return attaches() ? board_.provideProgram() : board_.provideProgramAndLauncher();
}

Task<> LiveBackend::load(debugger::Debugger& debugger) {
  debugger::Program executable = program();
  executable.optional = attaches();
  executable.gdbReused = std::exchange(loadedBefore_, true);
  if (attaches()) {
    co_await loadAndAttach(debugger, executable);
  } else {
    co_await loadForLaunch(debugger, executable);
  }
  // For a process that already runs, all symbols are read: cuda-gdb needs the driver's to attach.
  if (isAtStart()) co_await debugger.limitSymbols();
  co_await debugger.finishLoading();
  if (!attaches()) co_return;
  // The user is told now, since cudap may not be there to say it afterwards.
  const std::string warning = fmt::format(
      " If the debugger or its server is killed{}, breakpoints can stay in its kernels.",
      launch_.debugsFromHost() ? ", or cudap is" : "");
  events_.notice(
      fmt::format("Attached to process {}.{}", process_.id, process_.hasDriver ? warning : ""));
}

void LiveBackend::searchWorkingFolder(debugger::Debugger& debugger) {
  // Both are links, which follow the program if it changes its folder.
  debugger.searchLibrariesIn(attaches() ? fmt::format("/proc/{}/cwd", process_.id)
                                        : board_.agent().folder() + "/cwd");
}

Task<> LiveBackend::start(debugger::Debugger& debugger, debugger::TargetControl& /*inferior*/,
                          TaskGroup& /*tasks*/) {
  if (isAtStart() || !launch_.stopAtEntry) {
    co_await debugger.run();
  } else {
    debugger.reportExistingStop();
  }
}

bool LiveBackend::isReusable() const {
  return !attaches() && !launch_.children.followed && board_.filesAreCurrent();
}

void LiveBackend::terminateAtEnd() {
  if (!outlivesRun()) return;
  terminates_ = true;
  board_.watchdog().terminateAtEnd(launch_.stopSignal);
}

bool LiveBackend::mayHaveLeftBreakpoints() const {
  // The agent takes them out of host code, but cannot reach the GPU's.
  const board::Watchdog& watchdog = board_.watchdog();
  return outlivesRun() &&
         (watchdog.mayHaveLeftBreakpoints() || (process_.hasDriver && !watchdog.cleanUpPending()));
}

}  // namespace cudap::session
