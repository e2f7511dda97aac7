#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/debugger/gpu/events.hpp"
#include "server/debugger/insertion.hpp"
#include "server/debugger/sources.hpp"

namespace cudap::debugger {

/// The user's breakpoints, and gdb's that stand for them. The program must be held while they
/// change.
class Breakpoints {
 public:
  Breakpoints(Gdb& gdb, Observer& observer, Logpoints& logpoints, const Sources& sources,
              const config::Launch& launch)
      : gdb_(gdb),
        observer_(observer),
        logpoints_(logpoints),
        sources_(sources),
        launch_(launch),
        events_(gdb, launch) {}

  /// Replaces those of one kind, and for lines those of one file. One that stays keeps its id and,
  /// unless it was edited, its count of hits. The answers are in the order asked.
  Task<std::vector<Breakpoint>> set(BreakpointKind kind, Source source,
                                    std::vector<BreakpointSpec> specs);
  /// Once gdb is ready, gives it those that were set before.
  Task<> activate();
  /// Takes all from gdb, cudap's own too, for the next run's sake.
  void withdraw();
  /// Takes over from the run before a restart, but for those at addresses.
  void succeed(const Breakpoints& earlier);

  /// While the result lives, the breakpoints that gdb makes are the user's, from the console.
  Task<Finally> openToConsole();
  void handle(const mi::Record& record);
  /// gdb stops if it cannot evaluate a condition, and says why only in passing.
  void overhear(const mi::Record& record);

  struct Hit {
    BreakpointKind kind = BreakpointKind::Other;
    std::string place;
    /// Of all that share the place.
    std::vector<int> ids;
  };
  /// About gdb's breakpoint `number`.
  [[nodiscard]] Hit hitOf(int number) const;

  /// Whether the stop is on the host, at a breakpoint for a line that only the GPU runs.
  [[nodiscard]] bool isMisplaced(const mi::Stop& stop) const;
  /// At the program's end: tells why breakpoints in kernels may never have been set.
  void explainUnresolved() const;

  /// gdb's name for a file, even one that the build reached through `..` or a link. Nothing if gdb
  /// knows no such file.
  Task<std::optional<std::string>> builtNameOf(std::string path);

 private:
  struct Entry {
    BreakpointSpec spec;
    /// gdb's, or 0.
    int number = 0;
    Breakpoint shown;
    /// For a line in the GPU's code: the last that gdb may move it to. Otherwise 0.
    int lastDeviceLine = 0;
    bool everPlaced = false;

    [[nodiscard]] bool isForGpu() const;
  };
  /// A kind and, for lines, the file.
  using Group = std::pair<BreakpointKind, std::string>;

  Task<> place(Group group, std::vector<Entry>& entries);
  /// Returns whether gdb knows no file of that name.
  Task<bool> insert(Group group, std::vector<Entry>& entries, std::string builtPath);
  /// cuda-gdb takes any number of watchpoints, and then silently misses them all.
  void rationRegisters(std::vector<Entry>& watches);
  Task<> turnOnEvents(std::vector<Entry>& entries);
  void remove(Entry& entry);
  void update(BreakpointKind kind, Entry& entry, const mi::Breakpoint& state,
              const std::string& warnings);
  void adopt(const mi::Breakpoint& state);

  Gdb& gdb_;
  Observer& observer_;
  Logpoints& logpoints_;
  const Sources& sources_;
  const config::Launch& launch_;
  GpuEvents events_;
  std::map<Group, std::vector<Entry>> groups_;
  int lastId_ = 0;
  bool active_ = false;
  bool consoleOpen_ = false;
  bool conditionFailed_ = false;
  Mutex editing_;
};

}  // namespace cudap::debugger
