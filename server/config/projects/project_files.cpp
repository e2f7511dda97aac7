#include "server/config/projects/project_files.hpp"

#include <algorithm>
#include <filesystem>

#include "server/config/files/user_file.hpp"
#include "server/support/wildcards.hpp"

namespace cudap::config {
namespace {

namespace fs = std::filesystem;

/// Returns the names in the folder that match. As in a shell, `*` leaves out hidden files.
std::vector<std::string> namesMatching(const HostPath& folder, const std::string& pattern) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.filename().string();
    if ((pattern.starts_with('.') || !name.starts_with('.')) && matchesWildcards(pattern, name))
      names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

std::string readBuildFile(const HostPath& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return "";
  return withLineFeeds(withoutByteOrderMark(readUserFile(path)));
}

std::vector<std::string> filesMatching(const HostPath& folder, const std::string& pattern) {
  std::vector<std::string> found = {std::string(BoardPath(pattern).root())};
  for (const std::string& part : BoardPath(pattern).names()) {
    std::vector<std::string> deeper;
    for (const std::string& path : found) {
      if (std::error_code absent; fs::exists(folder / path / part, absent)) {
        deeper.push_back(BoardPath(path) / part);
        continue;
      }
      for (const std::string& name : namesMatching(folder / path, part))
        deeper.push_back(BoardPath(path) / name);
    }
    found = std::move(deeper);
  }
  return found;
}

std::vector<std::string> filesNamed(const HostPath& folder, const std::string& start,
                                    const std::string& pattern) {
  std::vector<std::string> found;
  std::error_code absent;
  for (const char* mark : {"CMakeCache.txt", "COLCON_IGNORE", "AMENT_IGNORE"}) {
    if (fs::exists(folder / start / mark, absent)) return found;
  }
  for (const std::string& name : namesMatching(folder / start, "*")) {
    const std::string path = BoardPath(start) / name;
    if (fs::is_directory(fs::symlink_status(folder / path, absent))) {
      std::ranges::move(filesNamed(folder, path, pattern), std::back_inserter(found));
    } else if (matchesWildcards(pattern, name)) {
      found.push_back(path);
    }
  }
  return found;
}

}  // namespace cudap::config
