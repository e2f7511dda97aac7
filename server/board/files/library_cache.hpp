#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/board/files/remote_file_reader.hpp"
#include "server/support/path.hpp"

namespace cudap::board {

/// Copies of the board's libraries on this machine, for a gdb that runs here.
///
/// A copy is stored under a hash of the file's path and identity on the board, which is asked for
/// at each use. So a changed file has another entry, and no entry is ever stale or rewritten.
/// Entries appear by renaming, so any number of runs can share the cache and be killed at any time.
class LibraryCache {
 public:
  explicit LibraryCache(std::function<void(const std::string&)> notice)
      : notice_(std::move(notice)) {}

  /// `sysroot` is this run's own folder, and `cwd` the program's on the board.
  Task<> open(AgentClient& agent, std::string sysroot, std::string cwd);
  /// Makes each file appear at its board path under the sysroot. A file that the board does not
  /// have is skipped.
  Task<> provide(std::vector<std::string> paths);

 private:
  /// These are the local folders. A thread that works on them gets a copy.
  struct Folders {
    std::filesystem::path store;
    std::filesystem::path sysroot;
    BoardPath cwd;

    void create() const;
    [[nodiscard]] std::filesystem::path entryOf(const BoardFile& file) const;
    [[nodiscard]] std::vector<BoardFile> missing(std::vector<BoardFile> files) const;
    void linkIntoSysroot(const std::vector<BoardFile>& files) const;
  };

  Task<> fetch(std::vector<BoardFile> files);

  std::function<void(const std::string&)> notice_;
  std::optional<RemoteFileReader> reader_;
  std::string token_;
  Folders folders_;
};

/// Returns where gdb looks for that absolute board path, and creates the folders that lead there.
/// Returns no value if the path would lead out of the sysroot.
std::optional<std::filesystem::path> createPathInSysroot(const std::filesystem::path& sysroot,
                                                         const BoardPath& boardPath);

}  // namespace cudap::board
