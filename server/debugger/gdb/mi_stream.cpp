#include "server/debugger/gdb/mi_stream.hpp"

#include <fmt/core.h>

#include "mi/parser.hpp"
#include "server/debugger/gdb/client.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// Takes the records that come between two clients.
class NullListener final : public mi::Multiplexer::Listener {
  bool intercept(const mi::Record& /*record*/) override { return false; }
  void onText(const mi::Record& /*record*/, bool /*solicited*/) override {}
  void onAsyncRecord(const mi::Record& /*record*/) override {}
};

std::string unexpectedExitMessage(const std::string& stderrTail) {
  std::string_view words = trimmed(stderrTail);
  if (words.ends_with('.')) words.remove_suffix(1);
  return fmt::format(
      "The debugger ended unexpectedly{}{}. Check that it starts by itself and that the board is "
      "not out of memory; \"logFile\" records what led to this.",
      words.empty() ? "" : ": ", words);
}

}  // namespace

MiStream::MiStream(TaskGroup& tasks, Log& log, std::shared_ptr<transport::Process> process)
    : tasks_(tasks),
      log_(log),
      process_(std::move(process)),
      multiplexer_(std::make_unique<mi::Multiplexer>()) {
  tasks_.spawn(read());
}

MiStream::~MiStream() = default;

void MiStream::setClient(GdbClient* client) {
  client_ = client;
  if (client_ != nullptr && endCause_) client_->hooks_.onLost(*endCause_);
}

void MiStream::flush() {
  if (multiplexer_->hasOutput() && !std::exchange(writing_, true)) tasks_.spawn(write());
}

Task<> MiStream::write() {
  try {
    while (multiplexer_->hasOutput()) {
      std::string batch = multiplexer_->takeOutput();
      log_.write("mi>", batch);
      co_await process_->write(std::move(batch));
    }
    writing_ = false;
  } catch (const Error&) {
    co_return;  // `read` meets the same error and reports it.
  }
}

Task<> MiStream::read() {
  try {
    mi::Parser parser;
    NullListener nobody;
    for (;;) {
      const std::string chunk = co_await process_->read();
      if (chunk.empty()) break;
      ++chunksRead_;
      if (log_.enabled()) logWholeLines(chunk);
      for (mi::Record& record : parser.feed(chunk)) {
        mi::Multiplexer::Listener* listener = client_;
        multiplexer_->receive(std::move(record), listener != nullptr ? *listener : nobody);
      }
      if (client_ == nullptr || !std::exchange(client_->hadUnsolicitedText_, false)) continue;
      co_await client_->hooks_.drainOutput();
    }
    endCause_ = unexpectedExitMessage(multiplexer_->stderrTail());
  } catch (const Error& error) {
    endCause_ = error.what();
  }
  if (client_ != nullptr) client_->hooks_.onLost(*endCause_);
}

/// Whole lines make the log searchable. A line that never ends is cut, so that it cannot fill the
/// memory.
void MiStream::logWholeLines(const std::string& chunk) {
  unlogged_ += chunk;
  std::size_t whole = contains(chunk, "\n") ? unlogged_.rfind('\n') + 1 : 0;
  if (unlogged_.size() - whole > (1U << 20U)) whole = unlogged_.size();
  log_.write("mi<", std::string_view(unlogged_).substr(0, whole));
  unlogged_.erase(0, whole);
}

}  // namespace cudap::debugger
