#include "server/debugger/modules/local_files.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <mutex>

#include <fmt/core.h>

#include "server/support/async/blocking.hpp"
#include "server/support/path.hpp"

namespace cudap::debugger {
namespace {

namespace fs = std::filesystem;

constexpr auto probeTimeout = std::chrono::seconds(2);
/// A job is kept small, so that even a slow file system finishes it in time.
constexpr std::ptrdiff_t pathsPerProbe = 32;
constexpr int maxBlockedThreads = 8;
constexpr std::uint64_t maxSourceSize = std::uint64_t{64} << 20;

std::optional<std::string> readRegularFile(const HostPath& path) {
  std::error_code unreadable;
  // This fails for a pipe or a device, whose reads may never end.
  if (fs::file_size(path, unreadable) > maxSourceSize || unreadable) return std::nullopt;
  std::ifstream file(path.file(), std::ios::binary);
  if (!file) return std::nullopt;
  return std::string(std::istreambuf_iterator<char>(file), {});
}

}  // namespace

/// The work of one thread. The results may be read once it has ended.
class LocalFiles::StatJob {
 public:
  StatJob(std::vector<std::string> paths, bool readsContents)
      : paths_(std::move(paths)), readsContents_(readsContents) {}

  void run() {
    const ScopeExit end([this] { ended_ = true; });
    std::set<HostPath> visited;
    for (const std::string& path : paths_) {
      // The folders are visited from the root down, so that a hang names the whole mount.
      const HostPath parent = HostPath(path).parent();
      HostPath folder(parent.root());
      for (const std::string& name : parent.names()) {
        folder = folder / name;
        if (!visited.insert(folder).second) continue;
        enter(folder);
        std::error_code missing;
        if (!fs::exists(folder, missing)) break;
      }
      enter(folder.names().empty() ? path : folder.string());
      files.emplace_back(path, transport::statHostFile(path));
      if (readsContents_ && files.back().second) contents = readRegularFile(path);
    }
  }

  [[nodiscard]] bool hasEnded() const { return ended_; }

  /// Returns the folder that the thread is in, if it is past its deadline.
  [[nodiscard]] std::optional<std::string> blockedFolder() const {
    const std::scoped_lock lock(mutex_);
    return !ended_ && Clock::now() - started_ >= probeTimeout ? folder_ : std::nullopt;
  }

  std::vector<std::pair<std::string, std::optional<File>>> files;
  std::optional<std::string> contents;

 private:
  void enter(std::string folder) {
    const std::scoped_lock lock(mutex_);
    folder_ = std::move(folder);
  }

  std::vector<std::string> paths_;
  bool readsContents_;
  Clock::time_point started_ = Clock::now();
  std::atomic<bool> ended_ = false;
  mutable std::mutex mutex_;
  std::optional<std::string> folder_;
};

Task<> LocalFiles::lookUp(std::vector<std::string> paths) {
  const ScopeExit lock = co_await mutex_.lock();
  collectResults();
  std::erase_if(paths, [this](const std::string& path) {
    return cache_.contains(path) && (current_.contains(path) || slowPaths_.contains(path));
  });
  co_await statAll(std::move(paths));
}

Task<> LocalFiles::refresh(std::vector<std::string> paths) {
  const ScopeExit lock = co_await mutex_.lock();
  std::erase_if(paths, [this](const std::string& path) { return slowPaths_.contains(path); });
  co_await statAll(std::move(paths));
}

const LocalFiles::File* LocalFiles::find(const std::string& path) const {
  const auto cached = cache_.find(path);
  return cached != cache_.end() && cached->second ? &*cached->second : nullptr;
}

Task<std::optional<std::string>> LocalFiles::read(std::string path) {
  const ScopeExit lock = co_await mutex_.lock();
  if (!isReachable(path)) co_return std::nullopt;
  const auto job = std::make_shared<StatJob>(std::vector{path}, /*readsContents=*/true);
  const bool ended = co_await run(job);
  if (ended) co_return std::move(job->contents);
  isReachable(path);  // This tells the user.
  co_return std::nullopt;
}

Task<> LocalFiles::statAll(std::vector<std::string> paths) {
  const auto isSkipped = [this](const std::string& path) {
    return path.empty() || !isReachable(path);
  };
  std::erase_if(paths, isSkipped);
  // After one timeout, the paths in other folders are tried again. A second ends the wait.
  for (int timeouts = 0; !paths.empty() && timeouts < 2;) {
    const auto end = paths.begin() + std::min(pathsPerProbe, std::ssize(paths));
    const auto job = std::make_shared<StatJob>(std::vector<std::string>(paths.begin(), end),
                                               /*readsContents=*/false);
    const bool ended = co_await run(job);
    if (ended) {
      paths.erase(paths.begin(), end);
    } else {
      ++timeouts;
      std::erase_if(paths, isSkipped);
    }
  }
  slowPaths_.insert(paths.begin(), paths.end());
}

Task<bool> LocalFiles::run(std::shared_ptr<StatJob> job) {
  std::erase_if(runningJobs, [](const auto& earlier) { return earlier->hasEnded(); });
  std::function<void()> work = [job] { job->run(); };
  runningJobs.push_back(job);
  uncollected_.push_back(job);
  const bool ended = co_await runOnThread(std::move(work), probeTimeout);
  collectResults();
  co_return ended;
}

void LocalFiles::collectResults() {
  std::erase_if(uncollected_, [this](const std::shared_ptr<StatJob>& job) {
    if (!job->hasEnded()) return false;
    for (auto& [path, file] : job->files) {
      cache_[path] = std::move(file);
      current_.insert(path);
    }
    return true;
  });
}

bool LocalFiles::isReachable(const std::string& path) {
  const auto refuse = [&](const std::string& cause) {
    slowPaths_.insert(path);
    if (notices_.insert(cause).second)
      sink_.notice(cause + " Look for a network mount that has hung on this machine.");
    return false;
  };
  int blockedThreads = 0;
  for (const std::shared_ptr<StatJob>& job : runningJobs) {
    const std::optional<std::string> folder = job->blockedFolder();
    if (!folder) continue;
    ++blockedThreads;
    if (path != *folder && !path.starts_with(*folder + '/')) continue;
    cache_.erase(path);
    return refuse(fmt::format("{} does not respond, so its sources are not shown.", *folder));
  }
  return blockedThreads < maxBlockedThreads ||
         refuse("Many folders do not respond, so no more sources are looked up.");
}

}  // namespace cudap::debugger
