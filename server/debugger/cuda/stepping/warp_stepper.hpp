#pragma once

#include <optional>

#include "mi/results.hpp"
#include "server/debugger/breakpoints/internal_breakpoints.hpp"
#include "server/debugger/gdb/skips.hpp"
#include "server/debugger/gdb/stop_cache.hpp"

namespace cudap::debugger {

/// Makes cuda-gdb's steps in a kernel move one warp alone, and for a bounded time.
///
/// By itself, cuda-gdb steps into and out of a call by resuming the whole GPU to a breakpoint, and
/// takes the first thread that gets there. It steps over a call with one request to the driver,
/// which nothing can interrupt. And while a warp steps, only SIGINT stops it, which hangs or
/// crashes cuda-gdb if the program blocks that signal.
///
/// A software watchpoint makes gdb single-step throughout. This one counts those steps and stops
/// after a fixed number, so that cudap can pause or choose a faster way to go on.
class WarpStepper {
 public:
  WarpStepper(GdbClient& gdb, InternalBreakpoints& internals, StopCache& cache)
      : gdb_(gdb), internals_(internals), cache_(cache), skips_(gdb) {}

  /// Prepares for a step command. With `skipCalls`, gdb's `step` goes over calls as `next` would.
  void arm(bool skipCalls);
  /// Prepares for a `continue` that stops the thread at that address. Returns false if it cannot.
  Task<bool> stopAt(GpuThread thread, std::uint64_t address);
  /// Undoes `arm` or `stopAt` with the next command. gdb must have answered `arm`.
  void disarm();
  [[nodiscard]] bool explains(const mi::Stop& stop) const;

 private:
  GdbClient& gdb_;
  InternalBreakpoints& internals_;
  StopCache& cache_;
  InternalBreakpoint breakpoint_;
  Skips skips_;
};

/// cuda-gdb reads a function's SASS to step it quickly, and hangs if it cannot. In that case this
/// makes it step by single instructions, and returns its message.
Task<std::optional<std::string>> checkDisassembler(GdbClient& gdb, StopCache& cache, Context top);

}  // namespace cudap::debugger
