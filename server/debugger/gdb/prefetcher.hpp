#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "server/debugger/gdb/stop_cache.hpp"

namespace cudap::debugger {

/// Sends the queries for the next stop in the same write as the command that resumes the program.
/// gdb answers them as soon as the program stops, so a step costs one round trip.
///
/// The top frames and, as a rule, the threads are fetched. The locals and the prefetch list, which
/// is what the editor asked about the top frame at the last stop, are fetched unless the stop is
/// expected to be a private one.
class Prefetcher {
 public:
  /// The prefetch list has at most so many queries. The editor's other queries wait until it asks.
  static constexpr std::size_t budget = 1000;

  struct Options {
    /// This GPU thread gets the focus before the program is resumed. Otherwise the host gets it.
    std::optional<GpuThread> resumeFrom = {};
    /// The queries are about this GPU thread if it still exists, wherever gdb stops.
    std::optional<GpuThread> focusAfter = {};
    bool withValues = true;
  };

  Prefetcher(GdbClient& gdb, Settings& settings, Selection& selection, StopCache& cache)
      : gdb_(gdb), settings_(settings), selection_(selection), cache_(cache) {}

  /// Makes the queries that the editor sent at this stop the prefetch list for the next ones.
  void commitPrefetchList();
  void setListsThreads(bool lists) { listsThreads_ = lists; }
  /// Sends a command that resumes the program, and the queries after it.
  Reply resume(const mi::Command& command, const Options& options);
  /// Sends the queries alone, for a stop or a resume that cudap did not send the command for.
  void fetch() { sendQueries(std::nullopt, /*withValues=*/true); }
  /// Waits for the answers, and begins a new stop in the cache with them. Returns false if the
  /// program has no threads left.
  Task<bool> awaitStop();
  /// Drops the answers after gdb has refused the resume, and returns the cache to the last stop.
  void cancel();

  /// Begins a new stop in another thread, as if that one had stopped.
  Task<> switchTo(Context top);
  /// Does the same for any thread of a running kernel, and nothing if none runs.
  Task<> switchToGpu();

 private:
  using Answers = std::vector<std::pair<Query, Reply>>;
  struct InFlight {
    Answers stack;
    Answers values;
    GpuState::Replies gpu;
    Reply thread;
    bool valuesAfterThreads = false;
  };

  void sendQueries(const std::optional<mi::Command>& focusSwitch, bool withValues);
  void sendValueQueries();

  GdbClient& gdb_;
  Settings& settings_;
  Selection& selection_;
  StopCache& cache_;
  std::vector<Query> prefetchList_;
  InFlight inFlight_;
  bool listsThreads_ = true;
};

}  // namespace cudap::debugger
