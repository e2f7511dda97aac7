#pragma once

#include "server/config/launch.hpp"
#include "server/config/target.hpp"
#include "server/debugger/gdb.hpp"
#include "server/debugger/model.hpp"

namespace cudap::debugger {

/// What this gdb can do.
struct Abilities {
  bool python = false;
  bool listsGlobals = false;
  bool hearsOfForks = true;
};

/// Gives gdb its settings, the program and its server, in one round trip.
Task<Abilities> setUp(Gdb& gdb, Observer& observer, const config::Launch& launch,
                      config::Target target);

Task<> attachTo(Gdb& gdb, config::Target target);

/// Returns the signal that ended the program, as far as the dump tells.
Task<Fault> openCoreDump(Gdb& gdb, Observer& observer, config::Target target);

}  // namespace cudap::debugger
