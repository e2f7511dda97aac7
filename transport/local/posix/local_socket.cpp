#include "transport/local/local_socket.hpp"

#include <cstring>
#include <filesystem>

#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/support/error.hpp"

namespace cudap::transport {

namespace asio = boost::asio;
using Protocol = asio::local::stream_protocol;

struct SocketListener::Acceptor : Protocol::acceptor {
  using Protocol::acceptor::acceptor;
};

namespace {

Error noSocketFolder() {
  return {Error::Kind::Board,
          fmt::format("Cannot make a folder in /tmp: {}.", std::strerror(errno)),
          "Check that it is writable and not full."};
}

}  // namespace

SocketListener::SocketListener(const Executor& executor) {
  std::string folder = "/tmp/cudap-terminal-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) throw noSocketFolder();
  path_ = folder + "/socket";
  acceptor_ = std::make_unique<Acceptor>(executor, Protocol::endpoint(path()));
}

SocketListener::SocketListener(const Executor& executor, std::string folder)
    : path_(folder + "/socket") {
  if (::mkdir(folder.c_str(), 0700) != 0) throw noSocketFolder();
  acceptor_ = std::make_unique<Acceptor>(executor, Protocol::endpoint(path()));
}

SocketListener::~SocketListener() { close(); }

Task<std::unique_ptr<Pipe>> SocketListener::accept() {
  boost::system::error_code error;
  Protocol::socket socket(acceptor_->get_executor());
  co_await acceptor_->async_accept(socket, asio::redirect_error(asio::use_awaitable, error));
  if (error) co_return nullptr;
  co_return std::make_unique<Pipe>(acceptor_->get_executor(), socket.release());
}

void SocketListener::close() {
  if (!acceptor_->is_open()) return;
  acceptor_->close();
  std::error_code ignored;
  std::filesystem::remove_all(std::filesystem::path(path_).parent_path(), ignored);
}

std::unique_ptr<Pipe> connectToSocket(const Executor& executor, const std::string& path) {
  Protocol::socket socket(executor);
  boost::system::error_code error;
  socket.connect(Protocol::endpoint(path), error);
  if (!error) return std::make_unique<Pipe>(executor, socket.release());
  throw Error(Error::Kind::Board, fmt::format("No cudap waits at {}: {}.", path, error.message()),
              "Start debugging from your editor, which runs this command by itself.");
}

std::string defaultAgentSocket() { return ""; }

void limitUnsentBytes(int socket, int bytes) {
  ::setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

}  // namespace cudap::transport
