#pragma once

#include <map>
#include <string>
#include <utility>

#include "server/support/path.hpp"

namespace cudap::debugger {

/// Chooses, among the paths that symbolic links give a file, the one that the editor uses. Given
/// any other, the editor would open a second copy of the file. This class does no I/O.
class EditorPaths {
 public:
  /// Notes the editor's path of a file or a folder. Of two for one real path, the later counts.
  void add(const std::string& path, const std::string& realPath);
  [[nodiscard]] std::string of(const std::string& path, const std::string& realPath) const;

 private:
  std::map<HostPath, HostPath> byRealPath_;
  mutable std::map<std::pair<std::string, std::string>, std::string> cache_;
};

}  // namespace cudap::debugger
