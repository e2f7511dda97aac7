#pragma once

#include <string>

#include "mi/results.hpp"
#include "server/debugger/gdb/stop_cache.hpp"
#include "server/debugger/target_control.hpp"
#include "server/debugger/threads/model.hpp"

// Explains a stop for a signal or a C++ exception. `top` is the thread that stopped.
namespace cudap::debugger {

/// Gives a stop for any signal its one-line description, with the cause of a crash, and gives a
/// device exception its thread.
Task<> describeSignal(StopCache& cache, TargetControl& target, Stop& stop, mi::Stop why);

/// `event` is "throw" or "catch".
Task<ExceptionInfo> explainException(StopCache& cache, Context top, std::string event);

}  // namespace cudap::debugger
