#include "server/handlers/children/listener.hpp"

#include <fmt/core.h>

#include "dap/requests/lifecycle.hpp"

namespace cudap::handlers {

void ChildListener::offer(int id, const std::string& name) {
  const std::string label = fmt::format("{} ({})", name, id);
  try {
    if (!socket_) {
      socket_.emplace(tasks_.executor());
      tasks_.spawn(acceptConnections());
    }
  } catch (const Error& error) {
    client_.send(dap::Output{
        "stderr", fmt::format("cudap: {} runs with no debugger. {}\n", label, error.what())});
    session_.releaseChild(id);
    return;
  }
  // For "launch", editors show Stop, and for "attach" only Disconnect.
  const dap::Json configuration = {
      {"type", "cudap"},
      {"request", client_.capabilities.childSessions ? "launch" : "attach"},
      {"name", label},
      {"parentSession", socket_->path()},
      {"processId", id}};
  if (client_.capabilities.childSessions) {
    offers_[client_.ask(dap::StartDebugging{configuration})] = {id, label};
    return;
  }
  // The category is the only one that every editor shows.
  client_.send(dap::Output{
      "stderr",
      fmt::format("cudap: {} waits for a debugger. Start this configuration: {}\n", label,
                  configuration.dump(-1, ' ', false, dap::Json::error_handler_t::replace))});
}

void ChildListener::onResponse(const dap::ClientResponse& outcome) {
  const auto offer = offers_.extract(outcome.requestSeq);
  if (!offer || outcome.success || !session_.releaseChild(offer.mapped().id)) return;
  client_.send(dap::Output{
      "stderr", fmt::format("cudap: The editor started no session for {}, so it runs with no "
                            "debugger. {}\n",
                            offer.mapped().label, outcome.message)});
}

Task<> ChildListener::acceptConnections() {
  for (;;) {
    std::shared_ptr<transport::Pipe> connection = co_await socket_->accept();
    if (!connection) co_return;
    tasks_.spawn(server_(std::move(connection)));
  }
}

Task<> ChildListener::shutDown() {
  if (socket_) socket_->close();
  return tasks_.join();
}

}  // namespace cudap::handlers
