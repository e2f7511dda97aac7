#pragma once

#include "server/debugger/debugger.hpp"
#include "server/debugger/gdb.hpp"

namespace cudap::debugger {

/// Takes a fresh gdb to the point where the program can be run, in one round trip.
Task<> setUp(Gdb& gdb, Observer& observer, Target target);

}  // namespace cudap::debugger
