#pragma once

#include <optional>
#include <string>

#include "server/board/files/progress_meter.hpp"
#include "server/board/files/remote_file_reader.hpp"
#include "server/support/path.hpp"

namespace cudap::board {

/// Whether the path is absolute, and has no `.` or `..`.
bool isPlainPath(const BoardPath& path);

/// Returns where a board path belongs under `root`. Returns no value if it could lead anywhere
/// else, or has a name that this machine does not allow.
std::optional<HostPath> pathUnder(const HostPath& root, const BoardPath& boardPath);

struct MirrorResult {
  std::size_t files = 0;
  std::size_t copied = 0;
};

/// Makes `root` hold the files of the board's folders, and copies only those that changed. It makes
/// no links, so nothing under `root` leads out of it.
Task<MirrorResult> mirror(RemoteFileReader& board, std::vector<std::string> folders, HostPath root,
                          ProgressHook progress);

}  // namespace cudap::board
