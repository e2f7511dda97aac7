#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "server/config/launch.hpp"
#include "transport/machine.hpp"

// What is to be copied, as it is on this machine. Failures throw Error.
namespace cudap::board {

struct FileTree {
  static constexpr const char* sourcesKey = "sources";

  struct Entry {
    /// Changes with the file.
    std::string stamp;
    std::uintmax_t size = 0;
  };
  std::string localRoot;
  /// As the user gave it: it may start with `~`, or in `boardDir`.
  std::string boardRoot;
  /// Tells it from the project's other trees.
  std::string key;
  /// By their paths below the board's root.
  std::map<std::string, Entry> entries = {};
  /// For one file: its name here, if that is another.
  std::string localName = {};
};

/// The files that git would not ignore, with those of submodules.
Task<FileTree> sourcesIn(transport::Machine& here, std::string folder);

/// All of it, with links and empty folders.
FileTree treeOf(const config::Deployment& deployment);

}  // namespace cudap::board
