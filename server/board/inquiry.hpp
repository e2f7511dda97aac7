#pragma once

#include <vector>

#include "server/board/binaries.hpp"
#include "server/board/processes.hpp"

// cudap's end of scripts/probe.sh, for a launch and for doctor. `asker` is as in that script.
namespace cudap::board {

Task<Answers> askBoard(transport::Machine& machine, const config::Launch& launch, const char* asker,
                       Attachee process, const Binaries& binaries);

/// About the debugger on cudap's own machine.
Task<Answers> askHere(transport::Machine& here, const config::Launch& launch, const char* asker);

/// `outside` is what `enterContainer` found.
void addOutside(Answers& answers, const Answers& outside);

/// Those whose debug information and GPU code matter, but for `libraries`, which the probe finds.
std::vector<Binaries::File> filesToCheck(const config::Launch& launch, int processId);

}  // namespace cudap::board
