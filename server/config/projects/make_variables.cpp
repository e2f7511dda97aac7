#include "server/config/projects/make_variables.hpp"

#include <algorithm>
#include <functional>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "server/config/projects/project_files.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

/// Replaces each word by what the function returns for it.
std::string mapWords(std::string_view text,
                     const std::function<std::string(const std::string&)>& replacement) {
  std::string result;
  for (const std::string& word : makeWords(text)) result += replacement(word) + " ";
  return fmt::format("{}", fmt::join(makeWords(result), " "));
}

std::string substitutePattern(const std::string& from, const std::string& to,
                              std::string_view text) {
  return mapWords(text, [&](const std::string& word) {
    const std::optional<std::string> stem = stemOf(from, word);
    return stem ? boost::replace_all_copy(to, "%", *stem) : word;
  });
}

/// Returns what a Jetson would print for the few commands that Makefiles ask about the machine.
std::string likelyOutputOf(const std::string& command) {
  if (contains(command, "uname")) return contains(command, "uname -m") ? "aarch64" : "Linux";
  const std::vector<std::string> words = makeWords(command);
  if (words.size() > 1 && words[0] == "which") return words[1];
  if (words.size() > 2 && words[0] == "command" && words[1] == "-v") return words[2];
  return command == "pwd" ? "." : unknownValue;
}

/// Applies a function that takes one list of file names.
std::string mapFileNames(std::string_view function, const std::string& names,
                         const HostPath& folder) {
  return mapWords(names, [&](const std::string& word) -> std::string {
    const BoardPath path = word;
    if (function == "wildcard")
      return fmt::format("{}", fmt::join(filesMatching(folder, word), " "));
    if (function == "notdir") return path.name();
    if (function == "basename") return path.parent() / path.stem();
    if (function == "dir") return !path.parent().empty() ? path.parent() / "" : "./";
    const bool keeps = function == "strip" || function == "sort" || function == "abspath";
    return keeps ? word : unknownValue;
  });
}

}  // namespace

MakeVariables::MakeVariables(HostPath folder) : folder_(std::move(folder)) {
  values_ = {{"CC", "cc"}, {"CXX", "g++"}, {"MAKE", "make"}, {"CURDIR", "."}, {"PWD", "."}};
}

void MakeVariables::assign(const std::string& name, char operation, std::string_view value) {
  const bool known = values_.contains(name);
  if (operation == '?' && known) return;
  if (operation == ':') immediate_.insert(name);
  if (operation == ' ' || operation == '!') immediate_.erase(name);
  std::string text = immediate_.contains(name) ? expand(value) : std::string(value);
  if (operation == '!') text = likelyOutputOf(expand(value));
  values_[name] = operation == '+' && known ? values_[name] + " " + text : text;
}

std::string MakeVariables::expand(std::string_view text, int depth) {
  constexpr int mostLevels = 30;
  constexpr std::size_t longestValue = 1 << 20;
  std::string result;
  for (result = takeField(text, '$'); !text.empty(); result += takeField(text, '$')) {
    if (depth > mostLevels || result.size() > longestValue || referencesLeft_ == 0)
      return unknownValue;
    --referencesLeft_;
    const std::string_view first = text.substr(0, 1);
    text.remove_prefix(1);
    if (first != "(" && first != "{") {
      result += first == "$" ? "$" : expandReference(first, depth + 1);
      continue;
    }
    const std::string_view reference = text.substr(0, findOutsideReferences(text, ")}"));
    text.remove_prefix(std::min(reference.size() + 1, text.size()));
    result += expandReference(reference, depth + 1);
  }
  return result;
}

std::string MakeVariables::expandReference(std::string_view reference, int depth) {
  const std::size_t end = std::min(findOutsideReferences(reference, " \t:"), reference.size());
  const std::string name = expand(reference.substr(0, end), depth);
  std::string_view rest = reference.substr(end);
  if (!rest.empty() && !rest.starts_with(':')) return callFunction(name, trimmed(rest), depth);
  const auto found = values_.find(name);
  std::string value = found == values_.end() ? "" : expand(std::string(found->second), depth);
  if (rest.empty()) return value;
  // This is a reference such as $(SOURCES:.cu=.o).
  rest.remove_prefix(1);
  const std::string from = expand(takeField(rest, '='), depth);
  const std::string any = contains(from, "%") ? "" : "%";
  return substitutePattern(any + from, any + expand(rest, depth), value);
}

std::string MakeVariables::callFunction(std::string_view name, std::string_view text, int depth) {
  std::vector<std::string_view> typed;
  for (std::size_t comma = 0; comma != std::string_view::npos; text.remove_prefix(comma + 1)) {
    comma = findOutsideReferences(text, ",");
    typed.push_back(text.substr(0, comma));
  }
  const auto argument = [&](std::size_t index) {
    return index < typed.size() ? std::string(trimmed(expand(typed[index], depth))) : "";
  };
  const std::string first = argument(0);
  if (name == "shell") return likelyOutputOf(first);
  if (name == "if") return argument(first.empty() ? 2 : 1);
  if (name == "subst") return boost::replace_all_copy(argument(2), first, argument(1));
  if (name == "patsubst") return substitutePattern(first, argument(1), argument(2));
  if (name == "addprefix") return substitutePattern("%", first + "%", argument(1));
  if (name == "addsuffix") return substitutePattern("%", "%" + first, argument(1));
  if (name == "findstring") return contains(argument(1), first) ? first : "";
  if (name == "foreach") {
    return mapWords(argument(1), [&](const std::string& word) {
      values_[first] = word;
      return argument(2);
    });
  }
  if (name != "filter" && name != "filter-out") return mapFileNames(name, first, folder_);
  const std::vector<std::string> patterns = makeWords(first);
  return mapWords(argument(1), [&](const std::string& word) {
    const bool matches = std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return stemOf(pattern, word).has_value(); });
    return matches == (name == "filter") ? word : "";
  });
}

std::size_t findOutsideReferences(std::string_view text, std::string_view characters) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth == 0 && characters.find(text[i]) != std::string_view::npos) return i;
    if ((text[i] == '(' || text[i] == '{') && (depth > 0 || (i > 0 && text[i - 1] == '$'))) ++depth;
    if ((text[i] == ')' || text[i] == '}') && depth > 0) --depth;
  }
  return std::string_view::npos;
}

std::vector<std::string> makeWords(std::string_view text) {
  std::vector<std::string> words;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(words.back().size())))
    words.emplace_back(text.substr(0, findOutsideReferences(text, " \t")));
  return words;
}

std::optional<std::string> stemOf(std::string_view pattern, std::string_view word) {
  if (!contains(pattern, "%")) return pattern == word ? std::optional("") : std::nullopt;
  const std::string_view prefix = takeField(pattern, '%');
  if (word.size() <= prefix.size() + pattern.size() || !word.starts_with(prefix) ||
      !word.ends_with(pattern))
    return std::nullopt;
  return std::string(word.substr(prefix.size(), word.size() - prefix.size() - pattern.size()));
}

}  // namespace cudap::config
