#include "server/board/deploy/file_tree.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "server/board/deploy/exclusions.hpp"
#include "server/board/deploy/git_listing.hpp"
#include "server/board/files/board_form.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/error.hpp"
#include "transport/local/system/file_entry.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxFiles = 500'000;

/// cudap must be able to fill its copy of a folder, even of one that is read-only here.
unsigned folderMode(const HostPath& path) {
  std::error_code gone;
  return boardFormOf(path, fs::status(path, gone), 0).mode | 0700;
}

void addFolder(FileTree& tree, const std::string& folder) {
  for (std::string path = folder; !path.empty() && !tree.entries.contains(path);
       path = parentOf(path)) {
    const unsigned mode = folderMode(tree.localPath(path));
    tree.entries[path] = {FileKind::Folder, fmt::format("folder.{:o}", mode), 0, mode};
  }
}

void checkEntryAllowed(const FileTree& tree, const std::string& name) {
  if (name.find_first_of("\t\n") != std::string::npos) {
    throw Error(Error::Kind::Configuration,
                fmt::format("{} cannot be copied, since its name has a tab or a line break.",
                            tree.localPath(name)),
                "Rename it, or put it in \"build.exclude\".");
  }
  if (tree.entries.size() >= maxFiles) {
    throw Error(Error::Kind::Configuration,
                fmt::format("{} has over 500,000 files to copy.", tree.localRoot),
                "Name a smaller folder, or put what is not needed in \"build.exclude\".");
  }
}

/// Adds a regular file or a link, and returns the path's type. It skips folders, sockets and the
/// like, and a file that git still lists but that is gone.
fs::file_type addFile(FileTree& tree, const std::string& name) {
  checkEntryAllowed(tree, name);
  const HostPath path = tree.localPath(name);
  const auto [status, sizeHere, time] = transport::fileEntryAt(path);
  const auto [size, mode] = boardFormOf(path, status, sizeHere);
  if (fs::is_symlink(status)) {
    tree.entries[name] = {
        FileKind::Link,
        fmt::format("link.{:x}", std::hash<std::string>()(fs::read_symlink(path).string())), 0,
        mode};
  } else if (fs::is_regular_file(status)) {
    tree.entries[name] = {FileKind::File, fmt::format("{}.{:x}.{:o}", size, time, mode), size,
                          mode};
  } else {
    return status.type();
  }
  addFolder(tree, parentOf(name));
  return status.type();
}

std::string recordName(const HostPath& local, const BoardPath& target) {
  return digestOf(fmt::format("{}\n{}\n{}", transport::hostName(), local.string(), target));
}

std::string format1Name(const std::string& key) { return digestOf(key).substr(0, 16); }

/// Returns the tree's root with a final slash, or an empty string for `boardDir`.
std::string rootPrefix(const FileTree& tree) {
  const std::string prefix = BoardPath("./" + tree.boardRoot.string() + "/").normal();
  if (tree.boardRoot.isAbsolute()) return "/" + (prefix == "." ? "" : prefix);
  return prefix == "." ? "" : prefix;
}

/// Adds the sources in the folder at `prefix`, which has a final slash unless it is the root.
void addSources(FileTree& tree, Exclusions& exclusions, const std::string& prefix) {
  for (const std::string& listed : filesNotIgnored(tree.localPath(prefix), tree.warnings)) {
    std::string name = prefix + listed;
    if (listed.empty() || exclusions.excludes(name)) continue;
    if (name.ends_with('/')) name.pop_back();
    if (tree.entries.contains(name + "/") || addFile(tree, name) != fs::file_type::directory)
      continue;
    if (std::error_code absent; fs::exists(tree.localPath(name) / ".git", absent))
      addSources(tree, exclusions, name + "/");
  }
}

