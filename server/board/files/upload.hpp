#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/board/deploy/stamp.hpp"
#include "server/board/files/progress_meter.hpp"
#include "server/support/path.hpp"
#include "transport/machine.hpp"

namespace cudap::board {

/// A file, a folder or a link to send to the agent.
struct Upload {
  /// The agent writes it here.
  std::string path;
  FileKind kind = FileKind::File;
  unsigned mode = 0;
  HostPath localPath;
  /// The board has a version with this hash at `basePath`. Both are empty if none is known.
  std::string basePath = {};
  std::string baseHash = {};
  /// What has arrived is kept under this name if the transfer is broken off. So many bytes are
  /// there from an earlier one.
  std::string key = {};
  std::uint64_t arrived = 0;
};

/// Writes the messages that server/agent/files/staging.hpp describes, and returns the hash of each
/// upload. It returns fewer if the service takes no more. If a file cannot be read, this ends the
/// service and throws.
Task<std::vector<std::string>> sendUploads(transport::Process& service, std::vector<Upload> uploads,
                                           ProgressHook progress);

/// Returns the hash of a file's contents or of a link's target, as the records have it. It blocks.
std::string hashOfLocal(FileKind kind, const HostPath& localPath);

}  // namespace cudap::board
