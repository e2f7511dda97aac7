#pragma once

#include <functional>
#include <string>

#include "server/board/file_tree.hpp"

namespace cudap::board {

/// Copies trees to the board: only what has changed on either side. It deletes only files that it
/// copied, and that nobody has touched since.
struct Sync {
  transport::Machine& here;
  transport::Machine& board;
  /// The guard's.
  std::string token;
  /// The project's on the board, where the records are kept.
  std::string folder;
  /// Gets the percentage each time that it grows.
  std::function<void(int)> progress;

  struct Outcome {
    /// With no links in it.
    std::string boardRoot;
    int copied = 0;
    int removed = 0;
  };
  [[nodiscard]] Task<Outcome> update(const FileTree& tree) const;
};

}  // namespace cudap::board
