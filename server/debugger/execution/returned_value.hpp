#pragma once

#include <cstdint>
#include <string>

#include "server/debugger/gdb/stop_cache.hpp"

namespace cudap::debugger {

/// Reads a function's result from the registers of a host thread that has just returned from it,
/// when a stray stop has kept gdb's `finish` from doing so. `address` is within the function.
/// Returns gdb's name for the value, or an empty string unless it is a number or a pointer.
Task<std::string> readReturnedValue(StopCache& cache, Context top, std::uint64_t address);

}  // namespace cudap::debugger
