#pragma once

#include <string>

#include "server/debugger/model.hpp"
#include "server/debugger/snapshot.hpp"

// Memory with an address space. MI's own commands for bytes drop the space.
namespace cudap::debugger {

/// As many bytes as can be read.
Task<std::string> readGpuMemory(Snapshot& snapshot, Address start, int count);
Task<> writeGpuMemory(Snapshot& snapshot, Address start, std::string bytes);

}  // namespace cudap::debugger
