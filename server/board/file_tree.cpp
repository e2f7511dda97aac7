#include "server/board/file_tree.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "scripts/sources.hpp"
#include "server/board/script.hpp"
#include "server/common/error.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostFiles = 500'000;

/// Passes over sockets and the like, and a file that git still lists but that is gone.
void addEntry(FileTree& tree, const std::string& name, const fs::path& path) {
  if (name.find_first_of("\t\n") != std::string::npos) {
    throw Error(Error::Kind::Configuration,
                fmt::format("{} cannot be copied, since its name has a tab or a line break.",
                            path.string()),
                "Rename it, or put it in .gitignore.");
  }
  if (tree.entries.size() == mostFiles) {
    throw Error(Error::Kind::Configuration,
                fmt::format("{} has over 500,000 files to copy.", tree.localRoot),
                "Name a smaller folder, or put what is not needed in .gitignore.");
  }
  std::error_code gone;
  const fs::file_status status = fs::symlink_status(path, gone);
  if (fs::is_directory(status)) {
    tree.entries[name] = {"folder"};
  } else if (fs::is_symlink(status)) {
    tree.entries[name] = {
        fmt::format("link.{:x}", std::hash<std::string>()(fs::read_symlink(path)))};
  } else if (fs::is_regular_file(status)) {
    const std::uintmax_t size = fs::file_size(path, gone);
    const auto time =
        static_cast<std::uint64_t>(fs::last_write_time(path, gone).time_since_epoch().count());
    tree.entries[name] = {
        fmt::format("{}.{:x}.{:o}", size, time, static_cast<int>(status.permissions())), size};
  }
}

Task<std::string> unignoredIn(transport::Machine& here, std::string folder) {
  const transport::Command command = scriptCommand(scripts::sources, "sources", {folder});
  const auto git = co_await here.start(command);
  std::string names;
  for (std::string more = " "; !more.empty(); names += more) more = co_await git->read();
  const int status = co_await git->wait();
  if (status == 0) co_return names;
  throw Error(Error::Kind::Configuration, fmt::format("Cannot list the sources in {}.", folder),
              status == 127 ? "Install git, which reads .gitignore for cudap."
                            : "Check that `git status` works there.");
}

}  // namespace

Task<FileTree> sourcesIn(transport::Machine& here, std::string folder) {
  FileTree tree{folder, ".", FileTree::sourcesKey};
  for (std::vector<std::string> repositories(1); !repositories.empty();) {
    const std::string prefix = repositories.back();
    repositories.pop_back();
    const std::string names = co_await unignoredIn(here, fs::path(folder) / prefix);
    for (std::size_t start = 0; start < names.size(); start = names.find('\0', start) + 1) {
      std::string name = prefix + &names[start];
      if (name.ends_with('/')) name.pop_back();
      if (name.starts_with(".cudap/") || name + "/" == prefix + "./") continue;
      addEntry(tree, name, fs::path(folder) / name);
      const auto added = tree.entries.find(name);
      if (added == tree.entries.end() || added->second.stamp != "folder") continue;
      tree.entries.erase(added);
      if (std::error_code empty; fs::exists(fs::path(folder) / name / ".git", empty))
        repositories.push_back(name + "/");
    }
  }
  co_return tree;
}

FileTree treeOf(const config::Deployment& deployment) try {
  const fs::path local = fs::canonical(deployment.local);
  const std::string ownName = fs::path(deployment.local).filename();
  const bool isFolder = fs::is_directory(local);
  fs::path target = deployment.board;
  if (deployment.board.ends_with('/') ||
      (!isFolder && (deployment.board == "." || deployment.board == "~")))
    target /= ownName;

  FileTree tree{local, target, fmt::format("{}>{}", ownName, target.string())};
  if (isFolder) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(local)) {
      const bool filled = entry.is_directory() && !entry.is_symlink() && !fs::is_empty(entry);
      if (!filled) addEntry(tree, entry.path().lexically_relative(local), entry);
    }
    return tree;
  }
  tree.localRoot = local.parent_path();
  tree.boardRoot = target.parent_path();
  if (local.filename() != target.filename()) tree.localName = local.filename();
  addEntry(tree, target.filename(), local);
  return tree;
} catch (const fs::filesystem_error& error) {
  throw Error(Error::Kind::Configuration,
              fmt::format("Cannot deploy {}: {}.",
                          error.path1().empty() ? deployment.local : error.path1().string(),
                          error.code().message()),
              "Build it first, or correct \"deploy\".");
}

}  // namespace cudap::board
