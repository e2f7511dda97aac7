#pragma once

#include <optional>
#include <string>

namespace cudap::tools {

/// cudap's own words. They go to standard error, so that standard output holds only the results.
class Notices {
 public:
  void say(const std::string& text);
  /// On a terminal, shows the percentage of a long transfer on one line that is later wiped.
  void progress(const std::string& doing, std::optional<int> percent);
  /// Call it before anything else is printed.
  void wipeProgress();

 private:
  bool shown_ = false;
};

}  // namespace cudap::tools
