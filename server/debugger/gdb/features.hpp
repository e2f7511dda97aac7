#pragma once

#include <string>
#include <string_view>

#include "server/debugger/variables/expression.hpp"

namespace cudap::debugger {

/// What this gdb can do.
struct GdbFeatures {
  bool python = false;
  /// Whether it has `-symbol-info-variables`.
  bool listsGlobals = false;
  bool cuda = false;
  /// The release of cuda-gdb, such as 1209 for 12.9. It is 0 for plain gdb.
  int cudaRelease = 0;
  /// Whether `max-value-size` also limits the types that it tells. To find an expression's type,
  /// GDB before 11 makes up a value of it.
  bool limitsTypeSize = false;

  /// In a kernel, cuda-gdb 11 forgets the address space of what a reference or any member but the
  /// first leads to, and crashes when it reads there. It reads a whole object rightly.
  [[nodiscard]] bool losesAddressSpaces() const { return cuda && cudaRelease < 1200; }

  /// Returns the expression as this gdb can read it. cuda-gdb 12.2 to 13.1 need qualified names in
  /// quotes. Other releases would lose aliases and unnamed namespaces by them.
  [[nodiscard]] std::string quoteNamesIfNeeded(std::string_view expression) const {
    const bool needsQuotes = cudaRelease > 1201 && cudaRelease < 1302;
    return needsQuotes ? withQuotedNames(expression) : std::string(expression);
  }
};

}  // namespace cudap::debugger
