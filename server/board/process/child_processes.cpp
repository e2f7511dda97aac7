#include "server/board/process/child_processes.hpp"

#include <fmt/core.h>

namespace cudap::board {

void ChildProcesses::follow(const config::Children& children) {
  agent::Fields command = {"follow", std::to_string(limit)};
  command.insert(command.end(), children.patterns.begin(), children.patterns.end());
  agent_.send(command);
  share(agent_);
}

void ChildProcesses::onEvent(const agent::Fields& event) {
  const std::string& kind = agent::fieldAt(event, 0);
  const auto id = static_cast<int>(agent::numberAt(event, 1));
  const std::string& name = agent::fieldAt(event, 2);
  if (kind == "children-ended") stopWaiting();
  if (kind == "child-gone") waiting_.erase(id);
  if (kind == "child" && !ended_) {
    const ChildProcess child{id,
                             name,
                             agent::fieldAt(event, 3),
                             agent::fieldAt(event, 4),
                             !agent::fieldAt(event, 5).empty(),
                             !agent::fieldAt(event, 6).empty()};
    waiting_[id] = child;
    hooks_.onChild(child);
  }
  if (kind == "too-many-children" && !std::exchange(toldOfLimit_, true)) {
    hooks_.notice(fmt::format(
        "{} children are being debugged, which is the limit. So {} (process {}) runs with no "
        "debugger, as will any other while that lasts. Narrow the patterns in \"children\".",
        limit, name, id));
  }
}

std::optional<ChildProcess> ChildProcesses::claim(int id) {
  auto entry = waiting_.extract(id);
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

Task<bool> ChildProcesses::handOver(int id) {
  const agent::Fields command = {"hand-over", std::to_string(id)};
  const std::string result = co_await agent_.call(command);
  co_return result == "yes";
}

Task<> ChildProcesses::confirmAttach(int id) {
  const agent::Fields command = {"attached", std::to_string(id)};
  co_await agent_.call(command);
}

void ChildProcesses::release(int id) {
  waiting_.erase(id);
  agent_.send({"release", std::to_string(id)});
}

Task<> ChildProcesses::awaitEnd() {
  agent_.send({"await-children"});
  const std::function<bool()> hasEnded = [this] { return ended_; };
  const bool soon = co_await changed_.until(hasEnded, std::chrono::seconds(3));
  if (!soon) hooks_.notice("The program has ended. This session lasts as long as its children.");
  co_await changed_.until(hasEnded);
}

void ChildProcesses::stopWaiting() {
  ended_ = true;
  waiting_.clear();
  changed_.notify();
}

}  // namespace cudap::board
