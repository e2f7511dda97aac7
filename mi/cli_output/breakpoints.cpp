#include "mi/cli_output/breakpoints.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "mi/record.hpp"
#include "server/support/text.hpp"

namespace cudap::mi {

int announcedBreakpointOf(const std::string& text) {
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    int number = 0;
    if (word.ends_with("point") && std::isdigit((words >> std::ws).peek()) != 0 && words >> number)
      return number;
  }
  return 0;
}

bool announcesHardwareWatchpoint(std::string_view text) { return contains(text, "Hardware"); }

std::optional<std::uint64_t> signalResumeAddressOf(std::string_view table,
                                                   std::string_view thread) {
  const std::vector<std::string_view> rows = linesOf(table);
  const std::string restriction = std::string("stop only in thread ").append(thread);
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    const std::string_view row = rows[i];
    if (contains(row, "high-priority step resume") && rows[i + 1].ends_with(restriction))
      return parseAddress(row.substr(std::min(row.find("0x"), row.size())));
  }
  return std::nullopt;
}

}  // namespace cudap::mi
