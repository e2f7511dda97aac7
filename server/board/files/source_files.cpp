#include "server/board/files/source_files.hpp"

#include <fmt/core.h>

#include "server/support/error.hpp"

namespace cudap::board {
namespace {

Task<> appendTo(std::string& text, std::string bytes) {
  text += bytes;
  co_return;
}

}  // namespace

Task<std::vector<BoardFile>> SourceFiles::readable(std::vector<std::string> paths) {
  const ScopeExit lock = co_await mutex_.lock();
  std::vector<BoardFile> files;
  try {
    std::unique_ptr<RemoteFileReader> reader = takeReader();
    files = co_await reader->stat(std::move(paths));
    reader_ = std::move(reader);
  } catch (const Error&) {
    files.clear();  // This must not fail a step. The agent's client reports a lost connection.
  }
  std::erase_if(files, [](const BoardFile& file) { return file.identity.empty(); });
  co_return files;
}

Task<std::string> SourceFiles::read(std::string path) {
  const ScopeExit lock = co_await mutex_.lock();
  std::unique_ptr<RemoteFileReader> reader = takeReader();
  const std::vector<std::string> paths(1, path);
  const std::vector<BoardFile> files = co_await reader->stat(paths);
  if (files.front().identity.empty() || files.front().size > (8U << 20)) {
    throw Error(Error::Kind::Board,
                fmt::format("{} is gone from the board, or is over 8 MiB.", path),
                "Copy it to this machine, and set \"sourceMap\".");
  }
  co_await reader->request(files);
  std::string text;
  const RemoteFileReader::Sink append = std::bind_front(appendTo, std::ref(text));
  co_await reader->receive(files.front(), append);
  reader_ = std::move(reader);
  co_return text;
}

Task<std::vector<std::string>> SourceFiles::readRanges(std::string path,
                                                       std::vector<elf::Range> ranges) {
  const ScopeExit lock = co_await mutex_.lock();
  std::vector<std::string> parts;
  try {
    std::unique_ptr<RemoteFileReader> reader = takeReader();
    parts = co_await reader->read(std::move(path), std::move(ranges));
    reader_ = std::move(reader);
  } catch (const Error&) {
    parts.clear();  // As in `readable`.
  }
  co_return parts;
}

std::unique_ptr<RemoteFileReader> SourceFiles::takeReader() {
  return reader_ ? std::move(reader_) : std::make_unique<RemoteFileReader>(agent_);
}

}  // namespace cudap::board
