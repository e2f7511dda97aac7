#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/board/agent/file_service.hpp"
#include "server/elf/byte_source.hpp"

namespace cudap::board {

struct BoardFile {
  std::string path;
  /// The identity changes whenever the contents may have. It is empty if the file cannot be read.
  std::string identity;
  std::uint64_t size = 0;

  /// Returns the time of the last write, by the board's clock.
  [[nodiscard]] std::chrono::sys_time<std::chrono::nanoseconds> modified() const;
};

/// Reads many of the board's files in one round trip. After a
/// call has failed or been cancelled, the reader must not be used again.
class RemoteFileReader {
 public:
  using Sink = std::function<Task<>(std::string)>;

  explicit RemoteFileReader(AgentClient& agent) : service_(agent) {}
  explicit RemoteFileReader(FileService service) : service_(std::move(service)) {}

  /// Returns each readable file in the folders, with a stamp that starts with its size.
  Task<std::vector<std::pair<BoardFile, std::string>>> list(std::vector<std::string> folders);
  /// Returns a result for each path.
  Task<std::vector<BoardFile>> stat(std::vector<std::string> paths);
  /// Returns fewer bytes for a range that the file does not have.
  Task<std::vector<std::string>> read(std::string path, std::vector<elf::Range> ranges);
  /// Asks for all the files at once. The caller must then `receive` each, in order.
  Task<> request(std::vector<BoardFile> files);
  /// Throws if the file has changed since `stat`.
  Task<> receive(BoardFile file, Sink sink);

 private:
  FileService service_;
  /// So many of the requested files are still to be received.
  std::size_t due_ = 0;
};

}  // namespace cudap::board
