#include "server/debugger/variables/formatters/type_names.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <boost/algorithm/string/erase.hpp>
#include <boost/core/demangle.hpp>
#include <fmt/ranges.h>

#include "mi/cli_output/types.hpp"
#include "mi/record.hpp"
#include "server/debugger/memory/addresses.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

constexpr std::string_view baseInKernel = "__b_";

/// Removes the first name, or the first other character, and the spaces before it.
std::string_view takeToken(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const auto name =
      static_cast<std::size_t>(std::ranges::find_if_not(text, isNameCharacter) - text.begin());
  const std::string_view token = text.substr(0, std::max<std::size_t>(name, 1));
  text.remove_prefix(token.size());
  return token;
}

/// Libraries put their names into such a namespace to keep releases apart.
bool isInlineNamespace(std::string_view name) {
  return name == "__cxx11" || name.starts_with("THRUST_") || name.starts_with("_V_") ||
         (name.starts_with("__") && isNumeral(name.substr(2)));
}

/// Removes the template arguments up to the next `,` or, with `all`, up to the list's end.
std::string_view takeArguments(std::string_view& text, bool all) {
  std::size_t end = 0;
  for (int depth = 0; end < text.size(); ++end) {
    if (depth == 0 && (text[end] == '>' || (text[end] == ',' && !all))) break;
    if (text[end] == '<' || text[end] == '(') ++depth;
    if (text[end] == '>' || text[end] == ')') --depth;
  }
  const std::string_view arguments = text.substr(0, end);
  text.remove_prefix(end);
  return arguments;
}

/// Says that about the last of a standard template's arguments.
bool isDefaultArgument(const std::vector<std::string>& arguments) {
  const std::string& last = arguments.back();
  return last.starts_with("std::allocator<") ||
         std::ranges::any_of(
             std::array{"less", "hash", "equal_to", "default_delete", "char_traits"},
             [&](auto name) { return last == fmt::format("std::{}<{}>", name, arguments[0]); });
}

}  // namespace

std::optional<int> arrayLengthOf(std::string_view type) {
  std::optional<int> length;
  while (type.ends_with(']') && contains(type, "[")) {
    const std::size_t open = type.rfind('[');
    int number = 0;
    const bool known = std::from_chars(&type[open + 1], &type.back(), number).ptr == &type.back();
    length = known && number > 0 ? std::optional(number) : std::nullopt;
    type = type.substr(0, open);
  }
  return type.ends_with("*)") ? std::nullopt : length;
}

bool isExpandable(std::string_view type, std::string_view value) {
  if (value.starts_with('@')) value.remove_prefix(std::min(value.find(' '), value.size() - 1) + 1);
  if (value.starts_with('{') || value.ends_with('}')) return true;
  // Shared memory starts at 0.
  const std::optional<std::uint64_t> address = mi::parseAddress(value);
  const bool pointsSomewhere = address && (*address != 0 || spaceOfPointee(type) == "shared");
  return pointsSomewhere && !contains(value, " \"") &&
         !type.substr(0, type.rfind('*') + 1).ends_with("void *") && !contains(type, "(*)(");
}

std::string byteFormatOf(std::string_view type) {
  bool isArray = type.ends_with(']') && !contains(type, "*");
  for (bool shortened = true; std::exchange(shortened, false);) {
    for (const std::string_view word : {"const ", "volatile ", "std::array<", "std::"}) {
      if (!type.starts_with(word)) continue;
      type.remove_prefix(word.size());
      isArray = isArray || word.ends_with('<');
      shortened = true;
    }
  }
  const std::string_view element = trimmed(type.substr(0, type.find_first_of("[,(")));
  for (const std::string_view name : {"unsigned char", "uint8_t", "u_char", "uchar", "__u8"}) {
    if (isArray && element == name) return "/u";
  }
  return isArray && (element == "signed char" || element == "int8_t") ? "/d" : "";
}

