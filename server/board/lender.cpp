#include "server/board/lender.hpp"

#include <fmt/core.h>

#include "scripts/lender.hpp"
#include "server/board/script.hpp"
#include "server/common/error.hpp"
#include "server/common/text.hpp"

namespace cudap::board {

Task<> Lender::start(transport::Machine& machine, std::string token, std::string folder) {
  const transport::Command command =
      marked(scriptCommand(scripts::lender, "lender", {folder}), token, "lender");
  process_ = co_await machine.start(command);
  co_await awaitAnswer(*process_, "lender");
}

Task<std::vector<BoardFile>> Lender::identify(std::vector<std::string> paths) {
  std::erase_if(paths, [](const std::string& path) { return contains(path, "\n"); });
  std::string requests;
  for (const std::string& path : paths) requests += fmt::format("stat {}\n", path);
  co_await process_->write(requests);

  std::vector<BoardFile> files;
  for (const std::string& path : paths) {
    const std::string identity = co_await readLine();
    files.push_back({path, identity, std::strtoull(identity.c_str(), nullptr, 10)});
  }
  co_return files;
}

Task<> Lender::request(std::vector<BoardFile> files) {
  std::string requests;
  for (const BoardFile& file : files) requests += fmt::format("send {} {}\n", file.size, file.path);
  co_await process_->write(requests);
}

Task<> Lender::receive(BoardFile file, std::function<void(std::string_view)> take) {
  for (std::uint64_t left = file.size; left > 0;) {
    if (unread_.empty()) co_await fill();
    const std::size_t size = std::min<std::uint64_t>(left, unread_.size());
    take(std::string_view(unread_).substr(0, size));
    unread_.erase(0, size);
    left -= size;
  }
  const std::string identity = co_await readLine();
  if (identity == file.identity) co_return;
  throw Error(Error::Kind::Board,
              fmt::format("{} changed on the board while it was copied.", file.path),
              "Start again once nothing is being installed there.");
}

Task<> Lender::fill() {
  const std::string chunk = co_await process_->read();
  if (chunk.empty())
    throw Error(Error::Kind::Board, "The board stopped sending its files.", "Start again.");
  unread_ += chunk;
}

Task<std::string> Lender::readLine() {
  while (!contains(unread_, "\n")) co_await fill();
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  co_return line;
}

}  // namespace cudap::board
