#pragma once

#include <set>
#include <string>
#include <vector>

#include "server/config/launch.hpp"
#include "server/debugger/model.hpp"

namespace cudap::debugger {

/// Where the files that the debug information names can be read: here, on the board, or nowhere.
class Sources {
 public:
  Sources(const config::Launch& launch, Supervisor& supervisor)
      : launch_(launch), supervisor_(supervisor) {}

  /// Asks the board, once, about those that are not here.
  Task<> locate(std::vector<std::string> builtPaths);
  /// As far as `locate` has found out.
  [[nodiscard]] Source of(const std::string& builtPath) const;

  /// The path on the board.
  [[nodiscard]] std::string pathOf(int reference) const;
  Task<std::string> read(int reference) { return supervisor_.readFromBoard(pathOf(reference)); }

  /// The editor's references outlive a restart.
  void succeed(const Sources& earlier) { onBoard_ = earlier.onBoard_; }

 private:
  [[nodiscard]] bool isHere(const std::string& builtPath) const;

  const config::Launch& launch_;
  Supervisor& supervisor_;
  /// A reference is the index plus 1.
  std::vector<std::string> onBoard_;
  std::set<std::string> asked_;
};

}  // namespace cudap::debugger
