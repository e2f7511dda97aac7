#include "server/session/backends/child.hpp"

#include <fmt/core.h>

namespace cudap::session {

Task<> ChildBackend::load(debugger::Debugger& debugger) {
  co_await debugger.loadProgram(program());
  const bool lives = co_await children_.handOver(child_.id);
  if (!lives) {
    throw Error(Error::Kind::Debugger,
                fmt::format("{} (process {}) has ended, or is not a 64-bit program.", child_.name,
                            child_.id));
  }
  const debugger::RunningProcess process{
      child_.id, R"(If it has changed its user or made itself undumpable, set "sudo": true.)",
      child_.hasDriver};
  co_await debugger.attachAtStart(process, fmt::format("/proc/{}/cwd", child_.id));
  co_await children_.confirmAttach(child_.id);
  co_await debugger.finishLoading();
}

Task<> ChildBackend::start(debugger::Debugger& debugger, debugger::TargetControl& /*inferior*/,
                           TaskGroup& /*tasks*/) {
  return debugger.run();
}

void ChildBackend::onProgramStarted(int pid) {
  board_.watchdog().watch(pid);
  board_.watchdog().terminateAtEnd(launch_.stopSignal);
}

}  // namespace cudap::session
