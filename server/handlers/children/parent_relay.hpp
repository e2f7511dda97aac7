#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "server/handlers/client/dap_client.hpp"

namespace cudap::handlers {

/// In a cudap that the editor has started for a child process, this passes DAP to and from the
/// cudap of the parent. If that one goes away, this one answers again.
class ParentRelay {
 public:
  struct Hooks {
    /// The editor's `disconnect` has been answered.
    std::function<void()> onDisconnected;
    /// The editor has had its `terminated` event.
    std::function<void()> onTerminated;
    std::function<void()> onParentLost;
  };
  ParentRelay(TaskGroup& tasks, DapClient& client, Hooks hooks)
      : tasks_(tasks), client_(client), hooks_(std::move(hooks)) {}

  /// Takes each message of the editor's, and returns whether it has gone to the parent. The relay
  /// begins at a `launch` or `attach` that has a "parentSession".
  Task<bool> take(const dap::Incoming& message, const std::string& body);
  void close();

 private:
  bool connect(const dap::Incoming& message);
  Task<> receive(std::shared_ptr<transport::Pipe> parent);
  void onMessage(dap::Json message);

  TaskGroup& tasks_;
  DapClient& client_;
  Hooks hooks_;
  std::shared_ptr<transport::Pipe> parent_;
  /// The parent gets this request again, for the editor's capabilities.
  std::string initialize_;
  bool hadLaunch_ = false;
  /// The key is the request's seq, and the value its command.
  std::multimap<std::int64_t, std::string> unanswered_;
};

}  // namespace cudap::handlers
