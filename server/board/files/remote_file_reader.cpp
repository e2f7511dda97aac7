#include "server/board/files/remote_file_reader.hpp"

#include <ctime>
#include <iomanip>
#include <sstream>

#include <fmt/core.h>

#include "server/support/error.hpp"

namespace cudap::board {
namespace {

BoardFile boardFileOf(const std::string& path, const std::string& identity) {
  return {path, identity, std::strtoull(identity.c_str(), nullptr, 10)};
}

}  // namespace

std::chrono::sys_time<std::chrono::nanoseconds> BoardFile::modified() const {
  // The identity is like "512 90177 2025-03-01 17:20:31.123456789 +0000 ...".
  std::istringstream fields(identity);
  std::string skipped;
  std::tm date{};
  char point = 0;
  long fraction = 0;
  fields >> skipped >> skipped >> std::ws >> std::get_time(&date, "%Y-%m-%d %H:%M:%S") >> point >>
      fraction;
  using namespace std::chrono;
  const sys_days day = year(date.tm_year + 1900) / (date.tm_mon + 1) / date.tm_mday;
  return day + hours(date.tm_hour) + minutes(date.tm_min) + seconds(date.tm_sec) +
         nanoseconds(fraction);
}

Task<std::vector<std::pair<BoardFile, std::string>>> RemoteFileReader::list(
    std::vector<std::string> folders) {
  folders.insert(folders.begin(), "list_files");
  const std::vector<agent::Fields> reply = co_await service_.call(std::move(folders));
  std::vector<std::pair<BoardFile, std::string>> files;
  files.reserve(reply.size());
  for (const agent::Fields& file : reply) {
    files.emplace_back(boardFileOf(agent::fieldAt(file, 1), agent::fieldAt(file, 3)),
                       agent::fieldAt(file, 2));
  }
  co_return files;
}

Task<std::vector<BoardFile>> RemoteFileReader::stat(std::vector<std::string> paths) {
  agent::Fields call = paths;
  call.insert(call.begin(), "identify");
  std::vector<agent::Fields> reply = co_await service_.call(std::move(call));
  reply.resize(paths.size());
  std::vector<BoardFile> files;
  files.reserve(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i)
    files.push_back(boardFileOf(paths[i], agent::fieldAt(reply[i], 1)));
  co_return files;
}

Task<std::vector<std::string>> RemoteFileReader::read(std::string path,
                                                      std::vector<elf::Range> ranges) {
  for (const auto& [offset, count] : ranges)
    service_.queue({"send", path, std::to_string(offset), std::to_string(count)});
  co_await service_.sendRequest();
  // Each range ends with the file's identity.
  std::vector<std::string> parts(1);
  for (agent::Fields message = co_await service_.next(); !message.empty();) {
    if (message.front() != "data") parts.emplace_back();
    if (message.front() == "data") parts.back() += agent::fieldAt(message, 1);
    message = co_await service_.next();
  }
  parts.pop_back();
  co_return parts;
}

Task<> RemoteFileReader::request(std::vector<BoardFile> files) {
  for (const BoardFile& file : files)
    service_.queue({"send", file.path, "0", std::to_string(file.size)});
  due_ = files.size();
  if (due_ > 0) co_await service_.sendRequest();
}

Task<> RemoteFileReader::receive(BoardFile file, Sink sink) {
  std::uint64_t size = 0;
  agent::Fields message = co_await service_.next();
  while (message.size() == 2 && message[0] == "data" && (size += message[1].size()) <= file.size) {
    co_await sink(std::move(message[1]));
    message = co_await service_.next();
  }
  if (size != file.size || agent::fieldAt(message, 1) != file.identity) {
    throw Error(Error::Kind::Board,
                fmt::format("{} changed on the board while it was copied.", file.path),
                "Start again once nothing is being installed there.");
  }
  if (--due_ == 0) co_await service_.next();
}

}  // namespace cudap::board
