#include "server/board/process/terminal.hpp"

#include "server/support/text.hpp"

namespace cudap::board {

void Terminal::open(AgentClient& agent, bool interactive) {
  stream_ = agent.open(agent::Service::Terminal, agent::Fields(interactive ? 1 : 0, "interactive"));
  relay_.start(tasks_, stream_, std::bind_front(&Terminal::passOn, this));
}

Task<> Terminal::type(std::string bytes) {
  const ScopeExit turn = co_await typing_.lock();
  co_await stream_->write(std::move(bytes));
}

Task<std::string> Terminal::lastOutput(std::function<bool(std::string_view)> isEnough) {
  const std::function<bool()> ready = [&] { return !stream_ || isEnough(last_); };
  co_await grown_.until(ready, std::chrono::seconds(1));
  co_return last_;
}

Task<> Terminal::passOn(std::string chunk) {
  std::string text = std::exchange(unfinished_, {}) + chunk;
  const std::size_t whole = chunk.empty() ? text.size() : wholeCharactersIn(text);
  unfinished_ = text.substr(whole);
  text.resize(whole);
  // This holds a sanitizer's summary and all that follows it.
  constexpr std::size_t keptSize = 16 << 10;
  last_ += text;
  if (last_.size() > 2 * keptSize) last_.erase(0, last_.size() - keptSize);
  grown_.notify();
  if (whole > 0) co_await sink_(std::move(text));
}

}  // namespace cudap::board
