#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "server/support/path.hpp"

namespace cudap::config {

/// The variables of a Makefile, and the functions of GNU make that are used to name files. It runs
/// no command.
class MakeVariables {
 public:
  explicit MakeVariables(HostPath folder);

  /// `operation` is the character before the `=`, or a space if there is none.
  void assign(const std::string& name, char operation, std::string_view value);
  /// A function that cudap lacks gives `unknownValue`.
  [[nodiscard]] std::string expand(std::string_view text, int depth = 0);

 private:
  std::string expandReference(std::string_view reference, int depth);
  std::string callFunction(std::string_view name, std::string_view text, int depth);

  HostPath folder_;
  std::map<std::string, std::string> values_;
  /// These were set with `:=`, so what is added to them is expanded at once.
  std::set<std::string> immediate_;
  /// This bounds the work for variables that refer to each other.
  int referencesLeft_ = 300'000;
};

/// Returns the position of the first of those characters that is not inside `$(...)`.
std::size_t findOutsideReferences(std::string_view text, std::string_view characters);

/// Splits at white space that is not inside `$(...)`.
std::vector<std::string> makeWords(std::string_view text);

/// Returns what the pattern's `%` stands for in the word, or no value if they do not match.
std::optional<std::string> stemOf(std::string_view pattern, std::string_view word);

}  // namespace cudap::config
