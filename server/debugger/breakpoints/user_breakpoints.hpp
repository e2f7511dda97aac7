#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/debugger/breakpoints/breakpoint_request.hpp"
#include "server/debugger/breakpoints/breakpoint_table.hpp"
#include "server/debugger/breakpoints/library_reloads.hpp"
#include "server/debugger/breakpoints/model.hpp"
#include "server/debugger/cuda/events.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/execution/stop_policy.hpp"
#include "server/debugger/modules/sources.hpp"
#include "server/support/async/mutex.hpp"

namespace cudap::debugger {

/// Keeps one gdb in step with the session's BreakpointTable, and decides which hits count.
///
/// The table changes first, and `sync` makes gdb follow. Changes that start in gdb, such as a
/// console command or the hit of a temporary breakpoint, go to the table and to the editor at once.
class UserBreakpoints {
 public:
  using Group = BreakpointTable::Group;

  UserBreakpoints(BreakpointTable& table, GdbClient& gdb, InternalBreakpoints& internals,
                  Formatters& formatters, EventSink& sink, Logpoints& logpoints, Sources& sources,
                  const config::Launch& launch)
      : table_(table),
        gdb_(gdb),
        internals_(internals),
        cache_(formatters.cache()),
        formatters_(formatters),
        sink_(sink),
        logpoints_(logpoints),
        sources_(sources),
        launch_(launch),
        gpuEvents_(gdb, launch),
        reloads_(internals) {}

  /// Readies the table for this run after a restart, and tells the editor what has not survived.
  void resetForRestart();
  /// Inserts the whole table, once gdb has loaded the program.
  Task<> activate();
  [[nodiscard]] bool isActive() const { return active_ && !gdb_.closed(); }
  /// Whether gdb has been asked for all that the table has in the group, and for nothing else.
  [[nodiscard]] bool isInSync(const Group& group) const;
  /// Makes gdb's breakpoints of the group match the table, and retries those that have failed. The
  /// program must be held. A breakpoint that was not edited keeps its hit count.
  Task<> sync(Group group);
  /// Deletes every breakpoint from gdb, the internal ones too. The table stays as it is.
  void clearGdb();

  /// Takes the results of the user's commands that create breakpoints with no notification. Such
  /// breakpoints are not shown in the editor, but the console can reach them.
  void addWithoutNotification(const mi::Value& results);
  /// Returns gdb's numbers of all the user's breakpoints.
  [[nodiscard]] std::set<int> numbers() const;
  void onAsyncRecord(const mi::Record& record);
  /// gdb stops if it cannot evaluate a condition, and says why only in its log stream. Returns
  /// whether the record was that message.
  bool onStreamRecord(const mi::Record& record);

  struct Hit {
    BreakpointKind kind = BreakpointKind::Other;
    std::string location;
    /// The ids of the breakpoint, and of the unconditional ones on the same line.
    std::vector<int> ids;
    bool conditional = false;
  };
  /// Describes a hit of the breakpoint that has that number in gdb.
  [[nodiscard]] Hit hitOf(int number) const;
  /// Returns the condition that gdb has for it, which may be empty. Returns nothing unless it is a
  /// breakpoint in host code whose condition gdb tests by itself.
  [[nodiscard]] std::optional<std::string> hostConditionOf(int number);

  void onResume();
  /// A logpoint's failure makes gdb drop the whole stop, and skip the breakpoints after it at that
  /// address. This prints the logpoints among them. If another should have stopped a host thread,
  /// this makes the event a hit of it.
  Task<> recoverDroppedHit(StopEvent& event);
  /// Takes every stop. Tests the conditions that gdb cannot, and ends the data breakpoints whose
  /// frames are gone.
  Task<> checkHits(StopEvent& event);
  /// Follows `checkHits`. Returns true if the user should not see the stop, for one of these
  /// reasons:
  ///  - The hit does not count.
  ///  - It is the hit of an internal breakpoint that only supports one of the user's.
  ///  - gdb has moved the breakpoint from unloaded GPU code to a host stub or the next kernel.
  /// If a hit that counts came with it, the event is changed to name that one.
  bool shouldIgnoreStop(StopEvent& event);
  /// Whether a breakpoint may be in a kernel and pass over hits.
  [[nodiscard]] bool mayIgnoreGpuHits() const;
  /// Whether the user wants a stop at the start of each kernel.
  [[nodiscard]] bool stopsAtLaunch() const { return gpuEvents_.stopsAtLaunch(); }
  /// Tells the user, at the program's end, of the breakpoints in kernels that were never resolved.
  void reportUnresolved() const;

  /// Returns gdb's name for a file, even if the build reached it through `..` or a link. Returns
  /// nothing if gdb knows no such file.
  Task<std::optional<std::string>> builtNameOf(std::string path);

