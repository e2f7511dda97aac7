#include "server/config/projects/cmake_language.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <boost/algorithm/string.hpp>

#include "server/config/projects/project_files.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

/// Takes a text such as `[=[...]=]` from the start, and returns what is inside.
std::optional<std::string_view> takeBrackets(std::string_view& text) {
  const std::size_t second = text.find_first_not_of('=', 1);
  if (!text.starts_with('[') || second == std::string_view::npos || text[second] != '[')
    return std::nullopt;
  const std::string closing = "]" + std::string(second - 1, '=') + "]";
  text.remove_prefix(second + 1);
  const std::string_view inside = text.substr(0, text.find(closing));
  text.remove_prefix(std::min(inside.size() + closing.size(), text.size()));
  return inside;
}

/// Takes the text up to one of `ends` that has no backslash before it.
std::string takeUpTo(std::string_view& text, std::string_view ends) {
  std::string taken;
  for (; !text.empty() && ends.find(text.front()) == std::string_view::npos;
       text.remove_prefix(1)) {
    if (text.front() == '\\' && text.size() > 1) text.remove_prefix(1);
    taken += text.front();
  }
  return taken;
}

/// Takes a word, a quoted text or a parenthesis. Returns no value at the end.
std::optional<CMakeArgument> takeToken(std::string_view& text) {
  for (text = trimmed(text); text.starts_with('#'); text = trimmed(text)) {
    text.remove_prefix(1);
    if (!takeBrackets(text)) takeField(text, '\n');
  }
  if (text.empty()) return std::nullopt;
  if (const auto inside = takeBrackets(text)) return CMakeArgument{std::string(*inside), true};
  const char first = text.front();
  if (first != '"' && first != '(' && first != ')')
    return CMakeArgument{takeUpTo(text, " \t\r\n()\"#")};
  text.remove_prefix(1);
  if (first != '"') return CMakeArgument{std::string(1, first)};
  CMakeArgument quoted{takeUpTo(text, "\""), true};
  text.remove_prefix(text.empty() ? 0 : 1);
  return quoted;
}

std::string expandVariables(std::string text, const CMakeVariables& variables) {
  constexpr std::size_t longestValue = 1 << 17;
  // From the right, so that `${a_${b}}` is read from the inside.
  for (std::size_t at = text.rfind('$'); at != std::string::npos;
       at = at == 0 ? std::string::npos : text.rfind('$', at - 1)) {
    const std::size_t open = text.compare(at, 5, "$ENV{") == 0 ? at + 4 : at + 1;
    const std::size_t close = text[open] == '{' ? text.find('}', open) : std::string::npos;
    if (close == std::string::npos) continue;
    const auto found = variables.find(text.substr(at + 2, close - at - 2));
    text.replace(at, close + 1 - at, found == variables.end() ? unknownValue : found->second);
    if (text.size() > longestValue) return unknownValue;
  }
  return text;
}

std::optional<bool> constantOf(const std::string& word) {
  constexpr std::array yes = {"1", "on", "yes", "true", "y"};
  constexpr std::array no = {"", "0", "off", "no", "false", "n", "ignore", "notfound"};
  if (std::ranges::count(yes, boost::to_lower_copy(word)) > 0) return true;
  if (std::ranges::count(no, boost::to_lower_copy(word)) > 0) return false;
  return std::nullopt;
}

/// Evaluates a condition that has no AND, OR or NOT.
std::optional<bool> evaluateTest(std::span<const std::string> words,
                                 const CMakeVariables& variables) {
  if (words.size() == 2 && words[0] == "DEFINED" && variables.contains(words[1])) return true;
  if (words.empty()) return false;
  const auto variable = variables.find(words[0]);
  if (variable == variables.end()) return words.size() == 1 ? constantOf(words[0]) : std::nullopt;
  const std::string& value = variable->second;
  if (contains(value, unknownValue)) return std::nullopt;
  if (words.size() == 1) return constantOf(value).value_or(true);
  if (words.size() != 3 || contains(words[2], unknownValue)) return std::nullopt;
  if (words[1] == "STREQUAL")
    return value == (variables.contains(words[2]) ? variables.at(words[2]) : words[2]);
  const bool plain = std::ranges::all_of(words[2], [](unsigned char c) { return std::isalnum(c); });
  if (words[1] == "MATCHES" && plain) return contains(value, words[2]);
  return std::nullopt;
}

}  // namespace

std::vector<CMakeCommand> parseCMake(std::string_view text) {
  std::vector<CMakeCommand> commands;
  std::string name;
  int depth = 0;
  while (const std::optional<CMakeArgument> token = takeToken(text)) {
    const bool opens = !token->quoted && token->text == "(";
    const bool closes = !token->quoted && token->text == ")";
    if (depth == 0 && opens) commands.push_back({boost::to_lower_copy(name)});
    if (depth > (closes ? 1 : 0)) commands.back().arguments.push_back(*token);
    if (opens) ++depth;
    if (closes && depth > 0) --depth;
    name = token->text;
  }
  return commands;
}

std::vector<std::string> expandArguments(const CMakeCommand& command,
                                         const CMakeVariables& variables) {
  std::vector<std::string> words;
  for (const CMakeArgument& argument : command.arguments) {
    std::string text = expandVariables(argument.text, variables);
    if (argument.quoted) {
      words.push_back(std::move(text));
    } else {
      std::ranges::move(elementsOf(text), std::back_inserter(words));
    }
  }
  return words;
}

std::vector<std::string> elementsOf(std::string_view list) {
  std::vector<std::string> elements;
  while (!list.empty()) {
    const std::string_view element = takeField(list, ';');
    if (!element.empty()) elements.emplace_back(element);
  }
  return elements;
}

std::optional<bool> evaluateCondition(std::span<const std::string> words,
                                      const CMakeVariables& variables) {
  constexpr std::size_t mostWords = 100;
  if (words.size() > mostWords || std::ranges::count(words, "(") > 0) return std::nullopt;
  // CMake gives AND and OR the same precedence.
  for (std::size_t at = words.size(); at-- > 0;) {
    if (words[at] != "AND" && words[at] != "OR") continue;
    const bool decisive = words[at] == "OR";
    const std::optional<bool> left = evaluateCondition(words.first(at), variables);
    const std::optional<bool> right = evaluateCondition(words.subspan(at + 1), variables);
    if (left == decisive || right == decisive) return decisive;
    return left && right ? std::optional(!decisive) : std::nullopt;
  }
  if (words.empty() || words[0] != "NOT") return evaluateTest(words, variables);
  const std::optional<bool> inner = evaluateCondition(words.subspan(1), variables);
  return inner ? std::optional(!*inner) : std::nullopt;
}

}  // namespace cudap::config
