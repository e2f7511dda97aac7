#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/config/launch.hpp"
#include "server/debugger/cuda/device_code.hpp"
#include "server/debugger/modules/board_files.hpp"
#include "server/debugger/modules/known_sources.hpp"
#include "server/debugger/modules/library_code.hpp"
#include "server/debugger/modules/local_files.hpp"
#include "server/debugger/modules/modules.hpp"

namespace cudap::debugger {

/// Finds the source files that the debug information names, on this machine or on the board.
///
/// A "built path" is a file's path in the debug information. Every wait for a file has a deadline,
/// and the functions that return no Task answer from the cache. So a hung mount cannot hold up a
/// stop.
class Sources {
 public:
  Sources(TaskGroup& tasks, const config::Launch& launch, TargetControl& targetControl,
          EventSink& sink, const Modules& modules, KnownSources& known)
      : tasks_(tasks),
        launch_(launch),
        sink_(sink),
        modules_(modules),
        local_(sink),
        board_(tasks, targetControl, sink),
        known_(known) {}

  /// Notes the time before the sources are synced.
  void beginLaunch() { launched_ = std::chrono::system_clock::now(); }
  Task<> onProgramLoaded();
  /// The user may have edited local files, so they are looked up again for each stop. For a short
  /// step, that is done while it runs.
  void onStep();
  void onStop();
  /// Takes a path that came from the editor, to name that file and its neighbours the same way.
  void noteEditorPath(const std::string& path);

  /// Looks for the files on this machine. It then asks the board, once, about those that are not
  /// here, and about those that the board may have compiled its own copy of.
  Task<> locate(std::vector<std::string> builtPaths);
  /// Does the first half of `locate`, which costs no round trip.
  Task<> locateOnHost(std::vector<std::string> builtPaths);
  /// Returns what `locate` has found, or an empty path if that is nothing. A file that nobody has
  /// looked for yet, as in a notification about a breakpoint, is presumed to be on this machine.
  [[nodiscard]] Source of(const std::string& builtPath) const;
  [[nodiscard]] bool isLibrary(const std::string& builtPath) const {
    return library_ && library_->has(builtPath);
  }
  /// Returns that line of a file on this machine, or else an empty string.
  Task<std::string> textOfLine(std::string builtPath, int line);

  /// Returns the first of the built paths that is this local file, whatever links lead to it.
  Task<std::optional<std::string>> findBuiltPath(std::string localPath,
                                                 std::vector<std::string> builtPaths);
  /// Returns the GPU's functions in a local file, or none if it cannot be read.
  Task<std::vector<LineRange>> deviceCodeOf(std::string localPath);

  /// Tells the user, once, if a local file was edited after the build of its code. `address` is in
  /// that code, if it is the host's.
  Task<> checkAge(Source source, std::optional<std::uint64_t> address);

  /// Fills in the path of a source that the editor names only by its reference. An editor may keep
  /// a reference from an earlier session, so a path that it gives counts first.
  [[nodiscard]] Source withPath(Source source) const {
    if (source.path.empty() && source.reference != 0) source.path = boardPathOf(source.reference);
    return source;
  }
  Task<std::string> read(int reference) { return board_.read(boardPathOf(reference)); }

 private:
  /// Expires what is known of local files, and looks up in the background those that were needed.
  void lookUpAgain();
  [[nodiscard]] std::string boardPathOf(int reference) const;
  [[nodiscard]] std::string localPathOf(const std::string& builtPath) const;
  /// Looks for the files whose built paths are relative, as `-fdebug-prefix-map` makes them, in the
  /// folders that may be the project's.
  Task<> findInProject(std::vector<std::string> builtPaths);
  [[nodiscard]] const LocalFiles::File* localFileOf(const std::string& builtPath) const;
  Task<> resolveEditorPaths();
  [[nodiscard]] bool boardMayHaveOwnCopy(const std::string& builtPath) const;
  /// Whether the editor should show the board's file, and not this machine's.
  Task<bool> prefersBoardCopy(FileStatus onBoard);
  /// Returns the time of the newest of the modules.
  Task<std::optional<FileTime>> buildTimeOf(std::vector<std::string> modules);

  TaskGroup& tasks_;
  const config::Launch& launch_;
  EventSink& sink_;
  const Modules& modules_;
  LocalFiles local_;
  BoardFiles board_;
  FileTime launched_;
  /// The time of each local module is kept, since the user may build it again while it runs.
  std::map<std::string, std::optional<FileTime>> buildTimes_;

  KnownSources& known_;
  /// Whether the board's copy is shown, for each built path that the board has answered about.
  std::map<std::string, bool> showsBoardCopy_;
  /// What `findInProject` has found. The path is empty if that is nothing.
  std::map<std::string, std::string> inProject_;
  /// This is made once the board has completed the `sourceMap`.
  std::optional<LibraryCode> library_;
  /// These local paths have been needed since `lookUpAgain`.
  std::set<std::string> recentPaths_;
  std::optional<Clock::time_point> steppedAt_;
  std::set<std::string> reportedAsEdited_;
};

}  // namespace cudap::debugger