 private:
  /// What this gdb has for one revision of an entry. A record from gdb can erase an instance, so
  /// coroutines look it up again after each `co_await`.
  struct Instance {
    /// This is a copy, which `BreakpointTable::update` takes back.
    BreakpointTable::Entry entry;
    /// This is 0 until gdb has created the breakpoint, and for a GPU event, which is a setting.
    int number = 0;
    bool enablesGpuEvent = false;
    /// The file of gdb's first location, as the debug information names it.
    std::string builtFile = {};
    std::string conditionInGdb = {};
    /// gdb's hit count.
    int hits = 0;
    /// The hits whose condition held, if `isCountedByCudap`.
    int trueHits = 0;
    /// For a line in GPU code, this is the line of the function's closing brace. Otherwise it is 0.
    int closingLine = 0;
    bool wasVerified = false;
    /// Whether gdb has the rewritten condition. It never gets one that takes a search.
    bool isRewritten = false;
    PollBreakpoint poll = {};
    /// For a data breakpoint on the stack, this is hit when the variable's frame has returned.
    InternalBreakpoint atReturn = {};

    /// A condition that uses a container stops once before it is rewritten, and gdb would count
    /// that hit. So cudap counts the hits of such a breakpoint.
    [[nodiscard]] bool isCountedByCudap() const;
    [[nodiscard]] bool isForGpu() const;
    /// Returns the last line that gdb may move the breakpoint to, for it to count as verified.
    [[nodiscard]] int lastLine() const;
  };

  Task<> syncGroup(Group group);
  /// Creates an instance for each entry of the group that needs one, and returns their ids.
  std::vector<int> addInstances(const Group& group, const std::vector<LineRange>& deviceCode);
  Task<> enableGpuEvent(int id);
  /// Returns whether gdb knows no file of that name.
  Task<bool> insert(std::vector<int> ids, std::string builtPath);
  /// Replaces the source that `takeState` has presumed by the one that this machine has, if any.
  Task<> locateSource(int id, std::string builtPath);
  void takeResult(Instance& instance, const BreakpointRequest::Result& result);
  void removeFromGdb(Instance& instance);
  /// Takes gdb's description of a breakpoint. Returns whether its status in the table has changed.
  bool takeState(Instance& instance, const mi::Breakpoint& state, const std::string& warnings);
  /// Returns the status of a breakpoint that gdb has no enabled location for.
  static Breakpoint unresolvedStatus(const Instance& instance, const mi::Breakpoint& state,
                                     const std::string& warnings);
  void onCreated(const mi::Breakpoint& state);
  /// Erases an entry and its instance, and tells the editor.
  void erase(int id);

  void countHits(Instance& instance, const mi::Breakpoint& state);
  /// Gives gdb the condition in terms that it can evaluate, and returns whether it holds now. If it
  /// cannot be evaluated even so, the user is told and nothing is returned. In a kernel, the event
  /// is changed to name a thread for which it holds.
  Task<std::optional<bool>> rewriteCondition(StopEvent& event, int number, std::string condition);
  Task<> printSkippedLogpoints(StopEvent& event);
  /// Returns the numbers of the breakpoints that gdb tests after a logpoint on the frame's line.
  /// Those with a hit count are left out, since gdb alone keeps that count.
  [[nodiscard]] std::vector<int> breakpointsAfterLogpoint(const mi::Frame& frame) const;
  void endWatchesOfGoneFrames(const StopEvent& event);

  /// These return null if there is no such instance.
  [[nodiscard]] Instance* findById(int id);
  [[nodiscard]] Instance* findByNumber(int number);

  BreakpointTable& table_;
  GdbClient& gdb_;
  InternalBreakpoints& internals_;
  StopCache& cache_;
  Formatters& formatters_;
  EventSink& sink_;
  Logpoints& logpoints_;
  Sources& sources_;
  const config::Launch& launch_;
  GpuEvents gpuEvents_;
  LibraryReloads reloads_;
  /// The key is the entry's id.
  std::map<int, Instance> instances_;
  bool active_ = false;
  bool keepsInserted_ = false;
  Mutex syncing_;
  /// The commands by which the present `sync` creates breakpoints.
  std::vector<Reply> insertions_;
  std::set<int> withoutNotification_;

  /// gdb has said that a condition has failed, and the cause is still to come.
  bool awaitsConditionError_ = false;
  /// Why conditions have failed since the last stop, if a rewrite may yet mend them.
  std::set<std::string> conditionErrors_;
  /// gdb's numbers of the breakpoints that have had a stopping hit since the last resume.
  std::vector<int> hitSinceResume_;
  /// gdb's numbers of the breakpoints whose hit at this stop does not count.
  std::set<int> ignoredHits_;
  Clock::time_point resumedAt_;
};

}  // namespace cudap::debugger
