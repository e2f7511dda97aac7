#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reads what gdb's console commands print about threads, frames and lines.
namespace cudap::mi {

struct Thread {
  int id = 0;
  std::string name;
  /// This is its id in the kernel, or 0 if gdb does not tell.
  int kernelId = 0;
};
/// Reads the output of `thread find .`.
std::vector<Thread> threadsOf(std::string_view found);

/// Reads the canonical frame address, by which gdb tells one call from another, from `info frame`.
std::optional<std::uint64_t> cfaOf(std::string_view text);

/// Reads the address that the call returns to, from `info frame`.
std::optional<std::uint64_t> returnAddressOf(std::string_view text);

/// Reads that from `info frame`.
bool isWrittenInC(std::string_view text);

/// One contiguous range of a line's code.
struct LineSpan {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  bool startsFunction = false;
};
/// Reads the output of `info line`. Returns nothing if the line has no code.
std::optional<LineSpan> lineSpanOf(std::string_view text);

}  // namespace cudap::mi
