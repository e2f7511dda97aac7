#pragma once

#include "server/config/target.hpp"
#include "server/debugger/gdb.hpp"
#include "server/debugger/model.hpp"

namespace cudap::debugger {

/// Takes a fresh gdb to the point where the program can be run, in one round trip.
Task<> setUp(Gdb& gdb, Observer& observer, config::Target target);

}  // namespace cudap::debugger
