#include "server/support/wildcards.hpp"

#include <optional>
#include <regex>

namespace cudap {
namespace {

unsigned char takeLiteral(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern.front() == '\\') pattern.remove_prefix(1);
  const char literal = pattern.front();
  pattern.remove_prefix(1);
  return static_cast<unsigned char>(literal);
}

/// Takes what follows a `[`, and returns whether it admits the character. Returns no value if the
/// bracket is not closed.
std::optional<bool> takeBracket(std::string_view& pattern, unsigned char c) {
  const bool negated = pattern.starts_with('!') || pattern.starts_with('^');
  if (negated) pattern.remove_prefix(1);
  bool found = false;
  for (bool first = true; !pattern.empty(); first = false) {
    if (!first && pattern.front() == ']') {
      pattern.remove_prefix(1);
      return found != negated;
    }
    const std::size_t end = pattern.starts_with("[:") ? pattern.find(":]", 2) : pattern.npos;
    if (end != pattern.npos) {
      const std::regex_traits<char> traits;
      const auto kind = traits.lookup_classname(pattern.begin() + 2, pattern.begin() + end);
      found = found || traits.isctype(static_cast<char>(c), kind);
      pattern.remove_prefix(end + 2);
      continue;
    }
    const unsigned char low = takeLiteral(pattern);
    const bool isRange = pattern.size() > 1 && pattern[0] == '-' && pattern[1] != ']';
    if (isRange) pattern.remove_prefix(1);
    const unsigned char high = isRange ? takeLiteral(pattern) : low;
    found = found || (low <= c && c <= high);
  }
  return std::nullopt;
}

/// Takes the part of the pattern that stands for one character, and returns whether it admits `c`.
bool takeElement(std::string_view& pattern, char c) {
  std::string_view rest = pattern.substr(1);
  std::optional<bool> admitted;
  if (pattern.front() == '?') admitted = true;
  if (pattern.front() == '[') admitted = takeBracket(rest, static_cast<unsigned char>(c));
  if (!admitted) return takeLiteral(pattern) == static_cast<unsigned char>(c);
  pattern = rest;
  return *admitted && c != '/';
}

}  // namespace

bool matchesWildcards(std::string_view pattern, std::string_view text) {
  // Only the last star ever needs to take more, so the time stays within the product of the
  // lengths.
  std::optional<std::string_view> afterStar;
  std::string_view notTaken;
  while (!text.empty() || !pattern.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      afterStar = pattern;
      notTaken = text;
    } else if (!pattern.empty() && !text.empty() && takeElement(pattern, text.front())) {
      text.remove_prefix(1);
    } else if (afterStar && !notTaken.empty() && notTaken.front() != '/') {
      notTaken.remove_prefix(1);
      pattern = *afterStar;
      text = notTaken;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace cudap
