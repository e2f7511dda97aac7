#pragma once

#include <map>
#include <optional>
#include <set>

#include "server/agent/children/fork_caller.hpp"
#include "server/agent/children/image.hpp"
#include "server/agent/children/parking.hpp"
#include "server/agent/daemon/poll_set.hpp"
#include "server/agent/protocol/link.hpp"
#include "server/agent/system/run_folder.hpp"
#include "server/agent/watchdog/program.hpp"

namespace cudap::agent {

/// Traces each descendant of the program that no gdb does, and holds those that match for a gdb of
/// their own. It costs the others no round trip. As their ancestor, the agent needs no permission
/// from Yama.
///
///   traced ──matches──▶ held ──"hand-over"──▶ parked ──"attached"──▶ debugged ──"release"──▶ free
///      ▲                  │"release"                                    │ forks
///      └──────────────────┴─────────────── fork_hook.cpp ◀──────────────┘
///
/// server/board/process/child_processes.hpp describes the commands and the events.
class Follower {
 public:
  Follower(Link& link, RunFolder& folder) : link_(link), folder_(folder) {}

  /// Returns the result if that is one of its commands.
  std::optional<std::string> carryOut(const Fields& command);
  void addTo(PollSet& polls);
  /// Takes each result of `waitpid`.
  void onWaitStatus(pid_t thread, int status);
  /// Once the program has ended, this tells cudap if nothing is left to wait for. Daemons count
  /// only for a moment, in which they may yet start what matches.
  void checkForEnd();
  /// Holds none from now on. Those that wait have yet to run, so they are simply killed.
  void stopHolding();

  [[nodiscard]] bool isOn() const { return static_cast<bool>(forks_); }
  /// Returns the live processes that have no gdb, whose own agent would end them.
  [[nodiscard]] std::vector<Program> undebuggedProcesses() const;
  /// Whether a child stands still for its session.
  [[nodiscard]] bool hasStoppedChild() const;

 private:
  enum class Origin { Fork, Vfork, Thread };
  struct Child {
    enum class State { Held, Parked, Debugged };
    State state = State::Held;
    Parked parked = {};
  };

  void begin(std::size_t limit, Fields patterns);
  void takeParkedChildren();
  void onEvent(pid_t thread, int event, int signal);
  void onNewTask(pid_t id, Origin origin);
  /// Resumes a task at its first stop, or holds it.
  void start(pid_t id, Origin origin);
  /// Goes on with a fork whose caller is not known yet.
  void examineFork(pid_t id);
  void onExec(pid_t id);
  void leaveToDriver(pid_t id);
  /// Returns false if there are too many.
  bool hold(pid_t id, const Image& image, bool isFork);
  bool handOver(pid_t id);
  void release(pid_t id);
  void noteUntraced(pid_t id);
  void tell(const Fields& event) { link_.send(FrameType::Message, 0, pack(event)); }

  Link& link_;
  RunFolder& folder_;
  Descriptor forks_;
  Fields patterns_;
  std::size_t limit_ = 0;
  bool holds_ = true;

  /// These threads have had their first stop.
  std::set<pid_t> traced_;
  /// A new task's first stop and its parent's event come in either order. These have had only the
  /// one, and those only the other.
  std::set<pid_t> unannounced_;
  std::map<pid_t, Origin> announced_;
  /// These forks come from a process under a gdb, and so may be the CUDA driver's.
  std::map<pid_t, ForkCaller> examined_;
  std::map<pid_t, Child> children_;
  /// These have had a gdb, or needed their privileges.
  std::vector<Program> untraced_;
  /// This is when the program ended, until cudap has been told of the children's end.
  std::optional<Clock::time_point> programEnd_;
};

}  // namespace cudap::agent
