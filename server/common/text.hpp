#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cudap {

std::string_view trimmed(std::string_view text);

/// Without their line feeds.
std::vector<std::string_view> linesOf(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// How much of the text is left once a UTF-8 character that is cut off at its end is set aside.
std::size_t wholeCharactersIn(std::string_view text);

}  // namespace cudap
