#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "server/debugger/gdb.hpp"

namespace cudap::debugger {

/// A frame of a thread, at one stop.
struct Context {
  std::uint64_t stop = 0;
  int thread = 0;
  int frame = 0;
};

/// How gdb prints values.
struct Style {
  bool hex = false;
  /// Without pretty printers.
  bool raw = false;

  [[nodiscard]] std::string tag() const { return std::string(hex ? "x" : "") + (raw ? "r" : ""); }
};

/// A command that only reads, and names no thread or frame.
struct Query {
  mi::Command command;
  /// The variable object that it makes, if any.
  std::string creates = {};
  /// Whether to ask it again, unbidden, at the next stop.
  bool recurring = true;
  Style style = {};

  [[nodiscard]] std::string key() const { return style.tag() + command.text(); }
};

/// A console command that is not asked again.
inline Query once(const std::string& line) {
  return {mi::Command::console(line), "", /*recurring=*/false};
}

/// gdb's answers at the current stop, each asked for once.
///
/// What was asked about the top frame at one stop is sent behind the next resume, so that the
/// answers arrive with the stop itself: one round trip a step. gdb is barred from writing memory
/// and calling functions meanwhile, so asking unbidden cannot change the program.
class Snapshot {
 public:
  /// So many frames are always fetched.
  static constexpr int topFrames = 64;
  static Query threads();
  static Query frames(int first, int last);
  static Query frameInfo();
  static Query lineInfo();
  static Query localTypes();
  static Query localValues();

  explicit Snapshot(Gdb& gdb) : gdb_(gdb) {}

  /// The frame 0 of a thread at this stop, or of the thread that stopped.
  [[nodiscard]] Context top(int thread) const { return {stop_, thread, 0}; }
  [[nodiscard]] Context top() const { return top(thread_); }
  [[nodiscard]] bool isCurrent(const Context& context) const {
    return current_ && context.stop == stop_;
  }
  /// Throws if the context is of an earlier stop.
  void requireCurrent(const Context& context) const;

  std::vector<Reply> ask(const Context& context, const std::vector<Query>& queries);
  /// Makes a variable object whose name is the same at each stop.
  [[nodiscard]] Query variableObject(const Context& context, const std::string& expression,
                                     bool recurring, Style style) const;

  /// Sends a command that may change the program, and forgets every answer.
  Reply change(const Context& context, const mi::Command& command);

  /// Makes it the context of commands that name none, and forgets every answer.
  void select(const Context& context);
  /// After the program was changed behind the snapshot's back.
  void drop();

  /// Settles what the coming stops fetch: what was asked since the last call.
  void learn();
  /// Sends a command that resumes the program, with the questions behind it.
  Reply resume(const mi::Command& command);
  /// Sends the questions alone, after a stop that no resume led to.
  void refresh();
  /// Waits for the program to stop, and makes that the current stop. False if it has no threads.
  Task<bool> arrive();
  /// After a resume that gdb refused: the last stop is the current one again.
  void stay();

 private:
  using Key = std::tuple<int, int, std::string>;

  void allowChanges(bool allowed);
  void use(Style style);
  void remember(const Key& key, const Query& query, const Reply& reply);
  [[nodiscard]] bool isTop(const Context& context) const;

  Gdb& gdb_;
  std::uint64_t stop_ = 0;
  bool current_ = false;
  int thread_ = 0;
  Style style_;
  std::map<Key, Reply> answers_;
  std::vector<std::string> variableObjects_;

  /// In the order asked, since a variable object must be made before its children are listed.
  std::vector<Query> asked_;
  std::set<std::string> askedTexts_;
  std::vector<Query> habits_;
  std::vector<std::pair<Query, Reply>> coming_;
};

}  // namespace cudap::debugger
