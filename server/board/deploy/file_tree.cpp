#include "server/board/deploy/file_tree.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "scripts/sources.hpp"
#include "server/board/deploy/exclusions.hpp"
#include "server/board/script.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/error.hpp"
#include "transport/local/host.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxFiles = 500'000;

/// cudap must be able to fill its copy of a folder, even of one that is read-only here.
unsigned folderMode(const fs::path& path) {
  std::error_code gone;
  return static_cast<unsigned>((fs::status(path, gone).permissions() & fs::perms::mask) |
                               fs::perms::owner_all);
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
  const fs::path path = tree.localPath(name);
  std::error_code gone;
  const fs::file_status status = fs::symlink_status(path, gone);
  const auto mode = static_cast<unsigned>(status.permissions());
  if (fs::is_symlink(status)) {
    tree.entries[name] = {
        FileKind::Link, fmt::format("link.{:x}", std::hash<std::string>()(fs::read_symlink(path))),
        0, mode};
  } else if (fs::is_regular_file(status)) {
    const std::uintmax_t size = fs::file_size(path, gone);
    const auto time =
        static_cast<std::uint64_t>(fs::last_write_time(path, gone).time_since_epoch().count());
    tree.entries[name] = {FileKind::File, fmt::format("{}.{:x}.{:o}", size, time, mode), size,
                          mode};
  } else {
    return status.type();
  }
  addFolder(tree, parentOf(name));
  return status.type();
}

Task<std::string> listWithGit(transport::Machine& local, std::string folder) {
  const transport::Command command = scriptCommand(scripts::sources, "sources", {folder});
  const auto git = co_await local.start(command);
  std::string names;
  for (std::string more = " "; !more.empty(); names += more) more = co_await git->read();
  const int status = co_await git->wait();
  if (status == 0) co_return names;
  throw Error(Error::Kind::Configuration, fmt::format("Cannot list the sources in {}.", folder),
              status == 127 ? "Install git, which reads .gitignore for cudap."
                            : "Check that `git status` works there.");
}

std::string recordName(const fs::path& local, const std::string& target) {
  return digestOf(fmt::format("{}\n{}\n{}", transport::hostName(), local.string(), target));
}

std::string format1Name(const std::string& key) { return digestOf(key).substr(0, 16); }

/// Returns the tree's root with a final slash, or an empty string for `boardDir`.
std::string rootPrefix(const FileTree& tree) {
  const std::string prefix = fs::path("./" + tree.boardRoot + "/").lexically_normal();
  if (tree.boardRoot.starts_with('/')) return "/" + (prefix == "." ? "" : prefix);
  return prefix == "." ? "" : prefix;
}

/// Builds the tree of `build.sync` from what git lists in each repository.
struct SourceScan {
  explicit SourceScan(const config::Launch& launch)
      : tree{launch.build.sync, ".", recordName(fs::weakly_canonical(launch.build.sync), "."),
             format1Name("sources")},
        exclusions(launch) {
    tree.rootMode = folderMode(launch.build.sync);
  }

  /// `names` are relative to the repository at `prefix`, and each ends in a NUL.
  void add(const std::string& prefix, const std::string& names) {
    for (std::size_t start = 0; start < names.size(); start = names.find('\0', start) + 1) {
      std::string name = prefix + &names[start];
      if (name == prefix + "./" || exclusions.excludes(name)) continue;
      if (name.ends_with('/')) name.pop_back();
      if (addFile(tree, name) != fs::file_type::directory) continue;
      if (std::error_code absent; fs::exists(tree.localPath(name) + "/.git", absent))
        repositories.push_back(name + "/");
    }
  }

  FileTree tree;
  Exclusions exclusions;
  /// The prefixes of the repositories that git has yet to list. The first is the root.
  std::vector<std::string> repositories = {""};
};

FileTree treeOf(const config::Deployment& deployment) try {
  const fs::path local = fs::canonical(deployment.local);
  const std::string ownName = fs::path(deployment.local).filename();
  const bool isFolder = fs::is_directory(local);
  fs::path target = deployment.board;
  if (deployment.board.ends_with('/') ||
      (!isFolder && (deployment.board == "." || deployment.board == "~")))
    target /= ownName;

  // A link such as "latest" stays the same tree wherever it leads.
  const fs::path identity = fs::canonical(fs::path(deployment.local).parent_path()) / ownName;
  FileTree tree{local, target, recordName(identity, target),
                format1Name(fmt::format("{}>{}", ownName, target.string()))};
  if (isFolder) {
    tree.rootMode = folderMode(local);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(local)) {
      const std::string name = entry.path().lexically_relative(local);
      if (addFile(tree, name) == fs::file_type::directory) addFolder(tree, name + "/");
    }
    return tree;
  }
  tree.localRoot = local.parent_path();
  tree.boardRoot = target.parent_path();
  if (local.filename() != target.filename()) tree.localName = local.filename();
  addFile(tree, target.filename());
  return tree;
} catch (const fs::filesystem_error& error) {
  throw Error(Error::Kind::Configuration,
              fmt::format("Cannot deploy {}: {}.",
                          error.path1().empty() ? deployment.local : error.path1().string(),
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

Task<FileTree> sourcesIn(transport::Machine& local, const config::Launch& launch) {
  const std::function<std::shared_ptr<SourceScan>()> begin = [launch] {
    return std::make_shared<SourceScan>(launch);
  };
  const std::shared_ptr<SourceScan> scan = co_await runBlocking(begin);
  while (!scan->repositories.empty()) {
    const std::string prefix = scan->repositories.back();
    scan->repositories.pop_back();
    std::string names = co_await listWithGit(local, fs::path(launch.build.sync) / prefix);
    const std::function<void()> add = [scan, prefix, names = std::move(names)] {
      scan->add(prefix, names);
    };
    co_await runBlocking(add);
  }
  co_return std::move(scan->tree);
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
      elf::findDebugFiles(one.local, fs::path(one.local).filename(), found);
    return found;
  };
  return runBlocking(find);
}

Task<FileTree> treeOfDebugFiles(elf::DebugFiles found, std::string boardFolder,
                                std::string boardProgram) {
  const std::function<FileTree()> describe = [=] {
    FileTree tree{"", boardFolder, digestOf("debug\n" + boardProgram)};
    for (const auto& [name, path] : found.files) {
      std::error_code gone;
      tree.localPaths[name] = fs::canonical(path, gone);
      // The folders exist only on the board, and are as open as the file's own.
      for (std::string folder = parentOf(name); !folder.empty(); folder = parentOf(folder))
        tree.localPaths[folder] = fs::path(path).parent_path();
      tree.rootMode = folderMode(fs::path(path).parent_path());
      addFile(tree, name);
    }
    return tree;
  };
  return runBlocking(describe);
}

}  // namespace cudap::board
