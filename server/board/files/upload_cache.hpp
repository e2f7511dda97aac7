#pragma once

#include <string>
#include <vector>

#include "server/support/async/task_group.hpp"
#include "server/support/path.hpp"

namespace cudap::board {

/// Returns the path of the copy with that hash, which need not exist.
HostPath cachedUpload(const std::string& hash);

/// Keeps a copy of each large file that has been uploaded, named by its hash, so that the next
/// version can be sent as the difference from it. Without its copy a file is only compressed, so no
/// failure here is an error.
class UploadCache {
 public:
  struct File {
    HostPath localPath;
    std::string hash;
  };

  explicit UploadCache(TaskGroup& tasks) : tasks_(tasks) {}

  /// Copies the files in the background, so that the launch need not wait. One that no longer has
  /// its hash is left out.
  void keep(std::vector<File> files);
  /// Waits for the copies, but not for any that began more than a few seconds ago.
  Task<> drain();

 private:
  Task<> copyInBackground(std::vector<File> files);

  TaskGroup& tasks_;
  int pending_ = 0;
  AsyncEvent copied_;
};

}  // namespace cudap::board
