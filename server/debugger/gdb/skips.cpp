#include "server/debugger/gdb/skips.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {

void Skips::set(const std::vector<std::string>& entries) {
  clear();
  for (const std::string& entry : entries)
    added_.push_back(gdb_.send(mi::Command::console("skip " + entry)));
  if (!entries.empty()) table_ = gdb_.send(mi::Command::console("info skip"));
}

void Skips::clear() {
  const auto count = std::ranges::count_if(std::exchange(added_, {}), &Reply::ok);
  // The newest entry is in the table's last row, which starts with its number.
  const std::vector<std::string_view> rows = linesOf(table_.console());
  std::string_view row = rows.empty() ? "" : trimmed(rows.back());
  const std::optional<int> last = mi::integerOf(takeField(row, ' '));
  if (last && count > 0)
    gdb_.sendLater(
        mi::Command::console(fmt::format("skip delete {}-{}", *last - count + 1, *last)));
}

}  // namespace cudap::debugger
