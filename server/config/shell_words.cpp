#include "server/config/shell_words.hpp"

#include <algorithm>
#include <cctype>

#include <boost/algorithm/string/replace.hpp>

#include "server/support/text.hpp"

namespace cudap::config {

std::optional<std::vector<std::string>> splitShellWords(std::string_view line) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && contains(" \t\r\n", line.substr(i, 1))) {
      inWord = false;
      continue;
    }
    if (!inWord) words.emplace_back();
    inWord = true;

    const bool escapes =
        c == '\\' && i + 1 < line.size() &&
        (quote == 0 || (quote == '"' && contains("\"\\$`", line.substr(i + 1, 1))));
    if (escapes) {
      words.back() += line[++i];
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  return quote == 0 ? std::optional(words) : std::nullopt;
}

std::string shellSyntaxIn(std::string_view line) {
  std::string found;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    const char* special = quote == 0 ? "<>|&;$`*" : quote == '"' ? "$`" : "";
    const bool isHome = c == '~' && quote == 0 && (i == 0 || line[i - 1] == ' ');
    if (c == '\\' && quote != '\'') {
      ++i;
    } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (isHome || contains(special, line.substr(i, 1))) {
      found += c;
    }
  }
  return found;
}

std::string quotedForShell(const std::string& text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("+-./_", std::string(1, static_cast<char>(c)));
  });
  return plain ? text : "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

bool isShellName(std::string_view name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, allowed);
}

}  // namespace cudap::config
