#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/elf/sections.hpp"
#include "server/support/path.hpp"

// Finds debug information that is kept apart from its program or library.
namespace cudap::elf {

inline constexpr const char* buildIdSection = ".note.gnu.build-id";
inline constexpr const char* debugLinkSection = ".gnu_debuglink";

/// Returns the paths that may have the debug information of the file at `path`, given the two
/// sections above.
template <Side side>
std::vector<std::string> debugFileCandidates(const Path<side>& path,
                                             const LoadedSections& sections);

struct DebugFiles {
  /// The local path of each file, by the path at which gdb finds it below a folder that is on its
  /// `debug-file-directory` and is also the `.debug` beside the program.
  std::map<std::string, std::string> files;
  /// A gdb on this machine needs these on its `debug-file-directory`.
  std::vector<std::string> folders;
};

/// Adds what belongs to that local file, which gdb will know by `name`: the file that its build id
/// or its debug link leads to, what dwz has moved out of that, and split DWARF. This reads the
/// disk, and adds nothing for a file that is not sound ELF.
void findDebugFiles(const std::string& path, const std::string& name, DebugFiles& found);

}  // namespace cudap::elf
