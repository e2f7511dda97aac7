#pragma once

#include "server/board/checks/checks.hpp"
#include "server/board/machines.hpp"

namespace cudap::board {

/// A launch's checks and slower ones, with no change to the board. `here` is cudap's own machine.
Task<checks::Findings> examine(Machines& machines, transport::Machine& here, config::Launch launch);

}  // namespace cudap::board
