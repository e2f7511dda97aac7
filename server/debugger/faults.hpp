#pragma once

#include <string>

#include "mi/views.hpp"
#include "server/debugger/model.hpp"
#include "server/debugger/snapshot.hpp"

// Explains a stop for a signal or a C++ exception. `top` is the thread that stopped.
namespace cudap::debugger {

/// One line about any stop with a signal.
std::string headlineOf(const mi::Stop& why, const std::optional<GpuThread>& gpu);

Task<Fault> explainSignal(Snapshot& snapshot, Context top, mi::Stop why);

/// `event` is "throw" or "catch".
Task<Fault> explainException(Snapshot& snapshot, Context top, std::string event);

}  // namespace cudap::debugger
