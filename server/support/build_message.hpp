#pragma once

#include <string>

namespace cudap {

/// Holds whole lines of a build's output, without the last line feed.
struct BuildMessage {
  std::string text;
  /// This is the local file that the text points to, or empty. Such a text is a single line.
  std::string path = {};
  /// These count from 1. The column is 0 if the compiler gives none.
  int line = 0;
  int column = 0;
};

}  // namespace cudap
