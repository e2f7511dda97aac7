#include "bench/chart.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace cudap::test {

std::string chartOf(const std::vector<Panel>& panels) {
  constexpr int row = 22;
  constexpr int left = 290;
  constexpr double longestBar = 360;
  std::string shapes;
  int y = 0;
  for (const Panel& panel : panels) {
    y += row + 8;
    shapes += fmt::format("<text x='12' y='{}' font-weight='bold'>{}</text>\n", y, panel.title);
    const double most = std::ranges::max(panel.bars, {}, &Bar::milliseconds).milliseconds;
    for (const Bar& bar : panel.bars) {
      y += row;
      const double length = longestBar * bar.milliseconds / most;
      shapes += fmt::format(
          "<text x='{}' y='{}' text-anchor='end'>{}</text>"
          "<rect x='{}' y='{}' width='{:.1f}' height='15' fill='{}'/>"
          "<text x='{:.0f}' y='{}'>{:.0f} ms</text>\n",
          left - 8, y, bar.name, left, y - 12, length, bar.ours ? "#2b7a0b" : "#8c959f",
          left + length + 6, y, bar.milliseconds);
    }
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='730' height='{}' font-family='sans-serif' "
      "font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
      y + 16, shapes);
}

}  // namespace cudap::test
