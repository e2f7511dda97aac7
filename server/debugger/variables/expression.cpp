#include "server/debugger/variables/expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <set>

#include <fmt/core.h>

#include "server/support/text.hpp"

namespace cudap::debugger {

FormattedExpression parseFormats(std::string_view text) {
  static const std::map<std::string_view, Radix> radixes = {{"x", Radix::Hex},
                                                            {"h", Radix::Hex},
                                                            {"d", Radix::Decimal},
                                                            {"o", Radix::Octal},
                                                            {"b", Radix::Binary}};
  FormattedExpression result;
  // A comma within brackets or quotes cannot start a format, since the text after it includes the
  // closing bracket or quote.
  for (std::size_t comma = text.rfind(','); comma != std::string_view::npos;
       comma = text.rfind(',')) {
    const std::string_view word = trimmed(text.substr(comma + 1));
    const char* end = word.data() + word.size();
    int count = 0;
    if (radixes.contains(word)) {
      result.radix = radixes.at(word);
    } else if (word == "!") {
      result.raw = true;
    } else if (std::from_chars(word.data(), end, count).ptr == end && count > 0 && !result.count) {
      result.count = count;
    } else {
      break;
    }
    text = text.substr(0, comma);
  }
  result.expression = trimmed(text);
  return result;
}

bool isNameCharacter(char c) {
  const auto code = static_cast<unsigned char>(c);
  return std::isalnum(code) != 0 || c == '_' || c == '$' || code >= 0x80;
}

std::string_view outputFormatOf(Radix radix) {
  constexpr std::array<std::string_view, 5> formats = {"", "/d", "/x", "/o", "/t"};
  return formats.at(static_cast<std::size_t>(radix));
}

bool isKeyword(std::string_view name) {
  static const std::set<std::string_view> words = {"__typeof__",
                                                   "alignof",
                                                   "bool",
                                                   "char",
                                                   "char16_t",
                                                   "char32_t",
                                                   "class",
                                                   "const",
                                                   "const_cast",
                                                   "decltype",
                                                   "double",
                                                   "dynamic_cast",
                                                   "enum",
                                                   "false",
                                                   "float",
                                                   "int",
                                                   "long",
                                                   "nullptr",
                                                   "reinterpret_cast",
                                                   "short",
                                                   "signed",
                                                   "sizeof",
                                                   "static_cast",
                                                   "struct",
                                                   "this",
                                                   "true",
                                                   "typeof",
                                                   "union",
                                                   "unsigned",
                                                   "void",
                                                   "volatile",
                                                   "wchar_t"};
  return words.contains(name);
}

std::string withNames(std::string_view expression,
                      const std::map<std::string, std::string>& texts) {
  std::string result;
  while (!expression.empty()) {
    auto end = static_cast<std::size_t>(std::ranges::find_if_not(expression, isNameCharacter) -
                                        expression.begin());
    const auto found = end == 0 ? texts.end() : texts.find(std::string(expression.substr(0, end)));
    if (end == 0)
      end =
          expression.front() == '"' || expression.front() == '\'' ? endOfLiteral(expression, 0) : 1;
    result += found == texts.end() ? expression.substr(0, end) : found->second;
    expression.remove_prefix(end);
  }
  return result;
}

std::string withAsciiLiterals(std::string_view expression) {
  std::string result;
  while (!expression.empty()) {
    const char first = expression.front();
    const std::size_t end = first == '"' || first == '\'' ? endOfLiteral(expression, 0) : 1;
    const bool isBytes = first == '"' && (result.empty() || !isNameCharacter(result.back()));
    for (const char c : expression.substr(0, end)) {
      const auto byte = static_cast<unsigned char>(c);
      result += isBytes && byte >= 0x80 ? fmt::format("\\{:o}", byte) : std::string(1, c);
    }
    expression.remove_prefix(end);
  }
  return result;
}

std::vector<std::string> splitArguments(std::string_view text) {
  std::vector<std::string> arguments;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::size_t close = closingAngle(text, i);
    if (text[i] == '"' || text[i] == '\'') close = endOfLiteral(text, i) - 1;
    if (text[i] == '(' || text[i] == '[' || text[i] == '{')
      close = std::min(closingBracket(text, i), text.size() - 1);
    if (close != std::string_view::npos) {
      i = close;
    } else if (text[i] == ',') {
      arguments.emplace_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  if (start > 0 || !trimmed(text).empty()) arguments.emplace_back(trimmed(text.substr(start)));
  return arguments;
}

std::string withQuotedNames(std::string_view expression) {
  std::string result;
  while (!expression.empty()) {
    std::size_t end = 0;
    int scopes = 0;
    while (end < expression.size() && isNameCharacter(expression[end])) {
      ++end;
      const std::string_view rest = expression.substr(end);
      if (rest.size() > 2 && rest.starts_with("::") && isNameCharacter(rest[2])) end += 2, ++scopes;
    }
    const bool literal = expression.front() == '"' || expression.front() == '\'';
    if (end == 0) end = literal ? endOfLiteral(expression, 0) : 1;
    const std::string_view name = expression.substr(0, end);
    expression.remove_prefix(end);
    // A member, a part of a template's name and an operator are not symbols by themselves.
    const bool partial = result.ends_with('.') || result.ends_with("->") || result.ends_with('<') ||
                         result.ends_with(">::") || result.ends_with("'::") ||
                         expression.starts_with('<') || expression.starts_with('>') ||
                         expression.starts_with("::") || name.ends_with("::operator");
    const std::string_view quote = scopes > 1 && !partial ? "'" : "";
    result.append(quote).append(name).append(quote);
  }
  return result;
}

std::string asOperand(const std::string& expression) {
  int depth = 0;
  for (std::size_t i = 0; i < expression.size(); ++i) {
    const char c = expression[i];
    const bool partOfName = isNameCharacter(c);
    // A name or a bracket directly after a closing bracket is the operand of a cast.
    const bool cast = depth == 0 && i > 0 && expression[i - 1] == ')' && (partOfName || c == '(');
    if (expression.compare(i, 2, "->") == 0) {
      ++i;
    } else if (depth > 0 && (c == '"' || c == '\'')) {
      i = endOfLiteral(expression, i) - 1;
    } else if (cast || (depth == 0 && !partOfName && !contains(".:([", {&c, 1}))) {
      return "(" + expression + ")";
    }
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
  }
  return expression;
}

bool isOfHistoryValue(std::string_view expression) {
  expression.remove_prefix(std::min(expression.find_first_not_of('('), expression.size()));
  return expression.size() > 1 && expression[0] == '$' && expression[1] >= '0' &&
         expression[1] <= '9';
}

bool assigns(std::string_view expression) {
  for (std::size_t i = 0; i < expression.size(); ++i) {
    const std::string_view rest = expression.substr(i);
    if (rest.front() == '"' || rest.front() == '\'') {
      i = endOfLiteral(expression, i) - 1;
    } else if (rest.starts_with("==") || rest.starts_with("!=") || rest.starts_with("<=") ||
               rest.starts_with(">=")) {
      ++i;
    } else {
      for (const char* sign : {"=", "++", "--", "<<=", ">>=", "$_shell"}) {
        if (rest.starts_with(sign)) return true;
      }
    }
  }
  return false;
}

bool mayHaveEffects(std::string_view text) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '(' && isNameCharacter(text[i - 1]) && !text.substr(0, i).ends_with("sizeof") &&
        !text.substr(0, i).ends_with("__typeof__"))
      return true;
  }
  return assigns(text);
}

