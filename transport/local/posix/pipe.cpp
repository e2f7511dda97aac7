#include "transport/pipe.hpp"

#include <array>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

#include "server/support/error.hpp"

namespace cudap::transport {

namespace asio = boost::asio;

struct Pipe::Stream {
  Stream(const Executor& executor, int number) : descriptor(executor, number) {}
  asio::posix::stream_descriptor descriptor;
  std::array<char, std::size_t{64} << 10> buffer{};
};

Pipe::Pipe(const Executor& executor, int descriptor)
    : stream_(std::make_unique<Stream>(executor, descriptor)) {}

Pipe::Pipe(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

Pipe::~Pipe() { close(); }

Task<std::string> Pipe::read() {
  const asio::cancellation_state task = co_await asio::this_coro::cancellation_state;
  // A terminal reports its end as EIO, so any error counts as the end.
  boost::system::error_code error;
  const std::size_t size = co_await stream_->descriptor.async_read_some(
      asio::buffer(stream_->buffer), asio::redirect_error(asio::use_awaitable, error));
  if (task.cancelled() != asio::cancellation_type::none) throw Error::cancelled();
  co_return std::string(stream_->buffer.data(), size);
}

Task<bool> Pipe::write(std::string bytes) {
  const asio::cancellation_state task = co_await asio::this_coro::cancellation_state;
  boost::system::error_code error;
  co_await asio::async_write(stream_->descriptor, asio::buffer(bytes),
                             asio::redirect_error(asio::use_awaitable, error));
  if (task.cancelled() != asio::cancellation_type::none) throw Error::cancelled();
  co_return !error;
}

void Pipe::close() {
  // Standard input and output may be shared with a shell, which expects them to block.
  boost::system::error_code ignored;
  stream_->descriptor.native_non_blocking(false, ignored);
  stream_->descriptor.close(ignored);
}

}  // namespace cudap::transport
