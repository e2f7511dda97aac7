#include "transport/ssh/connection.hpp"

#include <array>
#include <optional>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <fmt/core.h>
#include <libssh2.h>

#include "server/support/async/timer.hpp"
#include "transport/local/local_socket.hpp"

namespace cudap::transport::ssh {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t bufferSize = std::size_t{64} << 10;
constexpr std::chrono::seconds keepAliveAfter{3};

Error unreachable(const Settings& settings, const std::string& why) {
  if (settings.isJumpHost) {
    return Error(Error::Kind::Board,
                 fmt::format("Cannot reach the jump host at {}: {}.", settings.address(), why),
                 fmt::format("Check ProxyJump in the SSH configuration; `{}` must work.",
                             settings.sshCommand));
  }
  return Error(Error::Kind::Board,
               fmt::format("Cannot reach the board at {}: {}.", settings.address(), why),
               fmt::format("Check that it is on, on this network and running sshd, and that "
                           "\"board\" is right; `{}` must work.",
                           settings.sshCommand));
}

}  // namespace

struct Connection::Socket {
  explicit Socket(const Executor& executor) : resolver(executor), stream(executor) {}
  tcp::resolver resolver;
  tcp::socket stream;
  std::array<char, bufferSize> buffer{};
};

Connection::Connection(const Executor& executor)
    : executor_(executor),
      socket_(std::make_unique<Socket>(executor)),
      session_(libssh2_session_init_ex(nullptr, nullptr, nullptr, this)) {
  if (session_ == nullptr) throw std::bad_alloc();
  const auto send = [](libssh2_socket_t, const void* data, std::size_t size, int,
                       void** abstract) -> ssize_t {
    auto& self = *static_cast<Connection*>(*abstract);
    if (self.ended_) return -EPIPE;
    self.outbound_.append(static_cast<const char*>(data), size);
    self.queued_.notify();
    return static_cast<ssize_t>(size);
  };
  const auto recv = [](libssh2_socket_t, void* data, std::size_t size, int,
                       void** abstract) -> ssize_t {
    auto& self = *static_cast<Connection*>(*abstract);
    if (self.ended_) return -ECONNRESET;
    const std::size_t taken =
        self.inbound_.copy(static_cast<char*>(data), size, self.inboundTaken_);
    if (taken == 0) return -EAGAIN;
    self.inboundTaken_ += taken;
    // A call for one channel takes in the packets of all, so the others must look again.
    self.wake();
    return static_cast<ssize_t>(taken);
  };
  libssh2_session_callback_set(session_, LIBSSH2_CALLBACK_SEND, reinterpret_cast<void*>(+send));
  libssh2_session_callback_set(session_, LIBSSH2_CALLBACK_RECV, reinterpret_cast<void*>(+recv));
  libssh2_session_set_blocking(session_, 0);
}

Connection::~Connection() {
  close();
  libssh2_session_free(session_);
}

Task<> Connection::connect(Settings settings) {
  address_ = settings.address();
  const Timer deadline(executor_, settings.connectTimeout, [&] {
    fail(unreachable(settings, fmt::format("no answer in {} s", settings.connectTimeout.count())));
  });

  // A name lookup cannot be interrupted, so it is abandoned if the connection ends first.
  struct Lookup {
    std::optional<error_code> error;
    tcp::resolver::results_type endpoints;
  };
  const auto lookup = std::make_shared<Lookup>();
  socket_->resolver.async_resolve(
      settings.host, settings.port,
      [lookup, self = shared_from_this()](error_code error, tcp::resolver::results_type found) {
        *lookup = {error, std::move(found)};
        self->wake();
      });
  co_await drive([&] { return lookup->error ? 0 : LIBSSH2_ERROR_EAGAIN; });

  error_code error = *lookup->error;
  if (!error) {
    co_await asio::async_connect(socket_->stream, lookup->endpoints,
                                 asio::redirect_error(asio::use_awaitable, error));
  }
  if (ended_) std::rethrow_exception(ended_);
  if (error) throw unreachable(settings, error.message());

  socket_->stream.set_option(tcp::no_delay(true), error);
  // This keeps the kernel from queueing megabytes of an upload ahead of a pause.
  limitUnsentBytes(descriptor(), 2 * bufferSize);
  spawn(executor_, receive(shared_from_this()));
  spawn(executor_, transmit(shared_from_this()));
}

void Connection::connectThrough(std::shared_ptr<Process> tunnel, const Settings& settings) {
  if (ended_) {
    tunnel->close();
    std::rethrow_exception(ended_);
  }
  address_ = settings.address();
  tunnel_ = std::move(tunnel);
  socket_->stream.open(tcp::v4());  // libssh2 wants a descriptor, though it moves no bytes on it.
  spawn(executor_, receive(shared_from_this()));
  spawn(executor_, transmit(shared_from_this()));
}

Task<long> Connection::drive(std::function<long()> call) {
  for (;;) {
    if (ended_) std::rethrow_exception(ended_);
    const long result = call();
    if (result != LIBSSH2_ERROR_EAGAIN) co_return result;
    co_await activity_.wait();
  }
}

