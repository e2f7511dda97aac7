#include "server/handlers/children/parent_relay.hpp"

#include <limits>

#include "dap/framing.hpp"
#include "server/support/error.hpp"
#include "transport/local/local_socket.hpp"

namespace cudap::handlers {

Task<bool> ParentRelay::take(const dap::Incoming& message, const std::string& body) {
  if (!message.request || !message.problem.empty()) co_return false;
  const std::string& command = message.request->command;
  if (command == "initialize" && !hadLaunch_) initialize_ = dap::frame(body);
  std::string bytes;
  if ((command == "launch" || command == "attach") && !std::exchange(hadLaunch_, true) &&
      connect(message))
    bytes = initialize_;
  const std::shared_ptr<transport::Pipe> parent = parent_;
  if (!parent) co_return false;
  unanswered_.emplace(message.request->seq, command);
  bytes += dap::frame(body);
  co_await parent->write(std::move(bytes));
  co_return true;
}

bool ParentRelay::connect(const dap::Incoming& message) {
  const auto path = message.arguments.find("parentSession");
  if (path == message.arguments.end() || !path->is_string()) return false;
  try {
    parent_ = transport::connectToSocket(tasks_.executor(), path->get<std::string>());
  } catch (const std::exception&) {
    return false;  // The handler of the request says why.
  }
  tasks_.spawn(receive(parent_));
  return true;
}

Task<> ParentRelay::receive(std::shared_ptr<transport::Pipe> parent) {
  // A response, such as a large read of memory, may be longer than any request.
  dap::Framer framer(std::numeric_limits<int>::max());
  for (;;) {
    const std::string chunk = co_await parent->read();
    if (chunk.empty()) break;
    framer.feed(chunk);
    while (const std::optional<std::string> body = framer.next())
      onMessage(dap::Json::parse(*body));
    co_await client_.ready();
  }
  const bool wasClosed = std::exchange(parent_, nullptr) == nullptr;
  for (const auto& [seq, command] : std::exchange(unanswered_, {})) {
    if (command == "disconnect") {
      client_.respond({seq, command}, nullptr);
      hooks_.onDisconnected();
    } else {
      client_.refuse({seq, command}, {static_cast<int>(Error::Kind::Cancelled), "cancelled",
                                      "The parent's session has ended."});
    }
  }
  if (!wasClosed) hooks_.onParentLost();
}

void ParentRelay::onMessage(dap::Json message) {
  if (message.value("event", "") == "terminated") hooks_.onTerminated();
  if (message["type"] != "response") return client_.passOn(std::move(message));
  // The editor has had its response to `initialize`.
  const auto request = unanswered_.find(message["request_seq"].get<std::int64_t>());
  if (request == unanswered_.end() || message["command"] != request->second) return;
  const bool disconnects = unanswered_.extract(request).mapped() == "disconnect";
  client_.passOn(std::move(message));
  if (disconnects) hooks_.onDisconnected();
}

void ParentRelay::close() {
  if (parent_) std::exchange(parent_, nullptr)->close();
}

}  // namespace cudap::handlers
