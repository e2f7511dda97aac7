#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/board/files/remote_file_reader.hpp"
#include "server/support/async/mutex.hpp"

namespace cudap::board {

/// Reads source files that only the board has.
class SourceFiles {
 public:
  explicit SourceFiles(AgentClient& agent) : agent_(agent) {}

  /// Returns those of the absolute paths that can be read.
  Task<std::vector<BoardFile>> readable(std::vector<std::string> paths);
  Task<std::string> read(std::string path);
  /// This is for parts of a program. It returns none after a failure.
  Task<std::vector<std::string>> readRanges(std::string path, std::vector<elf::Range> ranges);

 private:
  /// The caller puts the reader back only once it has read a whole reply. So a call that fails or
  /// is cancelled leaves no unread bytes for the next one, which starts a new reader.
  std::unique_ptr<RemoteFileReader> takeReader();

  AgentClient& agent_;
  std::unique_ptr<RemoteFileReader> reader_;
  Mutex mutex_;
};

}  // namespace cudap::board
