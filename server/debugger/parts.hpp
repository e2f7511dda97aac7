#pragma once

#include "server/debugger/debugger.hpp"
#include "server/debugger/destinations.hpp"
#include "server/debugger/machine_code.hpp"
#include "server/debugger/modules.hpp"
#include "server/debugger/run_control.hpp"
#include "server/debugger/stacks.hpp"
#include "server/debugger/variables.hpp"

namespace cudap::debugger {

/// What is behind the door, and the wiring between it.
struct Debugger::Parts {
  Parts(const Executor& eventLoop, Log& log, const config::Launch& configuration, Observer& watcher,
        Supervisor& supervisor);

  void handle(const mi::Record& record);
  void stopped(Stop stop, const mi::Stop& why);
  /// Shows the stop that the program is at, as soon as the caller's turn is over.
  Task<> presentSoon(Stop stop, mi::Stop why);

  /// Of that frame, or of the one that stopped. The program must be stopped.
  [[nodiscard]] Context contextOf(std::optional<int> frameId) const;
  /// Throws unless gdb has loaded the program.
  void requireLoaded() const;
  [[nodiscard]] Source resolved(Source source) const;

  Executor executor;
  const config::Launch& launch;
  Observer& observer;
  Gdb gdb;
  Snapshot snapshot;
  Sources sources;
  Logpoints logpoints;
  Breakpoints breakpoints;
  Destinations destinations;
  Stacks stacks;
  Variables variables;
  MachineCode code;
  Modules modules;
  Libraries libraries;
  RunControl control;

  bool loaded = false;
  /// Its thread is not always the one that gdb stopped last: a step can end by a stray stop in
  /// another.
  Stop shown;
  mi::Stop shownCause;
  /// "throw" or "catch", if that is why it stopped.
  std::string exceptionEvent;
};

}  // namespace cudap::debugger
