#pragma once

#include <memory>

#include "transport/event_loop.hpp"
#include "transport/prompter.hpp"

namespace cudap::tools {

/// Asks on the terminal that cudap was started from.
class TerminalPrompter final : public transport::Prompter {
 public:
  explicit TerminalPrompter(const transport::EventLoop& loop) : loop_(loop) {}

  /// False if there is no terminal, or SSH_ASKPASS is to be asked in its place.
  [[nodiscard]] bool usable() const;
  Task<std::optional<std::string>> ask(transport::Question question) override;
  /// Declines the open question and all later ones.
  void close();

 private:
  const transport::EventLoop& loop_;
  /// Only while a question is open, since it makes the terminal non-blocking for all.
  std::unique_ptr<transport::Pipe> terminal_;
  bool closed_ = false;
};

}  // namespace cudap::tools
