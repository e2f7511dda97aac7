#pragma once

#include "server/config/launch.hpp"
#include "server/config/target.hpp"
#include "server/debugger/gdb.hpp"
#include "server/debugger/model.hpp"

namespace cudap::debugger {

/// Takes a fresh gdb to the point where the program can be run, in one round trip.
Task<> setUp(Gdb& gdb, Observer& observer, const config::Launch& launch, config::Target target);

}  // namespace cudap::debugger
