#include "server/config/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>

namespace cudap::config {

std::size_t editDistance(std::string_view from, std::string_view to) {
  const std::string a = boost::to_lower_copy(std::string(from));
  const std::string b = boost::to_lower_copy(std::string(to));
  std::vector rows(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    rows[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      rows[i][j] = std::min({rows[i - 1][j] + 1, rows[i][j - 1] + 1, rows[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        rows[i][j] = std::min(rows[i][j], rows[i - 2][j - 2] + 1);
    }
  }
  return rows.back().back();
}

bool isNear(std::string_view typed, std::string_view known) {
  return typed.size() < 2 * known.size() &&
         editDistance(typed, known) <= std::max(typed.size(), known.size()) / 3;
}

}  // namespace cudap::config
