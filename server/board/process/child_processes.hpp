#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "server/board/agent/agent_client.hpp"
#include "server/config/launch.hpp"

namespace cudap::board {

/// A descendant of the program, which the agent holds at its first instruction.
struct ChildProcess {
  int id = 0;
  std::string name;
  std::string executable;
  std::string cwd;
  /// Whether it goes on with its parent's program, and has not started a new one.
  bool isFork = false;
  /// Whether such a fork has the CUDA driver that its parent has loaded.
  bool hasDriver = false;
};

/// The commands and events of an agent's follower, which finds the program's children.
///
/// A child is held until `release`, or until a session has taken it with `claim`, `handOver` and
/// `confirmAttach`. That session calls `release` at its end.
class ChildProcesses {
 public:
  /// No more are held or debugged at a time, since each has a gdb in the board's memory.
  static constexpr int limit = 16;

  struct Hooks {
    std::function<void(const std::string&)> notice;
    std::function<void(const ChildProcess&)> onChild;
  };
  /// `agent` must outlive the object, and pass its events to `onEvent`.
  ChildProcesses(AgentClient& agent, Hooks hooks) : agent_(agent), hooks_(std::move(hooks)) {}
  void onEvent(const agent::Fields& event);

  /// This must come before gdb starts.
  void follow(const config::Children& children);
  /// Has the gdb of another agent give its program's children to this follower too.
  void share(AgentClient& other) const { other.store("follower", agent_.folder()); }

  /// Returns nothing if no such child waits.
  std::optional<ChildProcess> claim(int id);
  /// Lets a gdb attach, and returns false if the child has ended.
  Task<bool> handOver(int id);
  /// Until this, the child cannot leave its first instruction.
  Task<> confirmAttach(int id);
  void release(int id);

  /// After the program's exit, this waits until its children have ended too, but for daemons that
  /// match no pattern. It also returns at `stopWaiting`.
  Task<> awaitEnd();
  void stopWaiting();

 private:
  AgentClient& agent_;
  Hooks hooks_;
  std::map<int, ChildProcess> waiting_;
  bool toldOfLimit_ = false;
  bool ended_ = false;
  AsyncEvent changed_;
};

}  // namespace cudap::board
