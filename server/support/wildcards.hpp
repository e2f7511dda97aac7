#pragma once

#include <string_view>

namespace cudap {

/// Matches as fnmatch does with FNM_PATHNAME, which Windows lacks: `*`, `?` and `[...]` never match
/// a slash, and a backslash takes the next character as it is.
bool matchesWildcards(std::string_view pattern, std::string_view text);

}  // namespace cudap
