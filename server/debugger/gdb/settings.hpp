#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/debugger/gdb/client.hpp"

namespace cudap::debugger {

/// Guards those of gdb's settings that cudap depends on to read its answers. cudap's values are in
/// force except while a command of the user's runs. They are read back after such a command, since
/// its text does not tell what it sets.
class Settings {
 public:
  explicit Settings(GdbClient& gdb) : gdb_(gdb) {}

  /// Sends cudap's values.
  void applyOwnValues();
  /// These two are called directly before and directly after the user's commands.
  void applyUserValues();
  void captureUserValues();
  /// Waits for `captureUserValues`. Returns a sentence for each setting that the user cannot have
  /// at all.
  Task<std::string> awaitUserValues();

  /// Bounds the cost of printing a value, whatever its size and nesting. Only pretty printers make
  /// depth costly.
  void limitPrinting(bool byPrinters);
  /// Makes gdb print so many characters of a string, with no count of repeats.
  void printWhole(int length);
  void allowLargeValues(bool allowed);
  void unlimitPrinting(bool wasWhole = false);
  /// How many characters of a string the user wants to see.
  [[nodiscard]] int textLimit() const;

  /// Returns the user's value of a guarded setting, as gdb shows it.
  [[nodiscard]] std::string userValue(const std::string& name) const;
  [[nodiscard]] bool wantsHex() const { return userValue("output-radix") == "16"; }
  [[nodiscard]] bool keepsForkedChildren() const { return userValue("detach-on-fork") == "off"; }

 private:
  GdbClient& gdb_;
  /// A `bt` of the user's shows what gdb's own would.
  std::map<std::string, std::string> userValues_ = {{"print frame-arguments", "scalars"}};
  /// The commands at the start run under cudap's values.
  bool hasAppliedUserValues_ = false;
  std::vector<Reply> shown_;
};

}  // namespace cudap::debugger
