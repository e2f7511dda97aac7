#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "server/debugger/event_sink.hpp"
#include "server/debugger/modules/model.hpp"
#include "server/support/async/mutex.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::debugger {

/// The debugger's only access to this machine's source files, which may be on a hung mount.
///
/// The system calls run on another thread, and are awaited for two seconds at most. While a thread
/// is blocked for longer, the files in its folder count as missing, and no other thread is sent
/// there. They are back once it returns.
class LocalFiles {
 public:
  using File = transport::HostFile;

  explicit LocalFiles(EventSink& sink) : sink_(sink) {}

  /// Makes `lookUp` read each file again. Until it has, `find` gives the earlier answer.
  void expire() { current_.clear(); }
  /// Looks up the paths that are not in the cache or have expired, after any lookup that is under
  /// way. A path that has been slow does not expire.
  Task<> lookUp(std::vector<std::string> paths);
  /// Looks up the paths again, except those that have been slow before.
  Task<> refresh(std::vector<std::string> paths);
  /// Answers from the cache. Returns null if the file is missing or has not been looked up.
  [[nodiscard]] const File* find(const std::string& path) const;
  /// Whether the path has been looked up, even if that has brought no answer.
  [[nodiscard]] bool wasLookedUp(const std::string& path) const {
    return cache_.contains(path) || slowPaths_.contains(path);
  }
  /// Returns the file's current contents, or nothing if they cannot be read.
  Task<std::optional<std::string>> read(std::string path);

 private:
  class StatJob;

  /// Does the work of `lookUp` and `refresh`. The caller holds `mutex_`.
  Task<> statAll(std::vector<std::string> paths);
  /// Returns whether the job has ended in time.
  Task<bool> run(std::shared_ptr<StatJob> job);
  /// Moves the results of the jobs that have ended, in time or late, into the cache.
  void collectResults();
  /// Whether a thread may be sent to that path. If not, the user is told why, once.
  bool isReachable(const std::string& path);

  /// These are shared by all runs, since a blocked thread outlives a restart.
  static inline std::vector<std::shared_ptr<StatJob>> runningJobs;

  EventSink& sink_;
  /// One job is awaited at a time, so that two cannot run into the same hung folder.
  Mutex mutex_;
  std::vector<std::shared_ptr<StatJob>> uncollected_;
  std::map<std::string, std::optional<File>> cache_;
  /// These paths have been looked up since `expire`.
  std::set<std::string> current_;
  /// A lookup of these has timed out, or was left out because of another that had.
  std::set<std::string> slowPaths_;
  std::set<std::string> notices_;
};

}  // namespace cudap::debugger
