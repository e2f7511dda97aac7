#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/config/source_map.hpp"
#include "server/debugger/handles.hpp"
#include "server/debugger/model.hpp"
#include "server/debugger/snapshot.hpp"

namespace cudap::debugger {

/// Threads and their frames.
class Stacks {
 public:
  /// The most that one answer holds.
  static constexpr int mostFrames = 10'000;

  Stacks(Snapshot& snapshot, Observer& observer, const config::SourceMap& sourceMap)
      : snapshot_(snapshot), observer_(observer), sourceMap_(sourceMap) {}

  /// Needs no answer from gdb, so it also works while the program runs.
  [[nodiscard]] std::vector<Thread> threads() const;
  /// At a stop: brings the threads' names up to date.
  Task<> readNames();
  void requireThread(int id) const;

  /// A `count` of 0 asks for all.
  Task<Stack> stack(int thread, int start, int count);
  [[nodiscard]] Context contextOf(int frameId) const { return frames_.at(frameId); }

  void forgetFrames() { frames_.clear(); }
  void handle(const mi::Record& record);

 private:
  Snapshot& snapshot_;
  Observer& observer_;
  const config::SourceMap& sourceMap_;
  std::map<int, std::string> names_;
  Handles<Context> frames_;
};

}  // namespace cudap::debugger
