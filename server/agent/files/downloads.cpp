#include "server/agent/files/downloads.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>

#include <unistd.h>

#include "server/agent/files/paths.hpp"

namespace cudap::agent {
namespace {

/// Returns a text such as "2025-03-01 17:20:31.123456789 +0000".
std::string calendarTime(const timespec& time) {
  std::tm date{};
  ::gmtime_r(&time.tv_sec, &date);
  std::array<char, 40> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M:%S", &date);
  return text.data() + decimalTime({0, time.tv_nsec}).substr(1) + " +0000";
}

/// `above` has the folders that lead here, so that a link back to one of them ends the walk.
void listBelow(Client& client, const std::string& folder,
               std::vector<std::pair<dev_t, ino_t>> above) {
  const std::optional<struct stat> own = linkStatus(folder + "/");
  if (!own || std::ranges::count(above, std::pair(own->st_dev, own->st_ino)) > 0) return;
  above.emplace_back(own->st_dev, own->st_ino);
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const std::string path = entry.path();
    const std::optional<struct stat> file = fileStatus(path);
    if (!file) {
      listBelow(client, path, above);
    } else if (const std::string identity = identityOf(path); !identity.empty()) {
      // A project's `.cudap` keeps these stamps, with ten decimals.
      const std::string stamp = std::to_string(file->st_size) + " " + decimalTime(file->st_mtim) +
                                "0/" + decimalTime(file->st_ctim) + "0";
      client.send({"file", path, stamp, identity});
    }
  }
}

}  // namespace

std::string identityOf(const std::string& path) {
  const std::optional<struct stat> status = fileStatus(path);
  if (!status || ::access(path.c_str(), R_OK) != 0) return "";
  // Any write or replacement changes the time of the last status change, which cannot be set back.
  return std::to_string(status->st_size) + " " + std::to_string(status->st_ino) + " " +
         calendarTime(status->st_mtim) + " " + calendarTime(status->st_ctim);
}

void sendFile(Client& client, const std::string& path, std::uint64_t offset, std::uint64_t size) {
  const Descriptor file = tryOpen(path);
  for (std::uint64_t sent = 0; sent < size;) {
    const std::string block =
        readRange(file, offset + sent, std::min<std::uint64_t>(size - sent, 65536));
    if (block.empty()) break;
    client.send({"data", block});
    sent += block.size();
  }
  client.send({"identity", identityOf(path)});
}

void listFiles(Client& client, const std::string& folder) { listBelow(client, folder, {}); }

}  // namespace cudap::agent
