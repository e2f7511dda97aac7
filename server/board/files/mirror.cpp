#include "server/board/files/mirror.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include <fmt/core.h>

#include "server/board/files/local_file.hpp"
#include "server/config/files/user_file.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {

namespace {

namespace fs = std::filesystem;

/// This maps a path on the board to its "SIZE TIME".
using Listing = std::map<std::string, std::string>;

void addToListing(Listing& listing, const std::string& path, const std::string& stamp) {
  if (!isPlainPath(path)) {
    throw Error(
        Error::Kind::Board,
        fmt::format("The board listed \"{}\", which is no plain path.", path.substr(0, 200)),
        "Nothing was copied.");
  }
  // Windows can have no file with some names, such as aux.h.
  if (pathUnder("/", path)) listing[path] = stamp;
}

/// Returns what the last run copied. Without that list, nothing under `root` can be trusted, so it
/// is removed.
Listing loadListing(const HostPath& root) {
  Listing listing;
  std::ifstream file(root.string() + ".list", std::ios::binary);
  if (!file) fs::remove_all(root);
  for (std::string record; std::getline(file, record, '\0');) {
    const std::size_t gap = record.find(' ', record.find(' ') + 1);
    addToListing(listing, record.substr(gap + 1), record.substr(0, gap));
  }
  return listing;
}

void storeListing(const HostPath& root, const Listing& listing) {
  std::string text;
  for (const auto& [path, stamp] : listing) text += fmt::format("{} {}{}", stamp, path, '\0');
  config::writeUserFile(root.string() + ".list", text);
}

/// Removes each copy that is out of date, and whatever is in the way of a new one. Returns the
/// rest.
Listing removeStaleCopies(const HostPath& root, const Listing& listed) {
  Listing kept;
  for (const auto& [path, stamp] : loadListing(root)) {
    const HostPath copy = *pathUnder(root, path);
    std::error_code absent;
    if (listed.contains(path) && listed.at(path) == stamp && fs::exists(copy, absent)) {
      kept[path] = stamp;
    } else {
      fs::remove(copy, absent);
    }
  }
  // The listing is stored first, so that what a failed run leaves is never taken for a good copy.
  storeListing(root, kept);
  for (const auto& [path, stamp] : listed) {
    if (!kept.contains(path)) fs::remove_all(*pathUnder(root, path));
  }
  return kept;
}

}  // namespace

bool isPlainPath(const BoardPath& path) {
  const std::vector<std::string> names = path.names();
  return path.isAbsolute() && !path.name().empty() && !contains(path.string(), {"\0", 1}) &&
         std::ranges::count(names, ".") + std::ranges::count(names, "..") == 0;
}

std::optional<HostPath> pathUnder(const HostPath& root, const BoardPath& boardPath) {
  const std::vector<std::string> names = boardPath.names();
  if (!isPlainPath(boardPath) || !std::ranges::all_of(names, transport::isValidFileName))
    return std::nullopt;
  HostPath path = root;
  for (const std::string& name : names) path = path / name;
  return path;
}

Task<MirrorResult> mirror(RemoteFileReader& board, std::vector<std::string> folders, HostPath root,
                          ProgressHook progress) {
  const std::vector<std::pair<BoardFile, std::string>> files = co_await board.list(folders);
  Listing listed;
  for (const auto& [file, stamp] : files) addToListing(listed, file.path, stamp);
  const std::function<Listing()> prune = [root, listed] { return removeStaleCopies(root, listed); };
  const Listing kept = co_await runBlocking(prune);

  std::vector<BoardFile> missing;
  std::uint64_t total = 0;
  for (const auto& [file, stamp] : files) {
    if (kept.contains(file.path) || !listed.contains(file.path)) continue;
    missing.push_back(file);
    total += file.size;
  }
  co_await board.request(missing);
  ProgressMeter meter(total, progress);
  for (const BoardFile& file : missing) {
    LocalFileWriter copy(*pathUnder(root, file.path), root.string() + ".part");
    const RemoteFileReader::Sink write = std::bind_front(&LocalFileWriter::write, &copy);
    co_await board.receive(file, write);
    co_await copy.commit();
    meter.add(file.size);
  }
  const std::function<void()> store = [root, listed] { storeListing(root, listed); };
  co_await runBlocking(store);
  const MirrorResult result{listed.size(), listed.size() - kept.size()};
  co_return result;
}

}  // namespace cudap::board