std::size_t endOfLiteral(std::string_view text, std::size_t quote) {
  std::size_t i = quote + 1;
  while (i < text.size() && text[i] != text[quote]) i += text[i] == '\\' ? 2 : 1;
  return std::min(i + 1, text.size());
}

std::size_t closingBracket(std::string_view text, std::size_t open) {
  const char close = text[open] == '{' ? '}' : text[open] == '[' ? ']' : ')';
  int depth = 0;
  for (std::size_t i = open; i < text.size(); ++i) {
    if (text[i] == '"' || text[i] == '\'') {
      i = endOfLiteral(text, i) - 1;
    } else if (text[i] == text[open]) {
      ++depth;
    } else if (text[i] == close && --depth == 0) {
      return i;
    }
  }
  return std::string_view::npos;
}

std::size_t closingAngle(std::string_view text, std::size_t open) {
  if (text[open] != '<' || open == 0 || !isNameCharacter(text[open - 1]))
    return std::string_view::npos;
  int depth = 0;
  for (std::size_t i = open; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if ((!isNameCharacter(text[i]) && !contains("<>:,*&- ", rest.substr(0, 1))) ||
        rest.starts_with("&&") || rest.starts_with("->") || rest.starts_with("<<"))
      break;
    depth += static_cast<int>(text[i] == '<') - static_cast<int>(text[i] == '>');
    if (depth > 0) continue;
    const std::string_view after = trimmed(rest.substr(1));
    return after.empty() || contains("*&):>,(", after.substr(0, 1)) ? i : std::string_view::npos;
  }
  return std::string_view::npos;
}

}  // namespace cudap::debugger
