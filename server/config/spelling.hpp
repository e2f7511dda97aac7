#pragma once

#include <string_view>

namespace cudap::config {

/// Returns how many characters must be added, removed, changed or swapped. Case does not count.
std::size_t editDistance(std::string_view from, std::string_view to);

/// Whether the typed word is likely a slip for the known one.
bool isNear(std::string_view typed, std::string_view known);

}  // namespace cudap::config
