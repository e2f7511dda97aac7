#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/debugger/variables/model.hpp"

// Reads the expressions that users type, and builds others from them.
namespace cudap::debugger {

/// An expression and its format specifiers: `,x`, `,d`, `,o` or `,b` for the radix, `,128` for
/// that many elements, and `,!` for no formatter.
struct FormattedExpression {
  std::string expression;
  Radix radix = Radix::Natural;
  std::optional<int> count;
  bool raw = false;
};
FormattedExpression parseFormats(std::string_view text);

/// Returns the format of gdb's `output`, such as "/x".
std::string_view outputFormatOf(Radix radix);

bool isNameCharacter(char c);
/// Whether it is a word of C++ that can be in an expression, such as `sizeof` or `int`.
bool isKeyword(std::string_view name);

/// Replaces each whole name outside literals.
std::string withNames(std::string_view expression, const std::map<std::string, std::string>& texts);
inline std::string withName(std::string_view expression, const std::string& name,
                            const std::string& text) {
  return withNames(expression, {{name, text}});
}

/// Escapes the bytes outside ASCII in string literals, which gdb refuses under the C locale.
std::string withAsciiLiterals(std::string_view expression);

/// Splits at the commas outside brackets and literals, and trims each part.
std::vector<std::string> splitArguments(std::string_view text);

/// Quotes each name such as `a::b::c`, which cuda-gdb 12.2 and 12.9 do not find otherwise.
std::string withQuotedNames(std::string_view expression);

/// Adds parentheses, unless `.member` or `[index]` can follow the expression as it is.
std::string asOperand(const std::string& expression);

/// Whether it starts with a value of gdb's history, such as `$1`. What a function has returned is
/// one, and has no address.
bool isOfHistoryValue(std::string_view expression);

/// Whether an expression assigns. `may-write-memory off` does not protect registers and convenience
/// variables.
bool assigns(std::string_view expression);

/// Whether it assigns, or seems to call a function.
bool mayHaveEffects(std::string_view text);

/// Returns the offset just past the string or character literal that starts at `quote`.
std::size_t endOfLiteral(std::string_view text, std::size_t quote);

/// Returns the offset of the bracket or brace that closes the one at `open`, or npos. It skips
/// literals.
std::size_t closingBracket(std::string_view text, std::size_t open);

/// If a template's arguments start at `open`, returns the offset of their `>`. Otherwise, as for a
/// comparison, it returns npos.
std::size_t closingAngle(std::string_view text, std::size_t open);

}  // namespace cudap::debugger
