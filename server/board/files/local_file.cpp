#include "server/board/files/local_file.hpp"

#include <cstring>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "server/board/files/board_form.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/error.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {

LocalFileReader::LocalFileReader(const HostPath& path) {
  if (const std::optional<std::string> script = convertedScript(path)) {
    file_ = std::make_unique<std::istringstream>(*script);
  } else {
    file_ = std::make_unique<std::ifstream>(path.file(), std::ios::binary);
  }
  const std::streamoff size = file_->seekg(0, std::ios::end).tellg();
  if (!file_->seekg(0)) {
    throw Error(Error::Kind::Configuration,
                fmt::format("Cannot read {}: {}.", path, std::strerror(errno)),
                "Check its permissions.");
  }
  size_ = static_cast<std::uint64_t>(size);
}

std::string LocalFileReader::readAt(std::uint64_t offset, std::size_t count) {
  std::string bytes(std::min<std::uint64_t>(count, size_ - std::min(offset, size_)), '\0');
  file_->clear();
  file_->seekg(static_cast<std::streamoff>(offset));
  file_->read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<std::size_t>(file_->gcount()));
  return bytes;
}

HostPath cacheFolder() { return HostPath(transport::cacheHome()) / "cudap"; }

/// The writer shares this with its thread, which outlives it if a write is cancelled.
struct LocalFileWriter::File {
  HostPath path;
  HostPath temporary;
  const char* fix = nullptr;
  std::ofstream stream;
  bool committed = false;

  ~File() {
    std::error_code absent;
    // Windows removes no file that is open.
    stream.close();
    if (!committed) std::filesystem::remove(temporary, absent);
  }

  void write(const std::string& bytes, bool last) {
    if (!stream.is_open()) stream = transport::createPrivateFile(temporary);
    stream << bytes;
    if (last && stream) stream.close();
    std::error_code error(stream ? 0 : errno, std::generic_category());
    if (stream && !last) return;
    if (stream && !path.parent().empty()) std::filesystem::create_directories(path.parent(), error);
    if (stream && !error) std::filesystem::rename(temporary, path, error);
    committed = stream && !error;
    if (committed) return;
    throw Error(Error::Kind::Configuration,
                fmt::format("Cannot write {}: {}.", path, error.message()), fix);
  }
};

LocalFileWriter::LocalFileWriter(HostPath path, HostPath temporary, const char* fix)
    : file_(std::make_shared<File>()) {
  file_->path = std::move(path);
  file_->temporary = std::move(temporary);
  file_->fix = fix;
}

Task<> LocalFileWriter::write(std::string bytes) {
  buffer_ += bytes;
  if (buffer_.size() >= fileChunkSize) co_await flush(/*last=*/false);
}

Task<> LocalFileWriter::commit() { return flush(/*last=*/true); }

Task<> LocalFileWriter::flush(bool last) {
  return runBlocking(
      [file = file_, bytes = std::exchange(buffer_, {}), last] { file->write(bytes, last); });
}

}  // namespace cudap::board
