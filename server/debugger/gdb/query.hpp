#pragma once

#include <string>

#include "mi/command.hpp"
#include "server/debugger/variables/model.hpp"

namespace cudap::debugger {

class GdbClient;
class Settings;

/// How gdb prints values.
struct Style {
  /// A whole string is cut after so many characters.
  static constexpr int maxTextLength = 1 << 20;

  Radix radix = Radix::Natural;
  /// Pretty printers are off.
  bool raw = false;
  /// Only the first elements and levels are printed.
  bool summary = false;
  /// Strings are printed whole.
  bool whole = false;
  /// Expressions are read as C.
  bool inC = false;
  /// Values of any size are allowed, for a query that reads none.
  bool anySize = false;

  [[nodiscard]] Style asSummary() const { return {radix, raw, !whole, whole}; }
  /// gdb has no binary radix, so cudap converts from hex.
  [[nodiscard]] int outputRadix() const {
    return radix == Radix::Hex || radix == Radix::Binary ? 16 : radix == Radix::Octal ? 8 : 10;
  }
  [[nodiscard]] std::string tag() const {
    return std::string(outputRadix() == 16  ? "x"
                       : outputRadix() == 8 ? "o"
                                            : "") +
           (raw ? "r" : "") + (summary ? "s" : "") + (whole ? "w" : "") + (inC ? "c" : "") +
           (anySize ? "a" : "");
  }
};

/// A command that only reads, and names no thread or frame.
struct Query {
  mi::Command command;
  /// The name of the variable object that it creates, if any.
  std::string creates = {};
  /// Whether it is prefetched for the next stop.
  bool recurring = true;
  Style style = {};

  [[nodiscard]] std::string key() const { return style.tag() + command.text(); }
};

/// A console command that is not prefetched for the next stop.
inline Query once(const std::string& line) {
  return {mi::Command::console(line), "", /*recurring=*/false};
}

/// A console command that tells a type, which may be of any size.
inline Query typeQuery(const std::string& line, bool recurring = false, Style style = {}) {
  style.anySize = true;
  return {mi::Command::console(line), "", recurring, style};
}

/// The queries that several services share, and so find in the StopCache.
namespace queries {

/// The number of frames that are fetched with each stop.
inline constexpr int topFrameCount = 64;

Query threads();
Query frames(int first, int last);
inline Query topFrames() { return frames(0, topFrameCount - 1); }
Query frameInfo();
Query lineInfo();
/// The types are spelled as in C, and `asCxxType` mends that.
Query localTypes();
Query localValues(Style style);
/// Whether it is one of the queries for threads and frames that come with each stop.
bool isAboutStack(const std::string& key);

}  // namespace queries

/// While this lives, gdb may neither write memory nor call functions, so that no query can change
/// the program. It must not live across a `co_await`.
class ReadOnlyBatch {
 public:
  ReadOnlyBatch(GdbClient& gdb, Settings& settings);
  ReadOnlyBatch(const ReadOnlyBatch&) = delete;
  ~ReadOnlyBatch();

  /// Makes gdb print values in that style until the next call, or the batch's end.
  void use(Style style);

 private:
  void allowChanges(bool allowed);

  GdbClient& gdb_;
  Settings& settings_;
  Style style_;
};

}  // namespace cudap::debugger
