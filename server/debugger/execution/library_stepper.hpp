#pragma once

#include <map>
#include <optional>

#include "server/debugger/breakpoints/internal_breakpoints.hpp"
#include "server/debugger/execution/stop_policy.hpp"
#include "server/debugger/gdb/skips.hpp"
#include "server/debugger/modules/code_indexes.hpp"

namespace cudap::debugger {

/// Takes a host thread's step through library code, for `justMyCode`.
///
/// gdb's `skip` runs a library function at full speed, but also passes over what that calls. So a
/// step into has an internal breakpoint wherever the line can reach the user's code by way of a
/// library's. A step that ends in a library all the same is led out of it.
class LibraryStepper {
 public:
  LibraryStepper(GdbClient& gdb, InternalBreakpoints& internals, StopCache& cache,
                 CodeIndexes& indexes)
      : internals_(internals), cache_(cache), indexes_(indexes), skips_(gdb) {}

  /// Prepares a step into from the request's origin.
  Task<> beginLine(const ResumeRequest& request);
  /// Whether the step's thread has hit one of the breakpoints, or its step has ended in a library.
  [[nodiscard]] bool explains(const ResumeRequest& request, const StopEvent& event) const;
  [[nodiscard]] bool reachedEntry(const mi::Stop& stop) const;
  /// Removes the breakpoint that has caused the stop, if it is at an entry.
  void dropEntry(const mi::Stop& stop);
  /// Returns the command that leads on from `here`, which is outside the user's code. Returns
  /// nothing if the stack shows no way back.
  Task<std::optional<mi::Command>> nextCommand(const ResumeRequest& request, mi::Stop stop,
                                               StackState here);
  void end();

 private:
  using Breakpoints = std::map<std::uint64_t, InternalBreakpoint>;

  /// Returns the files to skip.
  Task<std::set<std::string>> breakAtWaysIn(const ResumeRequest& request,
                                            std::vector<mi::Frame> frames);
  [[nodiscard]] bool isInIndirectCaller(std::uint64_t address) const;
  void remove(Breakpoints& breakpoints);

  InternalBreakpoints& internals_;
  StopCache& cache_;
  CodeIndexes& indexes_;
  Skips skips_;
  Breakpoints atEntries_;
  Breakpoints atIndirectCallers_;
  /// As in `WaysIn`.
  std::map<std::uint64_t, std::uint64_t> indirectCallers_;
  int stopsInLibrary_ = 0;
};

}  // namespace cudap::debugger