Task<std::string> Connection::readBytes() {
  if (tunnel_) co_return co_await tunnel_->read();
  error_code error;
  const std::size_t size = co_await socket_->stream.async_read_some(
      asio::buffer(socket_->buffer), asio::redirect_error(asio::use_awaitable, error));
  if (error && error != asio::error::eof) throw Error(Error::Kind::Board, error.message());
  co_return std::string(socket_->buffer.data(), size);
}

Task<> Connection::writeBytes(std::string bytes) {
  if (tunnel_) {
    co_await tunnel_->write(std::move(bytes));
    co_return;
  }
  error_code error;
  co_await asio::async_write(socket_->stream, asio::buffer(bytes),
                             asio::redirect_error(asio::use_awaitable, error));
  if (error) throw Error(Error::Kind::Board, error.message());
}

Task<> Connection::receive(std::shared_ptr<Connection> /*self*/) {
  std::string why = "the board closed it";
  try {
    for (;;) {
      const std::string bytes = co_await readBytes();
      if (bytes.empty()) break;
      inbound_.erase(0, std::exchange(inboundTaken_, 0));
      inbound_ += bytes;
      lastReceived_ = Clock::now();
      if (!firstReceived_) firstReceived_ = lastReceived_;
      wake();
    }
  } catch (const Error& error) {
    why = error.what();
  }
  wake();
  // The last bytes may hold the reason, so the coroutines that were woken read them first.
  co_await yield();
  fail(lost(why));
}

Task<> Connection::transmit(std::shared_ptr<Connection> /*self*/) {
  try {
    while (!ended_) {
      co_await queued_.until([this] { return !outbound_.empty() || ended_; });
      const bool wasCongested = congested();
      std::string bytes = std::exchange(outbound_, {});
      if (wasCongested) wake();
      co_await writeBytes(std::move(bytes));
    }
  } catch (const Error& error) {
    fail(lost(error.what()));
  }
}

void Connection::keepAlive() {
  libssh2_keepalive_config(session_, /*want_reply=*/1, keepAliveAfter.count());
  spawn(executor_, monitorSilence(shared_from_this()));
}

ScopeExit Connection::allowSilence() {
  ++silenceAllowances_;
  return ScopeExit([self = shared_from_this()] {
    --self->silenceAllowances_;
    self->ending_.notify();
  });
}

Task<> Connection::monitorSilence(std::shared_ptr<Connection> /*self*/) {
  // Ticks are counted, not the clock, so that a cudap that was suspended does not blame the board.
  constexpr std::chrono::seconds tick{1};
  std::chrono::seconds silence{0};
  while (silence < silenceLimit) {
    co_await ending_.until([this] { return ended_ || silenceAllowances_ == 0; });
    const Clock::time_point receivedBefore = lastReceived_;
    const bool over = co_await ending_.until([this] { return ended_ != nullptr; }, tick);
    if (over) co_return;
    silence = lastReceived_ == receivedBefore ? silence + tick : std::chrono::seconds(0);
    // Keep-alives are sent only during silence, because libssh2 keeps every reply in memory.
    int secondsToNext = 0;
    if (silence >= keepAliveAfter) libssh2_keepalive_send(session_, &secondsToNext);
  }
  fail(lost(fmt::format("the board has not answered for {} s", silenceLimit.count())));
}

Error Connection::lost(const std::string& why) const {
  // A tunnel's error is already in whole sentences.
  if (tunnel_ && (why.ends_with('.') || why.find("ProxyCommand") != std::string::npos))
    return Error(Error::Kind::Board, fmt::format("The way to {} was lost: {}", address_, why));
  return Error(Error::Kind::Board, fmt::format("The connection to {} was lost: {}.", address_, why),
               "Check the board's power and network, then start again.");
}

void Connection::close() { end(std::make_exception_ptr(Error::cancelled())); }

void Connection::fail(const Error& error) { end(std::make_exception_ptr(error)); }

void Connection::end(std::exception_ptr reason) {
  if (ended_) return;
  ended_ = std::move(reason);
  error_code ignored;
  socket_->stream.close(ignored);
  if (tunnel_) tunnel_->close();
  for (AsyncEvent* signal : {&activity_, &queued_, &ending_}) signal->notify();
}

bool Connection::congested() const { return outbound_.size() >= bufferSize; }

int Connection::descriptor() const { return static_cast<int>(socket_->stream.native_handle()); }

std::string Connection::lastError() const {
  char* message = nullptr;
  libssh2_session_last_error(session_, &message, nullptr, 0);
  return message;
}

bool supportsModernRsa() { return libssh2_version(0x010b00) != nullptr; }

std::string oldLibraryAdvice() {
  return fmt::format(
      "This cudap uses libssh2 {}, which cannot use RSA keys with a current sshd. Use an Ed25519 "
      "key (`ssh-keygen -t ed25519`), or build cudap with libssh2 1.11 or later, as `./dev build` "
      "does when micromamba is on PATH.",
      libssh2_version(0));
}

}  // namespace cudap::transport::ssh
