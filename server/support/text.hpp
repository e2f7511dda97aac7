#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cudap {

std::string_view trimmed(std::string_view text);

/// Returns the lines without their line feeds.
std::vector<std::string_view> linesOf(std::string_view text);

/// Removes the first field and its separator from the text, and returns the field.
std::string_view takeField(std::string_view& text, char separator = '\t');

/// Returns a text such as "NVIDIA (R) cuda-gdb 12.9" from the banner of gdb or its server. Older
/// releases print their number on a line of its own.
std::string releaseIn(std::string_view banner);

/// Turns the result of `releaseIn` into a number: 1209 for cuda-gdb 12.9 or its server, and 0 for
/// plain gdb.
int cudaReleaseIn(std::string_view release);

/// Returns a text such as "1 thread" or "2 threads".
inline std::string counted(long long count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether the text is one or more decimal digits.
inline bool isNumeral(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Returns the text's length without a UTF-8 character that is cut off at its end.
std::size_t wholeCharactersIn(std::string_view text);

}  // namespace cudap
