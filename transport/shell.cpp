#include "transport/shell.hpp"

namespace cudap::transport {

std::string shellQuote(std::string_view text) {
  std::string word = "'";
  for (const char c : text) {
    // fish, unlike sh, reads escapes inside single quotes, so backslashes go outside them too.
    if (c == '\'' || c == '\\') {
      word += {'\'', '\\', c, '\''};
    } else {
      word += c;
    }
  }
  return word + "'";
}

std::string shellJoin(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    line += shellQuote(word);
  }
  return line;
}

}  // namespace cudap::transport
