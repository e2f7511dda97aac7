#pragma once

#include <string>
#include <vector>

#include "server/debugger/modules/editor_paths.hpp"

namespace cudap::debugger {

/// How the editor names source files. The session owns this, since the editor keeps these names
/// through a restart.
struct KnownSources {
  EditorPaths editorPaths;
  /// These paths came from the editor, and have yet to be added to `editorPaths`.
  std::vector<std::string> unresolvedPaths;
  /// The folders of those paths and all above them, each once. The project's root is among them.
  std::vector<std::string> folders;
  /// These are paths on the board. A `sourceReference` is the index plus 1.
  std::vector<std::string> references;
};

}  // namespace cudap::debugger
