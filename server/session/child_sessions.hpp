#pragma once

#include <memory>

#include "server/board/board.hpp"

namespace cudap::session {

/// What one run shares with the sessions of its children. Each of those ends before the run does.
class ChildSessions {
 public:
  /// This is one child's place among them. Destroying it lets the child go.
  class Claim {
   public:
    Claim(std::shared_ptr<ChildSessions> all, board::ChildProcess child);
    Claim(const Claim&) = delete;
    ~Claim();

    /// Returns the parent's configuration, turned into one that attaches to the child.
    [[nodiscard]] config::Launch launch() const;

   private:
    std::shared_ptr<ChildSessions> all_;
    board::ChildProcess child_;
  };

  /// The board must live until `end` has returned.
  explicit ChildSessions(board::Board& board) : board_(board) {}

  /// A child's session waits here, and then ends itself.
  Task<> awaitParentsEnd() {
    return changed_.until([this] { return ending_; });
  }
  /// Waits until every claim is gone.
  Task<> end();

 private:
  board::Board& board_;
  int claims_ = 0;
  bool ending_ = false;
  AsyncEvent changed_;
};

}  // namespace cudap::session
