#pragma once

#include <optional>

#include "server/board/agent/agent_client.hpp"
#include "server/board/connection/target_machine.hpp"
#include "server/board/script.hpp"

namespace cudap::board {

/// The agents of one run. The first runs in the login's account. For `container` and `sudo`, that
/// one starts others, so only it ever has to be reached again, and sudo never asks twice.
///
/// The session of a child process has one agent, which its parent's starts.
///
/// Its life is `startLogin`, `startOthers`, `finish` and `hangUp`.
class Agents {
 public:
  /// `connection` must outlive the object. Only the target's events reach `hooks.onEvent`.
  /// `parent` is null unless the run is a child's.
  Agents(TaskGroup& tasks, BoardConnection& connection, const config::Launch& launch,
         const AgentClient::Hooks& hooks, AgentClient* parent = nullptr);

  Task<> startLogin();
  /// Runs commands in the container, if there is one, without an agent there.
  transport::Machine& insideWithoutAgent() { return machines_.user(); }
  Task<> startOthers();

  /// This one is on the board itself, outside any container.
  AgentClient& login() { return login_; }
  /// This one is where the program runs, but with no `sudo`, so the project's files stay the
  /// user's.
  AgentClient& user() { return inContainer_ ? *inContainer_ : login_; }
  /// This one runs the debugger and the program.
  AgentClient& target() { return asRoot_ ? *asRoot_ : user(); }

  /// Has the target clean up. Its last output can still be read afterwards.
  Task<> finish();
  /// Ends the rest. A start that is in progress fails.
  Task<> hangUp();

 private:
  /// Starts commands that become agents, which the agent that starts them lets clean up first.
  class AgentStarter final : public transport::Machine {
   public:
    AgentStarter(AgentClient& agent, agent::Service service) : agent_(agent), service_(service) {}
    Task<std::shared_ptr<transport::Process>> start(transport::Command command) override {
      co_return agent_.open(service_, std::move(command.argv));
    }
    void close() override {}

   private:
    AgentClient& agent_;
    agent::Service service_;
  };

  Task<> startInContainer(AgentClient& client, transport::Machine& inside);
  /// Returns the agent's path in the container.
  Task<std::string> copyIntoContainer();

  BoardConnection& connection_;
  AgentClient* parent_;
  std::optional<config::Container> container_;
  bool hasBoard_;
  agent::Timeouts timeouts_;
  std::chrono::milliseconds stopTimeout_;
  /// This lets `hangUp` end the first agent's start.
  std::optional<transport::ProcessScope> bootstrap_;
  AgentClient login_;
  std::optional<AgentClient> inContainer_;
  std::optional<AgentClient> asRoot_;
  /// These two wrap commands in sudo and the container's runtime, for plain ones and for agents.
  TargetMachine machines_;
  AgentStarter starter_;
  TargetMachine agentMachines_;
};

}  // namespace cudap::board
