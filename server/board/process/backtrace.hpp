#pragma once

#include <string>
#include <string_view>

#include "server/config/source_map.hpp"

namespace cudap::board {

/// Returns the frames in gdb's output, each on a line of its own and with its file's local path.
std::string localBacktrace(std::string_view output, const config::SourceMap& sourceMap);

}  // namespace cudap::board
