#include "server/config/projects/project_files.hpp"

#include <algorithm>

#include <fnmatch.h>

#include "server/config/files/user_file.hpp"

namespace cudap::config {
namespace {

namespace fs = std::filesystem;

/// Returns the names in the folder that match. As in a shell, `*` leaves out hidden files.
std::vector<std::string> namesMatching(const fs::path& folder, const std::string& pattern) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(folder, unreadable)) {
    if (::fnmatch(pattern.c_str(), entry.filename().c_str(), FNM_PERIOD) == 0)
      names.push_back(entry.filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

std::string readBuildFile(const fs::path& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return "";
  return withLineFeeds(withoutByteOrderMark(readUserFile(path)));
}

std::vector<std::string> filesMatching(const fs::path& folder, const std::string& pattern) {
  std::vector<std::string> found = {""};
  for (const fs::path& part : fs::path(pattern)) {
    std::vector<std::string> deeper;
    for (const fs::path path : found) {
      if (std::error_code absent; fs::exists(folder / path / part, absent)) {
        deeper.push_back(path / part);
        continue;
      }
      for (const std::string& name : namesMatching(folder / path, part))
        deeper.push_back(path / name);
    }
    found = std::move(deeper);
  }
  return found;
}

std::vector<std::string> filesNamed(const fs::path& folder, const std::string& start,
                                    const std::string& pattern) {
  std::vector<std::string> found;
  std::error_code absent;
  for (const char* mark : {"CMakeCache.txt", "COLCON_IGNORE", "AMENT_IGNORE"}) {
    if (fs::exists(folder / start / mark, absent)) return found;
  }
  for (const std::string& name : namesMatching(folder / start, "*")) {
    const fs::path path = fs::path(start) / name;
    if (fs::is_directory(fs::symlink_status(folder / path, absent))) {
      std::ranges::move(filesNamed(folder, path, pattern), std::back_inserter(found));
    } else if (::fnmatch(pattern.c_str(), name.c_str(), 0) == 0) {
      found.push_back(path);
    }
  }
  return found;
}

}  // namespace cudap::config