std::optional<std::vector<std::string>> matchTypeName(std::string_view pattern,
                                                      std::string_view name) {
  std::vector<std::string> arguments;
  for (std::string_view last; !trimmed(pattern).empty();) {
    const std::string_view wanted = takeToken(pattern);
    if (wanted == "const") continue;
    if (wanted == "*" && (last == "<" || last == ",")) {
      const bool all = trimmed(pattern).starts_with('>');
      for (std::string& one : mi::splitTypeList(takeArguments(name, all)))
        arguments.push_back(std::move(one));
    } else {
      std::string_view found = takeToken(name);
      while (found != wanted &&
             (found == "const" || (isInlineNamespace(found) && name.starts_with("::")))) {
        if (found != "const") name.remove_prefix(2);
        found = takeToken(name);
      }
      // A number may have a suffix, as in `3ul`.
      const bool isNumber = !found.empty() && found.front() >= '0' && found.front() <= '9';
      if (found != wanted && !(isNumber && found.substr(0, found.find_first_of("uUlL")) == wanted))
        return std::nullopt;
    }
    last = wanted;
  }
  return trimmed(name).empty() ? std::optional(arguments) : std::nullopt;
}

std::string_view lastNameOf(std::string_view name) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '<' || name[i] == '(') ++depth;
    if (name[i] == '>' || name[i] == ')') --depth;
    if (depth == 0 && name[i] == ':') start = i + 1;
  }
  return name.substr(start);
}

std::vector<std::string> templateArgumentsOf(std::string_view name) {
  name = lastNameOf(name);
  name.remove_prefix(std::min(name.find('<'), name.size() - 1) + 1);
  return mi::splitTypeList(takeArguments(name, /*all=*/true));
}

bool hasRepeatedKeys(std::string_view name) {
  name = lastNameOf(name);
  return contains(name.substr(0, name.find('<')), "multi");
}

std::string demangled(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (text.front() == ' ') result += ' ';
    std::string token(takeToken(text));
    if (isBaseInKernel(token)) token = boost::core::demangle(&token[baseInKernel.size()]);
    if (token.starts_with("__SO__")) token = boost::core::demangle(&token[6]);
    result += token.starts_with("_Z") ? boost::core::demangle(token.c_str()) : token;
  }
  return result;
}

bool isBaseInKernel(std::string_view member) { return member.starts_with(baseInKernel); }

std::string shortTypeName(std::string_view name) {
  std::string result;
  while (contains(name, "<")) {
    std::string head(takeField(name, '<'));
    std::vector<std::string> arguments = mi::splitTypeList(takeArguments(name, /*all=*/true));
    if (name.empty()) return result + head + fmt::format("<{}", fmt::join(arguments, ", "));
    name.remove_prefix(1);
    for (std::string& argument : arguments) argument = shortTypeName(argument);
    const bool isStandard = head.substr(head.find_last_of(" (") + 1).starts_with("std::");
    if (isStandard) boost::erase_first(head, "__cxx11::");
    while (isStandard && arguments.size() > 1 && isDefaultArgument(arguments)) arguments.pop_back();
    const std::string list = fmt::format("{}", fmt::join(arguments, ", "));
    if (list == "char" && isStandard && contains(head, "std::basic_string")) {
      result += boost::erase_last_copy(head, "basic_");
    } else {
      result += fmt::format("{}<{}{}>", head, list, !isStandard && list.ends_with('>') ? " " : "");
    }
  }
  return result.append(name);
}

std::string asCxxType(std::string_view type) {
  std::string result;
  while (!type.empty()) {
    const std::size_t spaces = std::min(type.find_first_not_of(' '), type.size());
    result.append(spaces, ' ');
    const std::string_view word = takeToken(type);
    const bool isTag = word == "struct" || word == "class" || word == "union" || word == "enum";
    if (isTag && type.starts_with(' ') && !type.starts_with(" {")) {
      type.remove_prefix(1);
    } else {
      result += word;
    }
  }
  return shortTypeName(result);
}

}  // namespace cudap::debugger
