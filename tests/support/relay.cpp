#include "support/relay.hpp"

#include <array>
#include <stdexcept>

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

namespace cudap::test {
namespace {

sockaddr_in loopback(int port) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<std::uint16_t>(port));
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

int newSocket() {
  const int socket = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return socket;
}

int listenOn(int socket) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(socket, generic, size) != 0 || ::listen(socket, 1) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  ::getsockname(socket, generic, &size);
  return ntohs(address.sin_port);
}

/// False at the end.
bool pass(int from, int to, std::atomic<bool>& frozen, std::atomic<long>& count, long limit) {
  if (frozen) return true;
  std::array<char, 16384> buffer{};
  const ssize_t size = ::read(from, buffer.data(), buffer.size());
  if (size <= 0 || ::send(to, buffer.data(), static_cast<std::size_t>(size), MSG_NOSIGNAL) != size)
    return false;
  count += size;
  if (limit >= 0 && count >= limit) frozen = true;
  return true;
}

}  // namespace

int freePort() {
  const int socket = newSocket();
  const int port = listenOn(socket);
  ::close(socket);
  return port;
}

Relay::Relay(int targetPort)
    : listener_(newSocket()),
      port_(listenOn(listener_)),
      thread_([this, targetPort] { forward(targetPort); }) {}

Relay::~Relay() {
  cut = true;
  thread_.join();
  ::close(listener_);
}

void Relay::forward(int targetPort) {
  constexpr int tick = 10;
  for (pollfd incoming{listener_, POLLIN, 0}; ::poll(&incoming, 1, tick) != 1;) {
    if (cut) return;
  }
  const int client = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  const int board = newSocket();
  const sockaddr_in target = loopback(targetPort);
  bool open = ::connect(board, reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0;

  while (open && !cut) {
    std::array<pollfd, 2> sides = {pollfd{frozenToBoard ? -1 : client, POLLIN, 0},
                                   pollfd{frozenFromBoard ? -1 : board, POLLIN, 0}};
    ::poll(sides.data(), sides.size(), tick);
    if (sides[0].revents != 0) open = pass(client, board, frozenToBoard, bytesToBoard, freezeAfter);
    if (open && sides[1].revents != 0)
      open = pass(board, client, frozenFromBoard, bytesFromBoard, freezeAfterReceiving);
  }
  ::close(client);
  ::close(board);
}

}  // namespace cudap::test
