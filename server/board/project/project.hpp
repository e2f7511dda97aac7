#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "server/board/deploy/sync.hpp"
#include "server/board/process/host_side.hpp"
#include "server/board/script.hpp"
#include "server/config/launch.hpp"
#include "server/support/build_message.hpp"

namespace cudap::board {

/// Carries out `build`, `deploy` and `setup` before a launch.
class Project {
 public:
  struct Hooks {
    std::function<void(const std::string&)> notice;
    std::function<void(const std::string&, std::optional<int> percent)> progress;
    std::function<void(const BuildMessage&)> buildOutput;
    /// This waits until the notices so far have been sent. It may be null.
    std::function<Task<>()> flushNotices;
  };

  /// The project adds to the `env` and `sourceMap` of `launch`. `files` is the session on the
  /// board. `containerHostFacts` is what `enterContainer` found.
  Project(config::Launch& launch, HostSide& host, transport::Machine& board, FileSession& files,
          ScriptValues containerHostFacts, Hooks hooks);

  [[nodiscard]] static bool hasWork(const config::Launch& launch);
  /// Returns the value for `FileSession::Options::launchKind`.
  [[nodiscard]] static std::string launchKind(const config::Launch& launch);
  Task<> prepare();

 private:
  /// Whether the folder would be copied onto itself, which can happen with no board.
  [[nodiscard]] Task<bool> isInPlace(const HostPath& local, const BoardPath& boardRoot) const;
  Task<SyncResult> copy(const FileTree& tree, std::string what);
  Task<> deploy(const FileTree& tree, std::string what);
  Task<config::Environment> setUp();
  /// Returns shell text that sets CUDAP_SM, if the build uses that and the GPU is known.
  Task<std::string> exportOfSm();
  Task<> buildOnBoard(bool everything);
  /// `exports` is shell text that sets its environment.
  Task<> build(transport::Machine& machine, std::string folder, std::string exports);

  config::Launch& launch_;
  HostSide& host_;
  transport::Machine& board_;
  FileSession& files_;
  ScriptValues containerHostFacts_;
  Hooks hooks_;
  std::string folder_;
  std::vector<std::string> libraryFolders_;
};

}  // namespace cudap::board
