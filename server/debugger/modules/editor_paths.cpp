#include "server/debugger/modules/editor_paths.hpp"

#include <algorithm>

namespace cudap::debugger {

void EditorPaths::add(const std::string& path, const std::string& realPath) {
  cache_.clear();
  byRealPath_[realPath] = path;
}

std::string EditorPaths::of(const std::string& path, const std::string& realPath) const {
  const auto [cached, isNew] = cache_.try_emplace({path, realPath}, path);
  if (!isNew) return cached->second;
  HostPath folder = realPath;
  const auto isTop = [&] { return folder.parent() == folder; };
  while (!isTop() && !byRealPath_.contains(folder)) folder = folder.parent();
  if (isTop()) return path;
  const HostPath& editorFolder = byRealPath_.at(folder);

  // A symbolic link can lead out of the editor's folder. A path that is already within an editor's
  // folder that is at least as deep therefore keeps its spelling.
  const bool isAsClose = std::ranges::any_of(byRealPath_, [&](const auto& entry) {
    return path.starts_with(entry.second.string() + '/') &&
           entry.second.names().size() >= editorFolder.names().size();
  });
  if (folder == realPath || !isAsClose)
    cached->second = editorFolder.string() + realPath.substr(folder.string().size());
  return cached->second;
}

}  // namespace cudap::debugger
