#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "server/elf/sections.hpp"

namespace cudap::elf {

/// The source line of each address, from `.debug_line` of DWARF 2 to 5. gdb has this too, but gives
/// it only after it has read all of a compilation unit's debug information.
struct LineTable {
  /// A row holds from its address to that of the next.
  struct Row {
    std::uint64_t address = 0;
    /// This is an index into `files`. The first file has no name, and stands for none.
    std::uint32_t file = 0;
    std::uint32_t line : 31 = 0;
    /// Whether the compiler recommends the address for a breakpoint.
    std::uint32_t isStatement : 1 = 0;
  };

  /// Throws MalformedFile.
  explicit LineTable(const LoadedSections& sections);

  /// Returns the rows that start within the range.
  [[nodiscard]] std::span<const Row> rowsIn(std::uint64_t start, std::uint64_t end) const;

  /// Before DWARF 5, a path may be relative to the folder in which the compiler ran.
  std::vector<std::string> files = {""};
  /// These are in the order of their addresses.
  std::vector<Row> rows;
};

}  // namespace cudap::elf
