#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "server/board/deploy/stamp.hpp"
#include "server/config/launch.hpp"
#include "server/elf/debug_files.hpp"
#include "server/support/async/task.hpp"

// These list the local files that are to be copied. They read the disk through `runBlocking`.
// Failures throw Error.
namespace cudap::board {

struct FileTree {
  struct Entry {
    FileKind kind = FileKind::File;
    /// The stamp changes whenever the file does.
    std::string stamp;
    std::uintmax_t size = 0;
    unsigned mode = 0;
  };
  HostPath localRoot;
  /// The root is as the user gave it, so it may start with `~` or be relative to `boardDir`.
  BoardPath boardRoot;
  /// This names the tree's record, and differs for every tree of every machine.
  std::string record;
  /// This is the name that the record had in format 1, where trees could share one. It may be
  /// empty.
  std::string format1Record = {};
  /// The keys are paths below the board's root. A folder's path ends in a slash, and every file's
  /// folders have entries too.
  std::map<std::string, Entry> entries = {};
  /// For a tree of one file, this is its local name if that differs from its name on the board.
  std::string localName = {};
  /// The mode is 0 for a tree of one file, whose folder is not copied.
  unsigned rootMode = 0;
  /// These entries come from elsewhere than the local root.
  std::map<std::string, HostPath> localPaths = {};
  /// These tell the user what could not be listed.
  std::vector<std::string> warnings = {};

  [[nodiscard]] HostPath localPath(const std::string& path) const {
    if (const auto found = localPaths.find(path); found != localPaths.end()) return found->second;
    return localRoot.string() + (localRoot.isRoot() ? "" : "/") +
           (localName.empty() ? path : localName);
  }
  /// The digest changes whenever any entry does.
  [[nodiscard]] std::string digest() const;
};

/// Returns "a/b/" for "a/b/c" and "a/b/c/", and "" for "a".
std::string parentOf(const std::string& path);

/// Lists the files of `build.sync`, with those of submodules, that git would not ignore and that
/// are not excluded.
Task<FileTree> sourcesIn(const config::Launch& launch);

/// Appends a tree for each deployment, with its links and empty folders. Where two trees have a
/// file for the same place on the board, only the later tree keeps it.
Task<std::vector<FileTree>> withDeployments(std::vector<FileTree> trees,
                                            std::vector<config::Deployment> deployments);

/// Finds the debug information that the program and the deployed files keep apart.
Task<elf::DebugFiles> debugFilesOf(const config::Launch& launch, std::string programName);

/// Returns the tree that puts those files into a folder on the board.
Task<FileTree> treeOfDebugFiles(elf::DebugFiles found, BoardPath boardFolder,
                                BoardPath boardProgram);

}  // namespace cudap::board
