#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "mi/results.hpp"
#include "server/debugger/modules/library_code.hpp"
#include "server/elf/call_graph.hpp"
#include "server/elf/line_table.hpp"

namespace cudap::debugger {

/// The ways from a line into the user's code that lead through a library's.
struct WaysIn {
  /// The user's code begins at these addresses.
  std::set<std::uint64_t> entries;
  /// These library functions call through a pointer, whose targets are too many to be among the
  /// entries. Each is given by the address of its first line, and by that of its end.
  std::map<std::uint64_t, std::uint64_t> indirectCallers;
  /// The line itself calls or inlines functions from these library files.
  std::set<std::string> libraryFiles;
};

/// Knows where a library's code can call the user's, within one program or shared library. So a
/// step can pass through the library at full speed, with a few breakpoints. This class does no I/O,
/// and its addresses are those in the file.
class CodeIndex {
 public:
  /// Throws elf::MalformedFile.
  CodeIndex(const elf::Headers& headers, elf::LoadedSections sections, const LibraryCode& library);

  /// Takes the innermost frames of a thread. `hasOtherModules` says that some of the user's code is
  /// in another file.
  [[nodiscard]] WaysIn waysFrom(const std::vector<mi::Frame>& frames, bool hasOtherModules) const;

 private:
  using Rows = std::span<const elf::LineTable::Row>;
  struct Search {
    WaysIn ways;
    std::vector<const elf::Function*> pending;
    /// Whether code is reached that may call any function whose address it has been given.
    bool reachesCallbacks = false;
  };

  [[nodiscard]] Rows rowsOf(const elf::Function* function) const;
  [[nodiscard]] bool isUsers(const elf::LineTable::Row& row) const { return isUsers_[row.file]; }
  /// Starts the search with what the user's function has yet to do on one of those lines.
  void addLine(const elf::Function& function, const std::set<int>& lines, Search& search) const;
  /// Returns the library files that are inlined at a function's first instruction. If gdb skips one
  /// of those, it skips the whole function.
  [[nodiscard]] std::set<std::uint32_t> filesAtStart(Rows rows) const;
  void addInlinedUserCode(Rows rows, const std::set<int>& exceptLines, Search& search) const;
  /// Follows the calls of the pending functions, as far as the user's.
  void finish(Search& search) const;

  elf::LineTable lines_;
  elf::CallGraph calls_;
  /// This has an element for each file of the line table.
  std::vector<bool> isUsers_;
  std::set<std::uint32_t> filesAtUsersStarts_;
  /// The entries that a call through a pointer can lead to.
  std::set<std::uint64_t> callbacks_;
};

}  // namespace cudap::debugger
