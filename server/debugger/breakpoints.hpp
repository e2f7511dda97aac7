#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "mi/views.hpp"
#include "server/config/source_map.hpp"
#include "server/debugger/gdb.hpp"
#include "server/debugger/model.hpp"

namespace cudap::debugger {

/// The user's breakpoints, and gdb's that stand for them. The program must be held while they
/// change.
class Breakpoints {
 public:
  Breakpoints(Gdb& gdb, Observer& observer, const config::SourceMap& sourceMap)
      : gdb_(gdb), observer_(observer), sourceMap_(sourceMap) {}

  /// Replaces those of one file. One that stays keeps its id and its place in gdb. The answers are
  /// in the order asked.
  Task<std::vector<Breakpoint>> set(std::string path, std::vector<int> lines);
  /// Once gdb is ready, gives it those that were set before.
  Task<> activate();

  void handle(const mi::Record& record);
  /// The ids of all that share the place of gdb's breakpoint `number`.
  [[nodiscard]] std::vector<int> idsAt(int number) const;

 private:
  struct Entry {
    int requestedLine = 0;
    /// gdb's.
    std::optional<int> number;
    Breakpoint shown;
  };

  /// Returns whether gdb knows no file of that name.
  Task<bool> insert(std::vector<Entry>& entries, std::string builtPath);
  Task<> place(std::string path, std::vector<Entry>& entries);
  /// gdb's name for a local file that the build reached another way: through `..` or a link.
  Task<std::optional<std::string>> otherNameOf(std::string path);
  void remove(Entry& entry);
  static void update(Entry& entry, const mi::Breakpoint& state, const std::string& warnings);

  Gdb& gdb_;
  Observer& observer_;
  const config::SourceMap& sourceMap_;
  std::map<std::string, std::vector<Entry>> files_;
  int lastId_ = 0;
  bool active_ = false;
  Mutex editing_;
};

}  // namespace cudap::debugger
