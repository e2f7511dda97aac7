#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/debugger/values.hpp"

namespace cudap::debugger {

/// What a frame's scopes hold. The items have yet to be completed.
class Scopes {
 public:
  Scopes(Gdb& gdb, Snapshot& snapshot) : gdb_(gdb), snapshot_(snapshot) {}

  Task<std::vector<Item>> locals(Context context, Style style);
  /// Those of the frame's source file.
  Task<std::vector<Item>> globals(Context context, Style style);
  /// The general ones, or all the others.
  Task<std::vector<Item>> registers(Context context, bool general);

  void handle(const mi::Record& record);

 private:
  Gdb& gdb_;
  Snapshot& snapshot_;
  /// Slow, since gdb reads all debug information for it. Kept until the libraries change.
  std::optional<Reply> allGlobals_;
};

}  // namespace cudap::debugger
