#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "server/handlers/client/dap_client.hpp"
#include "server/session/session.hpp"
#include "transport/local/local_socket.hpp"

namespace cudap::handlers {

/// Asks the editor for a session for each child process. The editor starts another cudap for that,
/// whose ParentRelay connects to this one. So the session runs here, where the login is.
class ChildListener {
 public:
  /// This serves one connection to its end.
  using Server = std::function<Task<>(std::shared_ptr<transport::Pipe>)>;

  ChildListener(const Executor& executor, DapClient& client, session::Session& session,
                Server server)
      : tasks_(executor), client_(client), session_(session), server_(std::move(server)) {}

  void offer(int id, const std::string& name);
  void onResponse(const dap::ClientResponse& outcome);
  /// Takes no more connections, and waits until those that it has are served.
  Task<> shutDown();

 private:
  Task<> acceptConnections();

  TaskGroup tasks_;
  DapClient& client_;
  session::Session& session_;
  Server server_;
  /// This exists from the first child on.
  std::optional<transport::SocketListener> socket_;
  struct Offer {
    int id;
    std::string label;
  };
  /// The key is the seq of the request.
  std::map<std::int64_t, Offer> offers_;
};

}  // namespace cudap::handlers
