#include "server/board/agent/agents.hpp"

#include <fmt/core.h>

#include "server/board/agent/agent_builds.hpp"
#include "server/board/agent/bootstrap.hpp"
#include "server/board/agent/file_service.hpp"
#include "server/support/signal_names.hpp"
#include "server/support/text.hpp"

namespace cudap::board {
namespace {

/// A closed connection most likely means that cudap was killed, so the wait for another is short.
constexpr int secondsAfterClose = 3;

AgentClient::Hooks hooksOf(AgentClient::Hooks hooks, bool isTarget) {
  if (!isTarget) hooks.onEvent = nullptr;
  return hooks;
}

}  // namespace

Agents::Agents(TaskGroup& tasks, BoardConnection& connection, const config::Launch& launch,
               const AgentClient::Hooks& hooks, AgentClient* parent)
    : connection_(connection),
      parent_(parent),
      container_(launch.container),
      hasBoard_(launch.board.has_value()),
      stopTimeout_(launch.stopTimeout),
      login_(tasks, hooksOf(hooks, parent != nullptr || (!launch.container && !launch.sudo))),
      machines_(login_, connection.sudoPassword()),
      starter_(parent != nullptr ? *parent : login_,
               parent != nullptr ? agent::Service::ChildAgent : agent::Service::Agent),
      agentMachines_(starter_, connection.sudoPassword()) {
  if (hasBoard_) timeouts_ = {launch.reconnectSeconds.running, launch.reconnectSeconds.stopped};
  if (parent != nullptr) return;
  if (launch.container) inContainer_.emplace(tasks, hooksOf(hooks, !launch.sudo));
  if (launch.sudo) asRoot_.emplace(tasks, hooks);
  machines_.configure(launch);
  agentMachines_.configure(launch);
}

Task<> Agents::startLogin() {
  AgentLink::Options options{timeouts_};
  if (parent_ != nullptr) {
    const transport::Command command{{parent_->program(), "serve", login_.folder()}};
    bootstrap_.emplace(starter_);
    co_return co_await login_.connect(*bootstrap_, command, options);
  }
  if (hasBoard_) {
    options.timeouts.closed = secondsAfterClose;
    options.reconnectsThrough = &connection_;
  }
  bootstrap_.emplace(connection_.machine());
  co_await login_.connect(*bootstrap_, bootstrapCommand(login_.folder()), options);
}

Task<> Agents::startOthers() {
  if (&target() == &login_) co_return;
  // The login's agent waits for the others, and so must know how long they can take.
  const agent::Fields configure = {"configure", std::to_string(signalNumber("SIGKILL")),
                                   std::to_string(stopTimeout_.count()), "none"};
  login_.send(configure);
  if (inContainer_) co_await startInContainer(*inContainer_, agentMachines_.user());
  if (!asRoot_) co_return;
  if (inContainer_) co_return co_await startInContainer(*asRoot_, agentMachines_);
  // root runs the login's copy, so that it writes nothing into a home folder.
  const transport::Command command{{login_.program(), "serve", asRoot_->folder()}};
  const AgentLink::Options options{timeouts_};
  co_await asRoot_->connect(agentMachines_, command, options);
}

Task<> Agents::startInContainer(AgentClient& client, transport::Machine& inside) {
  const AgentLink::Options options{timeouts_};
  bool placed = true;
  try {
    co_await client.connect(inside, bootstrapCommand(client.folder()), options);
  } catch (const NoPlaceForAgent&) {
    placed = false;
  }
  if (placed) co_return;
  const std::string path = co_await copyIntoContainer();
  const transport::Command command{{path, "serve", client.folder()}};
  co_await client.connect(inside, command, options);
}

/// A container that has only `sh` cannot make a file executable, but its runtime can.
Task<std::string> Agents::copyIntoContainer() {
  const std::string copy = login_.folder() + "/copy";
  const std::string path = "/tmp/cudap-agent-" + agentVersion();
  FileService files(login_);
  const agent::Fields call = {"copy_agent", copy};
  co_await files.call(call);
  transport::Command command{machines_.runtime()};
  command.argv.insert(command.argv.end(), {"cp", copy, container_->name + ":" + path});
  const transport::CommandResult result =
      co_await transport::run(machines_.runtimeHost(), command, std::chrono::seconds(60));
  if (result.status == 0) co_return path;
  throw Error(Error::Kind::Board,
              fmt::format("cudap's agent cannot be put in the container {}: {}.", container_->name,
                          trimmed(result.output).substr(0, 1000)),
              "The container needs a /tmp that is writable and not mounted with noexec.");
}

Task<> Agents::finish() { return target().finish(); }

Task<> Agents::hangUp() {
  // If the target did not answer, the others are out of reach too, and clean up by themselves.
  const bool reachable = !target().cleanUpPending();
  for (AgentClient* client : {&target(), &user(), &login_}) {
    if (reachable) co_await client->finish();
    co_await client->hangUp();
  }
  if (bootstrap_) bootstrap_->close();
}

}  // namespace cudap::board
