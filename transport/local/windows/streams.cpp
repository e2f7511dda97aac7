#include "transport/local/windows/streams.hpp"

#include <array>

#include <boost/algorithm/string/replace.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/windows/stream_handle.hpp>
#include <boost/asio/write.hpp>
#include <fmt/core.h>
#include <io.h>

#include "server/support/async/async_event.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/async/when_all.hpp"
#include "server/support/error.hpp"
#include "transport/crypto.hpp"

namespace cudap::transport {
namespace {

namespace asio = boost::asio;

constexpr DWORD pipeBufferSize = 64 << 10;

class OverlappedStream final : public Pipe::Stream {
 public:
  OverlappedStream(const Executor& executor, Handle handle) : handle_(executor, handle.release()) {}

  Task<std::string> read() override {
    const asio::cancellation_state task = co_await asio::this_coro::cancellation_state;
    boost::system::error_code error;
    std::size_t size = 0;
    // A write of no bytes at the other end is not the end of a pipe.
    while (size == 0 && !error) {
      size = co_await handle_.async_read_some(asio::buffer(buffer_),
                                              asio::redirect_error(asio::use_awaitable, error));
    }
    if (task.cancelled() != asio::cancellation_type::none) throw Error::cancelled();
    co_return std::string(buffer_.data(), size);
  }

  Task<bool> write(std::string bytes) override {
    const asio::cancellation_state task = co_await asio::this_coro::cancellation_state;
    boost::system::error_code error;
    co_await asio::async_write(handle_, asio::buffer(bytes),
                               asio::redirect_error(asio::use_awaitable, error));
    if (task.cancelled() != asio::cancellation_type::none) throw Error::cancelled();
    co_return !error;
  }

  void close() override {
    boost::system::error_code ignored;
    handle_.close(ignored);
  }

 private:
  asio::windows::stream_handle handle_;
  std::array<char, pipeBufferSize> buffer_{};
};

/// Each read and write runs on a thread, which shares the handle since it may be abandoned.
class BlockingStream final : public Pipe::Stream {
 public:
  BlockingStream(Handle input, Handle output)
      : input_(std::move(input)), output_(std::move(output)) {}

  Task<std::string> read() override {
    std::string bytes;
    if (closed_) co_return bytes;
    const std::function<std::string()> call = [in = input_] { return readBlocking(in.get()); };
    co_await whenAny(assignTo(bytes, runBlocking(call)),
                     closing_.until([this] { return closed_; }));
    co_return bytes;
  }

  Task<bool> write(std::string bytes) override {
    bool taken = false;
    if (closed_) co_return taken;
    std::function<bool()> call = [out = output_, bytes = std::move(bytes)] {
      return writeBlocking(out.get(), bytes);
    };
    co_await whenAny(assignTo(taken, runBlocking(std::move(call))),
                     closing_.until([this] { return closed_; }));
    co_return taken;
  }

  void close() override {
    if (std::exchange(closed_, true)) return;
    // A read that is left waiting would take the next line that the user types.
    if (input_.use_count() > 1) ::CancelIoEx(input_.get(), nullptr);
    closing_.notify();
  }

 private:
  std::shared_ptr<void> input_;
  std::shared_ptr<void> output_;
  bool closed_ = false;
  AsyncEvent closing_;
};

Handle duplicateOf(int descriptor) {
  HANDLE copy = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), reinterpret_cast<HANDLE>(::_get_osfhandle(descriptor)),
                    ::GetCurrentProcess(), &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

std::string readFromConsole(HANDLE console, DWORD mode) {
  std::wstring keys;
  // A character outside the first plane can come in two reads.
  while (keys.empty() || IS_HIGH_SURROGATE(keys.back())) {
    std::array<wchar_t, 4096> buffer{};
    DWORD count = 0;
    if (::ReadConsoleW(console, buffer.data(), buffer.size(), &count, nullptr) == 0 || count == 0)
      return "";
    keys.append(buffer.data(), count);
  }
  if ((mode & ENABLE_LINE_INPUT) == 0) return fromWide(keys);
  // Ctrl+Z at the start of a line is the end of input.
  return keys.front() == L'\x1a' ? "" : boost::replace_all_copy(fromWide(keys), "\r\n", "\n");
}

}  // namespace

Pipe::Pipe(const Executor& /*executor*/, int descriptor)
    : stream_(std::make_unique<BlockingStream>(duplicateOf(descriptor), duplicateOf(descriptor))) {
  ::_close(descriptor);
}

Pipe::Pipe(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

Pipe::~Pipe() { close(); }

Task<std::string> Pipe::read() { return stream_->read(); }

Task<bool> Pipe::write(std::string bytes) { return stream_->write(std::move(bytes)); }

void Pipe::close() { stream_->close(); }

std::unique_ptr<Pipe> overlappedPipe(const Executor& executor, Handle handle) {
  return std::make_unique<Pipe>(std::make_unique<OverlappedStream>(executor, std::move(handle)));
}

std::unique_ptr<Pipe> blockingPipe(Handle input, Handle output) {
  return std::make_unique<Pipe>(
      std::make_unique<BlockingStream>(std::move(input), std::move(output)));
}

std::string readBlocking(HANDLE handle) {
  if (DWORD mode = 0; ::GetConsoleMode(handle, &mode) != 0) return readFromConsole(handle, mode);
  std::string bytes(pipeBufferSize, '\0');
  DWORD count = 0;
  // If a pipe is still open, no bytes only mean that the other end has written none.
  while (::ReadFile(handle, bytes.data(), pipeBufferSize, &count, nullptr) != 0 && count == 0 &&
         ::PeekNamedPipe(handle, nullptr, 0, nullptr, nullptr, nullptr) != 0) {
  }
  bytes.resize(count);
  return bytes;
}

bool writeBlocking(HANDLE handle, std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), pipeBufferSize));
    if (::WriteFile(handle, bytes.data(), size, &count, nullptr) == 0) return false;
  }
  return true;
}

std::string newPipeName() { return R"(\\.\pipe\cudap-)" + toHex(randomBytes(16)); }

Handle createNamedPipe(const std::string& name, DWORD openMode) {
  Handle pipe = ownHandle(::CreateNamedPipeW(toWide(name).c_str(), openMode | FILE_FLAG_OVERLAPPED,
                                             PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS,
                                             PIPE_UNLIMITED_INSTANCES, pipeBufferSize,
                                             pipeBufferSize, 0, ownerOnlyAttributes()));
  if (pipe) return pipe;
  throw Error(Error::Kind::Board, fmt::format("Cannot make a pipe: {}.", lastErrorText()),
              "Close some programs.");
}

}  // namespace cudap::transport
