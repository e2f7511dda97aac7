#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/debugger/model.hpp"
#include "server/debugger/snapshot.hpp"

namespace cudap::debugger {

struct LogMessage {
  /// One more than there are expressions, which go between them.
  std::vector<std::string> texts;
  std::vector<std::string> expressions;
};

/// `{expression}` is evaluated. `\{`, and braces that are empty or not closed, are text.
LogMessage parseLogMessage(std::string_view text);

/// Has gdb print a logpoint's values by itself, so that a hit costs no round trip and ends no step.
///
/// A logpoint is a dprintf that prints nothing, and only notes its number. gdb rewrites a dprintf's
/// commands at each library load, and cuda-gdb 12.9 refuses one with a condition. So a hook behind
/// `printf` runs a command defined for that number, which tests the condition and prints a mark,
/// the number and the values. The message's own text never goes to gdb.
class Logpoints {
 public:
  Logpoints(Gdb& gdb, Snapshot& snapshot, Observer& observer)
      : gdb_(gdb), snapshot_(snapshot), observer_(observer) {}

  /// Completes a `-dprintf-insert` that has its location.
  void addMessage(mi::Command& insertion, const std::string& message, const std::string& condition);
  /// Takes a logpoint's output, and returns whether the record was that.
  bool overhear(const mi::Record& record);
  /// An expression that fails halts the program with no word. If that is why it stands, this
  /// finishes the message and returns true.
  Task<bool> finishBrokenMessage();

 private:
  struct Hit {
    std::optional<int> number;
    /// The last is still arriving.
    std::vector<std::string> values = {""};
    std::string error;
  };

  void take(char c);
  void show(const Hit& hit);

  Gdb& gdb_;
  Snapshot& snapshot_;
  Observer& observer_;
  std::vector<LogMessage> messages_;
  std::optional<Hit> open_;
  std::optional<Hit> broken_;
};

}  // namespace cudap::debugger
