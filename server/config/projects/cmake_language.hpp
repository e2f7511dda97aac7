#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The syntax of CMakeLists.txt: commands, variables and conditions.
namespace cudap::config {

struct CMakeArgument {
  std::string text;
  bool quoted = false;
};

struct CMakeCommand {
  /// The name is in lower case.
  std::string name;
  std::vector<CMakeArgument> arguments = {};
};

using CMakeVariables = std::map<std::string, std::string>;

/// Passes over whatever is not a command, since CMake itself reports that with the line.
std::vector<CMakeCommand> parseCMake(std::string_view text);

/// Returns the arguments as the command gets them. A variable that is not in `variables` becomes
/// `unknownValue`, since a command that cudap does not run may have set it.
std::vector<std::string> expandArguments(const CMakeCommand& command,
                                         const CMakeVariables& variables);

/// Returns the elements of a list such as "a;b".
std::vector<std::string> elementsOf(std::string_view list);

/// Evaluates the arguments of `if`. Returns no value if only CMake can tell.
std::optional<bool> evaluateCondition(std::span<const std::string> words,
                                      const CMakeVariables& variables);

}  // namespace cudap::config
