#include "server/board/project/rebuild.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <fmt/core.h>

#include "server/board/deploy/sync.hpp"
#include "server/support/text.hpp"

namespace cudap::board {
namespace {

bool hasExtension(const std::string& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, BoardPath(path).extension()) > 0;
}

/// Only compiled files get a new time, since ninja reconfigures for ever if a file that CMake reads
/// is dated in the future.
bool isCompiled(const std::string& path, const RecordEntry& /*entry*/) {
  return hasExtension(path, {".c", ".cc", ".cpp", ".cxx", ".cu"});
}

/// `builds` has the lines of `.cudap/builds/times`.
bool isDuringABuild(double time, const std::vector<std::string>& builds) {
  // A build that seems longer than this spans a jump of the clock.
  constexpr double maxBuildSeconds = 24 * 60 * 60;
  return std::ranges::any_of(builds, [&](const std::string& line) {
    char* rest = nullptr;
    const double began = std::strtod(line.c_str(), &rest);
    const double ended = std::strtod(rest, nullptr);
    return began <= time && time <= ended && ended - began < maxBuildSeconds;
  });
}

}  // namespace

Rebuild::Rebuild(FileSession& session, const FileTree& sources, const std::string& program)
    : session_(session), sources_(sources), stateFile_("builds/" + digestOf(program)) {
  session_.queue({"begin_build"});
  session_.queue({"say_first_line", "built_from", stateFile_});
}

Task<bool> Rebuild::prepare(bool sourcesChanged) {
  const std::string builtFrom = session_.value("built_from");
  if (builtFrom.empty()) session_.queue({"store", stateFile_, sources_.record + "\n"});
  forced_ = !builtFrom.empty() && builtFrom != sources_.record;
  if (!forced_ && !sourcesChanged) co_return false;

  std::vector<FutureDatedFile> future = co_await listFuture();
  std::erase_if(future,
                [&](const FutureDatedFile& file) { return knownFuture_.contains(file.identity); });
  if (!forced_ && future.empty()) co_return false;

  Record copies = co_await untouchedCopies(session_, sources_);
  session_.queue({"show", "build", "builds/times"});
  // Until a build succeeds, each is a full one.
  forced_ = true;
  session_.queue({"store", stateFile_, "unfinished\n"});
  FileSession::Reply reply = co_await session_.send();

  std::map<std::string, FutureDatedFile> byInode;
  for (const FutureDatedFile& file : future)
    byInode[file.identity.substr(0, file.identity.find(' '))] = file;
  co_await setTimes(copies, "now", [&](const std::string& path, const RecordEntry& entry) {
    return byInode.erase(std::string(inodeIn(entry.board))) > 0 || isCompiled(path, entry);
  });
  std::vector<std::string> ownProducts;
  double newestProduct = 0;
  for (const auto& [inode, file] : byInode) {
    if (isDuringABuild(file.time, reply["build"])) {
      ownProducts.push_back(file.path);
    } else if (hasExtension(file.path, {".o", ".a", ".so"})) {
      newestProduct = std::max(newestProduct, file.time);
    }
  }
  // The products must be older than the sources, which have just been given the present time.
  session_.queue({"set_time", "-60"}, ownProducts);
  if (!ownProducts.empty()) co_await session_.send();
  if (newestProduct == 0) co_return true;
  // ninja and setuptools take no option from the environment, and go by the times alone.
  began_ = session_.value("now");
  co_await setTimes(copies, fmt::format("{:.0f}", newestProduct + 2), isCompiled);
  co_return true;
}

Task<> Rebuild::finish() {
  if (!forced_) co_return;
  if (!began_.empty()) {
    Record copies = co_await untouchedCopies(session_, sources_);
    co_await setTimes(copies, began_, isCompiled);
  }
  const std::vector<FutureDatedFile> future = co_await listFuture();
  std::string state = sources_.record + "\n";
  for (const FutureDatedFile& file : future) state += file.identity + "\n";
  session_.queue({"store", stateFile_, state});
  co_await session_.send();
}

Task<std::vector<Rebuild::FutureDatedFile>> Rebuild::listFuture() {
  session_.queue({"list_future"});
  session_.queue({"show", "known", stateFile_});
  FileSession::Reply reply = co_await session_.send();
  knownFuture_ = {reply["known"].begin(), reply["known"].end()};
  const double now = std::strtod(session_.value("now").c_str(), nullptr);
  std::vector<FutureDatedFile> future;
  for (std::string_view line : reply["future"]) {
    const std::string_view inode = takeField(line);
    const std::string time(takeField(line));
    const double seconds = std::strtod(time.c_str(), nullptr);
    // A file that is less than a second ahead was written while the search ran.
    if (seconds >= now + 1)
      future.push_back({fmt::format("{} {}", inode, time), seconds, std::string(line)});
  }
  co_return future;
}

Task<> Rebuild::setTimes(Record& copies, std::string time,
                         std::function<bool(const std::string&, const RecordEntry&)> shouldTouch) {
  std::vector<std::string> paths;
  for (const auto& [path, entry] : copies) {
    if (shouldTouch(path, entry)) paths.push_back(path);
  }
  session_.queue({"set_time", time}, paths);
  session_.queue({"status"}, paths);
  FileSession::Reply reply = co_await session_.send();
  RecordChanges changes;
  for (const auto& [path, status] : statusesIn(reply)) {
    const auto copy = copies.find(path);
    if (copy == copies.end() || sizeIn(status.stamp) != sizeIn(copy->second.board)) continue;
    copy->second.board = status.stamp;
    changes.insert(*copy);
  }
  session_.queue(
      {"store", "records/" + sources_.record + ".new", formatRecord(sources_.digest(), changes)});
  session_.queue({"merge", sources_.record});
  co_await session_.send();
}

}  // namespace cudap::board
