#pragma once

#include <string>
#include <vector>

namespace cudap::test {

struct Bar {
  std::string name;
  double milliseconds;
  bool ours;
};

struct Panel {
  std::string title;
  std::vector<Bar> bars;
};

/// An SVG picture. Each panel has a linear scale of its own.
std::string chartOf(const std::vector<Panel>& panels);

}  // namespace cudap::test
