#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <string>

#include "server/support/async/task.hpp"
#include "server/support/path.hpp"

// These read and write files on this machine. A Task does that work with `runBlocking`, so a slow
// disk holds up no other request. Failures throw Error.
namespace cudap::board {

/// Each call of `runBlocking` writes about this much.
inline constexpr std::size_t fileChunkSize = std::size_t{1} << 20;

/// Reads a file as its copy on the board is to be.
class LocalFileReader {
 public:
  /// This and `readAt` block, so call them through `runBlocking`.
  explicit LocalFileReader(const HostPath& path);

  /// The size that the file had when it was opened.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Returns fewer bytes only at the end of the file.
  std::string readAt(std::uint64_t offset, std::size_t count);

 private:
  std::unique_ptr<std::istream> file_;
  std::uint64_t size_ = 0;
};

/// Returns the folder of cudap's caches on this machine.
HostPath cacheFolder();

/// Writes a file that only its owner can read, and that appears whole or not at all.
class LocalFileWriter {
 public:
  static constexpr const char* defaultFix = "Check its folder's permissions and the free space.";

  /// The bytes go to `temporary` until `commit`. `fix` goes into each Error.
  LocalFileWriter(HostPath path, HostPath temporary, const char* fix = defaultFix);

  Task<> write(std::string bytes);
  /// Makes the file's folder if need be, and renames the file into it.
  Task<> commit();

 private:
  struct File;
  Task<> flush(bool last);

  std::shared_ptr<File> file_;
  std::string buffer_;
};

}  // namespace cudap::board
