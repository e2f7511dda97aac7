#pragma once

#include <optional>
#include <set>
#include <vector>

#include "mi/results.hpp"
#include "server/debugger/gdb/client.hpp"

namespace cudap::debugger {

/// A handle to one of cudap's internal breakpoints. It is usable before gdb has answered.
class InternalBreakpoint {
 public:
  InternalBreakpoint() = default;

  /// Whether gdb has been asked for the breakpoint, even if it has refused.
  explicit operator bool() const { return insertion_.has_value(); }
  /// gdb's reply to the command that inserts the breakpoint. The handle must not be empty.
  [[nodiscard]] Reply insertion() const { return *insertion_; }
  /// Returns 0 if the handle is empty, or gdb has refused or has not answered yet.
  [[nodiscard]] int number() const;
  [[nodiscard]] bool caused(const mi::Stop& stop) const { return stop.breakpoint == number(); }

 private:
  friend class InternalBreakpoints;
  explicit InternalBreakpoint(Reply insertion) : insertion_(std::move(insertion)) {}

  std::optional<Reply> insertion_;
};

/// Returns the command for a breakpoint at that address which stops only that host thread.
mi::Command breakInThread(int thread, std::uint64_t address);

/// Inserts and deletes the breakpoints, watchpoints and catchpoints that cudap sets for its own
/// purposes. gdb numbers them among the user's, so only this class can tell the two apart.
class InternalBreakpoints {
 public:
  InternalBreakpoints(TaskGroup& tasks, GdbClient& gdb) : tasks_(tasks), gdb_(gdb) {}

  InternalBreakpoint insert(const mi::Command& command) { return track(gdb_.send(command)); }
  /// Takes over an insertion that the caller has just sent, because it needs a context.
  InternalBreakpoint track(Reply insertion);
  /// Deletes the breakpoint as soon as gdb has given its number, and empties the handle.
  void remove(InternalBreakpoint& breakpoint);
  /// Does the same, but the deletion leaves together with the next command.
  void removeLater(InternalBreakpoint& breakpoint);

  /// Whether gdb is executing an insertion now, so that a `=breakpoint-created` is about that.
  [[nodiscard]] bool isInserting() const;
  /// Whether the number is that of a breakpoint that was removed since the last resume. Its last
  /// hit may still be on its way, and nobody is left to claim it.
  [[nodiscard]] bool wasRemoved(int number) const { return removed_.contains(number); }
  void onResume() { removed_.clear(); }

 private:
  /// Empties the handle. Returns the command that deletes the breakpoint, if one is due now.
  std::optional<mi::Command> release(InternalBreakpoint& breakpoint);
  Task<> removeWhenAnswered(InternalBreakpoint breakpoint);

  TaskGroup& tasks_;
  GdbClient& gdb_;
  /// This holds at least the insertions that gdb has not answered.
  std::vector<Reply> insertions_;
  std::set<int> removed_;
};

}  // namespace cudap::debugger
