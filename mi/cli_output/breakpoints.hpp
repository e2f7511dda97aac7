#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Reads what gdb's console commands print about breakpoints.
namespace cudap::mi {

/// Reads the new breakpoint's number from the output of `break`, `watch` or `catch`, or returns 0.
int announcedBreakpointOf(const std::string& text);

/// Whether the output of `watch` announces one that uses the CPU's debug registers.
bool announcesHardwareWatchpoint(std::string_view text);

/// Reads from `maint info breakpoints` the address that gdb will bring that thread back to after a
/// signal handler. A thread has at most one.
std::optional<std::uint64_t> signalResumeAddressOf(std::string_view table, std::string_view thread);

}  // namespace cudap::mi
