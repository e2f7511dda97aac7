#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "server/debugger/cuda/gpu_state.hpp"
#include "server/debugger/gdb/query.hpp"
#include "server/debugger/gdb/selection.hpp"
#include "server/debugger/gdb/settings.hpp"

namespace cudap::debugger {

/// gdb's answers at the current stop. Each query is sent once, however many requests need it.
///
/// A Context names the stop that it belongs to. Once the program has been resumed, the cache
/// refuses it with `Error::stale()`. The Prefetcher begins each stop, and fills the cache in
/// advance.
class StopCache {
 public:
  StopCache(GdbClient& gdb, Settings& settings, Selection& selection)
      : gdb_(gdb), settings_(settings), selection_(selection) {}

  [[nodiscard]] const GdbFeatures& features() const { return gdb_.features(); }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  GpuState& gpu() { return gpu_; }

  /// These return frame 0 of a host thread, of a GPU thread, or of the thread that has stopped.
  [[nodiscard]] Context top(int thread) const { return {stop_, thread, 0}; }
  [[nodiscard]] Context top(const GpuThread& at) const { return {stop_, thread_, 0, at}; }
  [[nodiscard]] Context top() const { return gpu_.focus() ? top(gpu_.focus()->at) : top(thread_); }
  [[nodiscard]] bool isCurrent(const Context& context) const {
    return valid_ && context.stop == stop_;
  }
  void requireCurrent(const Context& context) const;

  std::vector<Reply> ask(const Context& context, const std::vector<Query>& batch);
  Reply ask(const Context& context, const Query& query) {
    return ask(context, std::vector{query}).front();
  }
  [[nodiscard]] bool has(const Context& context, const Query& query) const {
    return answers_.contains(keyOf(context, query));
  }
  /// Returns the query that creates a variable object. Its name is the same at each stop, so that
  /// it can be prefetched.
  [[nodiscard]] Query variableObject(const Context& context, const std::string& expression,
                                     bool recurring, Style style) const;

  /// Sends a command that only reads, and whose answer is too large to keep.
  Reply send(const Context& context, const mi::Command& command);
  /// Sends such a command with the focus on the host. This also works during a private stop.
  Reply sendOnHost(const mi::Command& command);
  /// Sends a command that may change the program, and clears the cache.
  Reply change(const Context& context, const mi::Command& command);
  /// Sends a switch of the GPU's focus. The reply has the focus that it leads to.
  Reply tryFocus(const mi::Command& focusSwitch);
  /// Makes it the context of commands that name none, and clears the cache.
  void select(const Context& context);
  void leaveGpu() { selection_.leaveGpu(thread_); }

  /// Forgets every answer, and deletes the variable objects.
  void clear();
  /// Forgets all but the frames and threads, which only the program itself can change.
  void clearValues();

  /// Clears the cache, and refuses every context until `beginStop` or `restoreStop`.
  void endStop();
  void beginStop(int thread);
  /// Accepts the last stop's contexts again, after a resume that gdb has refused.
  void restoreStop() { valid_ = true; }
  /// Adds an answer about the top frame of the thread that has stopped.
  void store(const Query& query, const Reply& reply);
  /// Returns the recurring queries about the top frame since the last call. They are in the order
  /// asked, since a variable object must be created before its children are listed.
  std::vector<Query> takeRecurringQueries();

 private:
  using Key = std::tuple<int, std::optional<GpuThread>, int, std::string>;

  static Key keyOf(const Context& context, const Query& query);
  void store(const Key& key, const Query& query, const Reply& reply);
  [[nodiscard]] bool isTop(const Context& context) const;

  GdbClient& gdb_;
  Settings& settings_;
  Selection& selection_;
  GpuState gpu_;
  std::uint64_t stop_ = 0;
  bool valid_ = false;
  int thread_ = 0;
  std::map<Key, Reply> answers_;
  std::vector<std::string> variableObjects_;
  std::vector<Query> recurring_;
  std::set<std::string> recurringKeys_;
};

}  // namespace cudap::debugger
