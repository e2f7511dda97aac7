#include "server/config/working_folder.hpp"

#include <filesystem>

namespace cudap::config {
namespace {

namespace fs = std::filesystem;

/// Returns the path from the folder, or an empty one if it lies outside.
fs::path pathWithin(const fs::path& path, const fs::path& folder) {
  std::error_code unreadable;
  // An editor may reach the project through a link, which cudap's working folder never has.
  for (fs::path relative : {path.lexically_normal().lexically_relative(folder),
                            fs::relative(path, folder, unreadable)}) {
    if (!relative.empty() && *relative.begin() != "..") return relative;
  }
  return {};
}

/// Returns the local folders that have a counterpart on the board, the best match first.
std::vector<Deployment> counterparts(const Launch& launch) {
  std::vector<Deployment> folders;
  if (!launch.build.sync.empty()) folders.push_back({launch.build.sync, "."});
  for (const auto& [local, board] : launch.deploy)
    folders.push_back(
        {local, board.ends_with('/') ? board + fs::path(local).filename().string() : board});
  // Editors start cudap in the workspace.
  std::error_code gone;
  const fs::path workspace = fs::current_path(gone);
  if (workspace.has_relative_path()) folders.push_back({workspace, "."});
  // If one does not, a folder that holds the program stands for the workspace.
  if (!launch.program.empty() && !pathWithin(launch.program, launch.cwd).empty())
    folders.push_back({launch.cwd, "."});
  return folders;
}

}  // namespace

void matchWorkingFolder(Launch& launch) {
  if (!launch.isRemote() || !launch.cwd.starts_with('/')) return;
  for (const auto& [local, board] : counterparts(launch)) {
    const fs::path relative = pathWithin(launch.cwd, local);
    if (relative.empty()) continue;
    std::error_code absent;
    launch.projectCwd = {(board / relative).lexically_normal(),
                         fs::is_directory(launch.cwd, absent)};
    return;
  }
}

}  // namespace cudap::config
