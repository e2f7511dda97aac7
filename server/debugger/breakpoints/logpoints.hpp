#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "server/debugger/breakpoints/hit_condition.hpp"
#include "server/debugger/breakpoints/log_commands.hpp"
#include "server/debugger/breakpoints/model.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/gdb/prefetcher.hpp"

namespace cudap::debugger {

struct LogMessage {
  /// The expressions go between the texts, so there is one more text.
  std::vector<std::string> texts;
  std::vector<std::string> expressions;
};

/// `{expression}` is evaluated. `\{`, and braces that are empty or not closed, are text.
LogMessage parseLogMessage(std::string_view text);

/// Has gdb print a logpoint's values by itself, so that a hit costs no round trip and ends no step.
///
/// A logpoint is a dprintf that prints a mark, its number and the thread. gdb rewrites a
/// dprintf's commands at each library load, so a hook after `printf` runs a command defined for
/// that number. That one finishes the header and, if the condition holds, prints each value. The
/// message's own text never goes to gdb.
class Logpoints {
 public:
  Logpoints(GdbClient& gdb, Formatters& formatters, Prefetcher& prefetcher, EventSink& sink)
      : gdb_(gdb),
        cache_(formatters.cache()),
        formatters_(formatters),
        prefetcher_(prefetcher),
        sink_(sink) {}

  /// Defines a logpoint, and returns its dprintf's format and arguments. `id` is the editor's. The
  /// hook tests `condition`, which may be empty.
  std::vector<std::string> add(int id, const BreakpointSpec& spec, const std::string& condition,
                               bool mayBeOnGpu);
  /// Takes the addresses of a logpoint's locations. A muted logpoint's hits are dropped.
  void update(int id, const std::vector<std::uint64_t>& addresses, bool muted);
  /// Takes a logpoint's output, and returns whether the record was that.
  bool onStreamRecord(const mi::Record& record);
  /// An expression that fails halts the program with no `*stopped`. If that is why the program has
  /// halted, this finishes the message and returns true.
  Task<bool> finishFailedHit();
  /// Whether that failure, at this address, has kept gdb from coming to the logpoint with that id.
  [[nodiscard]] bool wasSkipped(int id, std::uint64_t address) const;
  Task<> printSkippedHit(int id);

 private:
  struct Hit {
    std::string header;
    /// The last value is still arriving. While there is none, the header is.
    std::vector<std::string> values;
    bool metCondition = false;
    int linesToSkip = 0;
    std::string error;
  };
  struct Logpoint {
    int id = 0;
    LogMessage message;
    std::string condition;
    std::optional<HitCondition> hitCondition;
    std::int64_t hits = 0;
    std::vector<std::uint64_t> addresses = {};
    bool muted = false;
    /// What gdb runs at a hit.
    LogCommands commands = {};

    [[nodiscard]] bool isConditional() const { return condition != "1"; }
    [[nodiscard]] bool accepts(const Hit& hit) const {
      return !isConditional() || hit.metCondition;
    }
  };

  /// Defines the command of the logpoint with that number, which is its index plus 1.
  void define(std::size_t number);
  void parse(char c);
  /// These return 0 if there is no such logpoint.
  [[nodiscard]] std::size_t numberOf(std::string_view header) const;
  [[nodiscard]] std::size_t numberOfId(int id) const;
  /// Fits the logpoint's commands to the types, and evaluates what the hit lacks.
  Task<> finishHit(std::size_t number, Hit hit, bool hasFailed);
  void print(Logpoint& logpoint, const Hit& hit);

  GdbClient& gdb_;
  StopCache& cache_;
  Formatters& formatters_;
  Prefetcher& prefetcher_;
  EventSink& sink_;
  /// An edit adds a new one. Each keeps its place, since a hit may be waiting for gdb meanwhile.
  std::deque<Logpoint> logpoints_;
  /// The hit whose output is arriving, and the last one that an error has cut short.
  std::optional<Hit> current_;
  std::optional<Hit> failed_;
  /// The header of the last hit that `finishFailedHit` took.
  std::string failedHeader_;
};

}  // namespace cudap::debugger
