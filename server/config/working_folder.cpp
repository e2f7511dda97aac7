#include "server/config/working_folder.hpp"

#include <filesystem>

namespace cudap::config {
namespace {

namespace fs = std::filesystem;

/// Returns the path from the folder, or no value if it lies outside.
std::optional<std::string> pathWithin(const HostPath& path, const HostPath& folder) {
  if (std::optional<std::string> way = path.within(folder)) return way;
  // An editor may reach the project through a link, which cudap's working folder never has.
  std::error_code unreadable;
  const HostPath real = fs::weakly_canonical(path, unreadable);
  return real.empty() ? std::nullopt : real.within(fs::weakly_canonical(folder, unreadable));
}

/// Returns the local folders that have a counterpart on the board, the best match first.
std::vector<Deployment> counterparts(const Launch& launch) {
  std::vector<Deployment> folders;
  if (!launch.build.sync.empty()) folders.push_back({launch.build.sync, "."});
  for (const auto& [local, board] : launch.deploy)
    folders.push_back({local, board.name().empty() ? board / local.name() : board});
  // Editors start cudap in the workspace.
  std::error_code gone;
  const HostPath workspace = fs::current_path(gone);
  if (!workspace.empty() && !workspace.isRoot()) folders.push_back({workspace, "."});
  // If one does not, a folder that holds the program stands for the workspace.
  if (!launch.program.empty() && pathWithin(launch.program, launch.cwd))
    folders.push_back({launch.cwd, "."});
  return folders;
}

}  // namespace

void matchWorkingFolder(Launch& launch) {
  if (!launch.isRemote() || !HostPath(launch.cwd).isAbsolute()) return;
  for (const auto& [local, board] : counterparts(launch)) {
    const std::optional<std::string> relative = pathWithin(launch.cwd, local);
    if (!relative) continue;
    std::error_code absent;
    launch.projectCwd = {(board / *relative).normal(), fs::is_directory(launch.cwd, absent)};
    return;
  }
}

}  // namespace cudap::config
