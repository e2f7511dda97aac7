#pragma once

#include <memory>

#include "server/board/board.hpp"

namespace cudap::session {

/// What one run shares with the sessions of its children. Each of those ends before the run does.
class ChildSessions {
 public:
  /// The board must live until `end` has returned.
  explicit ChildSessions(board::Board& board) : board_(board) {}

  /// A child's session waits here, and then ends itself.
  Task<> awaitParentsEnd() {
    return changed_.until([this] { return ending_; });
  }
  /// Waits until every claim is gone.
  Task<> end();

 private:
  friend class ChildClaim;

  board::Board& board_;
  int claims_ = 0;
  bool ending_ = false;
  AsyncEvent changed_;
};

/// One child's place among those sessions. Destroying it lets the child go.
class ChildClaim {
 public:
  ChildClaim(std::shared_ptr<ChildSessions> all, board::ChildProcess child);
  ChildClaim(const ChildClaim&) = delete;
  ~ChildClaim();

  /// Returns the parent's configuration, turned into one that attaches to the child.
  [[nodiscard]] config::Launch launch() const;

 private:
  std::shared_ptr<ChildSessions> all_;
  board::ChildProcess child_;
};

}  // namespace cudap::session
