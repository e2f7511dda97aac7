#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/expressions/rewriter.hpp"

namespace cudap::debugger {

/// The gdb commands that test a logpoint's condition and print its values.
struct LogCommands {
  struct Step {
    std::vector<std::string> lines;
    /// This explains the failure of those lines.
    RewrittenExpression expression = {};
    /// If this is not empty, it says why the expression cannot be evaluated.
    std::string refusal = {};
  };

  /// Its lines set `logCondition`.
  Step condition;
  std::vector<Step> values;
  /// The lines of these expressions are right only for a number, so the hit must fail before its
  /// first value if one is something else.
  std::vector<std::string> numbers = {};

  [[nodiscard]] bool hasSameLines(const LogCommands& other) const {
    return condition.lines == other.condition.lines && numbers == other.numbers &&
           std::ranges::equal(values, other.values, {}, &Step::lines, &Step::lines);
  }
};

inline constexpr const char* logCondition = "$cudap_holds";

/// Returns the commands for before the first hit. They fail if a type needs a formatter, or may
/// need one, which halts the program so that `fitLogCommands` can see the types.
LogCommands firstLogCommands(const std::string& condition,
                             const std::vector<FormattedExpression>& values, bool mayBeOnGpu,
                             bool mayHaveUsersPrinters);

Task<LogCommands> fitLogCommands(Formatters& formatters, Context context, std::string condition,
                                 std::vector<FormattedExpression> values);

/// Formats what the commands of one value have printed.
std::string formatLogField(std::string_view field);

}  // namespace cudap::debugger
