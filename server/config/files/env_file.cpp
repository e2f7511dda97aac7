#include "server/config/files/env_file.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/config/files/user_file.hpp"
#include "server/config/shell_words.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

/// Removes a keyword from the line's start, unless it is the variable's name, as in `export = 1`.
bool removeWord(std::string_view& line, std::string_view word) {
  if (!line.starts_with(word)) return false;
  const std::string_view rest = line.substr(word.size());
  if (rest.find_first_of(" \t") != 0 || trimmed(rest).starts_with('=')) return false;
  line = trimmed(rest);
  return true;
}

/// Returns the position of the quote that closes the one at the text's start.
std::size_t closingQuoteIn(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0])
    end += text[end] == '\\' && text[0] == '"' ? 2 : 1;
  return end < text.size() ? end : std::string_view::npos;
}

/// Takes a value and the rest of its last line, since a quoted one may have several. Takes nothing
/// if a quote is left open, or if more than a comment follows the closing one.
std::optional<std::string> takeValue(std::string_view& text) {
  std::string_view rest = text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!rest.starts_with('"') && !rest.starts_with('\'')) {
    const std::string_view line = takeField(text, '\n');
    return std::string(trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#")))));
  }
  const std::size_t end = closingQuoteIn(rest);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view quoted = rest.substr(0, end + 1);
  rest.remove_prefix(quoted.size());
  const std::string_view after = trimmed(takeField(rest, '\n'));
  if (!after.empty() && !after.starts_with('#')) return std::nullopt;
  text = rest;
  return splitShellWords(quoted)->front();
}

/// Takes one entry, or one line that is none. Returns false if that line is malformed.
bool takeEntry(std::string_view& text, Environment& variables) {
  const std::string_view whole = text;
  std::string_view line = trimmed(takeField(text, '\n'));
  if (line.empty() || line.starts_with('#')) return true;
  const bool unsets = removeWord(line, "unset");
  if (!unsets) removeWord(line, "export");
  const std::string name(trimmed(line.substr(0, line.find(unsets ? '#' : '='))));
  if (!isShellName(name) || (!unsets && !contains(line, "="))) return false;
  std::optional<std::string> value;
  if (!unsets) {
    std::string_view rest = whole.substr(whole.find('=') + 1);
    value = takeValue(rest);
    if (!value) return false;
    text = rest;
  }
  variables[name] = value;
  return true;
}

}  // namespace

Environment readEnvFile(const std::string& path, std::vector<std::string>& warnings) {
  constexpr int mostWarnings = 10;
  const std::string contents = withLineFeeds(withoutByteOrderMark(readUserFile(path)));
  Environment variables;
  int skipped = 0;
  for (std::string_view text = contents; !text.empty();) {
    const auto start = contents.end() - std::ssize(text);
    if (takeEntry(text, variables) || ++skipped > mostWarnings) continue;
    warnings.push_back(
        fmt::format("Line {} of the \"envFile\" {} is not NAME=value, and is skipped. A name has "
                    "letters, digits and _, and only a comment may follow a quoted value.",
                    std::count(contents.begin(), start, '\n') + 1, path));
  }
  if (skipped > mostWarnings)
    warnings.push_back(fmt::format("In all, {} of its lines are skipped.", skipped));
  return variables;
}

}  // namespace cudap::config
