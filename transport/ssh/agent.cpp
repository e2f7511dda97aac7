#include "transport/ssh/agent.hpp"

#include "server/support/async/timer.hpp"
#include "server/support/error.hpp"
#include "transport/local/local_socket.hpp"
#include "transport/ssh/wire.hpp"

namespace cudap::transport::ssh {
namespace {

// From the SSH agent protocol (OpenSSH's PROTOCOL.agent).
constexpr char requestIdentities = 11;
constexpr char identitiesAnswer = 12;
constexpr char signRequest = 13;
constexpr char signResponse = 14;
constexpr std::size_t maxReplySize = std::size_t{256} << 10;

std::string_view algorithmOf(std::string_view loginRequest) {
  WireReader reader(loginRequest);
  reader.string();  // session
  reader.bytes(1);  // message number
  reader.string();  // user
  reader.string();  // service
  reader.string();  // "publickey"
  reader.bytes(1);  // signed
  return reader.string();
}

std::size_t flagsFor(std::string_view algorithm) {
  if (algorithm.starts_with("rsa-sha2-256")) return 2;
  return algorithm.starts_with("rsa-sha2-512") ? 4 : 0;
}

}  // namespace

Agent::Agent(const Executor& executor, const std::string& socketPath) : executor_(executor) {
  if (socketPath.empty()) return;
  try {
    socket_ = connectToSocket(executor, socketPath);
  } catch (const std::runtime_error&) {
    // A stale SSH_AUTH_SOCK is common, and ssh passes over it too.
    socket_.reset();
  }
}

Task<std::vector<std::string>> Agent::publicKeys() {
  const std::string reply = co_await exchange(std::string(1, requestIdentities), identitiesAnswer);
  WireReader reader(reply);
  std::vector<std::string> keys;
  for (std::uint32_t count = reader.number(); count > 0 && !reader.rest().empty(); --count) {
    keys.emplace_back(reader.string());
    reader.string();  // comment
  }
  co_return keys;
}

Task<std::string> Agent::sign(std::string publicKey, std::string request) {
  const std::string_view algorithm = algorithmOf(request);
  const std::string message =
      signRequest + wireString(publicKey) + wireString(request) + wireNumber(flagsFor(algorithm));
  const std::string reply = co_await exchange(message, signResponse);
  WireReader signature(WireReader(reply).string());
  signature.string();  // libssh2 adds the algorithm's name itself.
  // A hardware key's signature is followed by flags and a counter, which libssh2 needs too.
  co_return algorithm.starts_with("sk-") ? signature.rest() : signature.string();
}

Task<std::string> Agent::exchange(std::string request, char wantedReply) {
  if (!socket_) co_return "";
  const Timer deadline(executor_, std::chrono::minutes(1), [this] { close(); });
  co_await socket_->write(wireString(request));
  std::string reply;
  while (reply.size() < 4 || reply.size() - 4 < WireReader(reply).number()) {
    const std::string chunk = co_await socket_->read();
    if (chunk.empty() || reply.size() > maxReplySize) co_return "";
    reply += chunk;
  }
  co_return reply[4] == wantedReply ? reply.substr(5) : "";
}

void Agent::close() {
  if (socket_) socket_->close();
}

}  // namespace cudap::transport::ssh
