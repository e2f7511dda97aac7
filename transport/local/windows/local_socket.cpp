#include "transport/local/local_socket.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/windows/object_handle.hpp>
#include <fmt/core.h>

#include "server/support/error.hpp"
#include "transport/local/system/system.hpp"
#include "transport/local/windows/streams.hpp"

namespace cudap::transport {

/// Each client takes one instance of the pipe, so the next is made before that is handed out.
struct SocketListener::Acceptor {
  Acceptor(const Executor& executor, const std::string& name)
      : connected(executor, ::CreateEventW(nullptr, TRUE, FALSE, nullptr)) {
    listen(name, FILE_FLAG_FIRST_PIPE_INSTANCE);
  }

  void listen(const std::string& name, DWORD flags) {
    instance = createNamedPipe(name, PIPE_ACCESS_DUPLEX | flags);
    request = {};
    request.hEvent = connected.native_handle();
    ::ResetEvent(request.hEvent);
    isPending =
        ::ConnectNamedPipe(instance.get(), &request) == 0 && ::GetLastError() == ERROR_IO_PENDING;
    if (!isPending) ::SetEvent(request.hEvent);
  }

  boost::asio::windows::object_handle connected;
  Handle instance;
  OVERLAPPED request{};
  bool isPending = false;
};

SocketListener::SocketListener(const Executor& executor)
    : path_(newPipeName()), acceptor_(std::make_unique<Acceptor>(executor, path_)) {}

// A named pipe is in no folder.
SocketListener::SocketListener(const Executor& executor, std::string /*folder*/)
    : SocketListener(executor) {}

SocketListener::~SocketListener() { close(); }

Task<std::unique_ptr<Pipe>> SocketListener::accept() {
  namespace asio = boost::asio;
  if (!acceptor_->instance) co_return nullptr;
  // Asio cannot cancel the wait for an event by itself.
  asio::cancellation_state task = co_await asio::this_coro::cancellation_state;
  if (task.slot().is_connected())
    task.slot().assign([this](asio::cancellation_type /*type*/) { acceptor_->connected.cancel(); });
  boost::system::error_code error;
  co_await acceptor_->connected.async_wait(asio::redirect_error(asio::use_awaitable, error));
  if (task.slot().is_connected()) task.slot().clear();
  if (error || !acceptor_->instance) co_return nullptr;
  Handle client = std::move(acceptor_->instance);
  acceptor_->listen(path_, 0);
  co_return overlappedPipe(acceptor_->connected.get_executor(), std::move(client));
}

void SocketListener::close() {
  if (!acceptor_->instance) return;
  // Windows writes to the request until it has ended, which also wakes `accept`.
  if (DWORD count = 0; acceptor_->isPending) {
    ::CancelIoEx(acceptor_->instance.get(), &acceptor_->request);
    ::GetOverlappedResult(acceptor_->instance.get(), &acceptor_->request, &count, /*wait=*/TRUE);
  }
  acceptor_->instance.reset();
}

std::unique_ptr<Pipe> connectToSocket(const Executor& executor, const std::string& path) {
  const std::string name = nativeSpelling(genericSpelling(path));
  const auto open = [&] {
    // The server may learn who has connected, but not act as that account.
    return ownHandle(::CreateFileW(
        toWide(name).c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
        FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, nullptr));
  };
  // The SSH_AUTH_SOCK of Git Bash names a plain file, which must not be written to.
  constexpr std::string_view pipes = R"(\\.\pipe\)";
  const bool isPipe = isSameFileName(name.substr(0, pipes.size()), pipes);
  Handle pipe = isPipe ? open() : nullptr;
  // A server has one free instance at a time, and another client can take that first.
  for (int tries = 0; isPipe && !pipe && ::GetLastError() == ERROR_PIPE_BUSY && tries < 50;
       ++tries) {
    ::WaitNamedPipeW(toWide(name).c_str(), 100);
    pipe = open();
  }
  if (pipe) return overlappedPipe(executor, std::move(pipe));
  throw Error(Error::Kind::Board,
              fmt::format("No cudap waits at {}: {}.", path,
                          isPipe ? lastErrorText() : "it is not a named pipe"),
              "Start debugging from your editor, which runs this command by itself.");
}

std::string defaultAgentSocket() { return R"(\\.\pipe\openssh-ssh-agent)"; }

// Windows has no such limit. It sizes a socket's buffer to what the link can hold.
void limitUnsentBytes(int /*socket*/, int /*bytes*/) {}

}  // namespace cudap::transport