FileTree treeOf(const config::Deployment& deployment) try {
  const HostPath local = fs::canonical(deployment.local);
  const std::string ownName = deployment.local.name();
  const bool isFolder = fs::is_directory(local);
  BoardPath target = deployment.board;
  if (target.name().empty() || (!isFolder && (target == "." || target == "~")))
    target = target / ownName;

  // A link such as "latest" stays the same tree wherever it leads.
  const HostPath identity = HostPath(fs::canonical(deployment.local.parent())) / ownName;
  FileTree tree{local, target, recordName(identity, target),
                format1Name(fmt::format("{}>{}", ownName, target))};
  if (isFolder) {
    tree.rootMode = folderMode(local);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(local.file())) {
      const std::string name = HostPath(entry.path()).within(local).value();
      if (addFile(tree, name) == fs::file_type::directory) addFolder(tree, name + "/");
    }
    return tree;
  }
  tree.localRoot = local.parent();
  tree.boardRoot = target.parent();
  if (local.name() != target.name()) tree.localName = local.name();
  addFile(tree, target.name());
  return tree;
} catch (const fs::filesystem_error& error) {
  throw Error(Error::Kind::Configuration,
              fmt::format("Cannot deploy {}: {}.",
                          error.path1().empty() ? deployment.local : HostPath(error.path1()),
                          error.code().message()),
              "Build it first, or correct \"deploy\".");
}

void removeOverlaps(std::vector<FileTree>& trees) {
  for (auto earlier = trees.begin(); earlier != trees.end(); ++earlier) {
    const std::string root = rootPrefix(*earlier);
    for (auto later = earlier + 1; later != trees.end(); ++later) {
      // If two trees shared a record in format 1, the later one wrote it last.
      if (later->format1Record == earlier->format1Record) earlier->format1Record.clear();
      const std::string laterRoot = rootPrefix(*later);
      if (!laterRoot.starts_with(root) && !root.starts_with(laterRoot)) continue;
      for (const auto& [path, entry] : later->entries) {
        const std::string place = laterRoot + path;
        if (entry.kind != FileKind::Folder && place.starts_with(root))
          earlier->entries.erase(place.substr(root.size()));
      }
    }
  }
}

}  // namespace

std::string FileTree::digest() const {
  std::string text = fmt::format("{:o}", rootMode);
  for (const auto& [path, entry] : entries)
    text.append("\n").append(entry.stamp).append("\t").append(path);
  return digestOf(text);
}

std::string parentOf(const std::string& path) {
  return path.size() < 2 ? "" : path.substr(0, path.rfind('/', path.size() - 2) + 1);
}

Task<FileTree> sourcesIn(const config::Launch& launch) {
  return runBlocking<FileTree>([launch] {
    const HostPath& root = launch.build.sync;
    FileTree tree{root, ".", recordName(fs::weakly_canonical(root), "."), format1Name("sources")};
    tree.rootMode = folderMode(root);
    Exclusions exclusions(launch);
    addSources(tree, exclusions, "");
    return tree;
  });
}

Task<std::vector<FileTree>> withDeployments(std::vector<FileTree> trees,
                                            std::vector<config::Deployment> deployments) {
  return runBlocking<std::vector<FileTree>>(
      [trees = std::move(trees), deployments = std::move(deployments)]() mutable {
        std::ranges::transform(deployments, std::back_inserter(trees), treeOf);
        removeOverlaps(trees);
        return std::move(trees);
      });
}

Task<elf::DebugFiles> debugFilesOf(const config::Launch& launch, std::string programName) {
  const std::function<elf::DebugFiles()> find = [program = launch.program, deploy = launch.deploy,
                                                 programName] {
    elf::DebugFiles found;
    elf::findDebugFiles(program, programName, found);
    for (const config::Deployment& one : deploy)
      elf::findDebugFiles(one.local, one.local.name(), found);
    return found;
  };
  return runBlocking(find);
}

Task<FileTree> treeOfDebugFiles(elf::DebugFiles found, BoardPath boardFolder,
                                BoardPath boardProgram) {
  const std::function<FileTree()> describe = [=] {
    FileTree tree{"", boardFolder, digestOf("debug\n" + boardProgram.string())};
    for (const auto& [name, path] : found.files) {
      std::error_code gone;
      tree.localPaths[name] = fs::canonical(path, gone);
      // The folders exist only on the board, and are as open as the file's own.
      for (std::string folder = parentOf(name); !folder.empty(); folder = parentOf(folder))
        tree.localPaths[folder] = HostPath(path).parent();
      tree.rootMode = folderMode(HostPath(path).parent());
      addFile(tree, name);
    }
    return tree;
  };
  return runBlocking(describe);
}

}  // namespace cudap::board
