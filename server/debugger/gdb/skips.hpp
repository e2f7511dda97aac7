#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/debugger/gdb/client.hpp"

namespace cudap::debugger {

/// Entries of gdb's `skip` list that last for one step. The user's own entries stay as they are.
class Skips {
 public:
  explicit Skips(GdbClient& gdb) : gdb_(gdb) {}

  /// Replaces the entries. Each text is the arguments of a `skip` command.
  void set(const std::vector<std::string>& entries);
  /// Removes them together with the next command. gdb must have answered `set`.
  void clear();

 private:
  GdbClient& gdb_;
  std::vector<Reply> added_;
  /// The reply to `info skip`, since gdb gives the numbers nowhere else.
  Reply table_;
};

}  // namespace cudap::debugger
