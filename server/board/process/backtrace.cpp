#include "server/board/process/backtrace.hpp"

#include "server/support/text.hpp"

namespace cudap::board {

std::string localBacktrace(std::string_view output, const config::SourceMap& sourceMap) {
  constexpr std::string_view beforeFile = ") at ";
  std::string text;
  for (const std::string_view line : linesOf(output)) {
    if (!line.starts_with('#')) continue;
    const std::size_t at = line.rfind(beforeFile);
    const std::size_t start = at == std::string_view::npos ? line.size() : at + beforeFile.size();
    text.append("\n").append(line.substr(0, start));
    if (start < line.size()) text += sourceMap.toLocal(std::string(line.substr(start))).native();
  }
  return text;
}

}  // namespace cudap::board
