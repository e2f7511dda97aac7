#pragma once

#include <cstdint>

#include <sys/types.h>
#include <sys/user.h>

// A process has one tracer at a time, and runs between the detach of one and the attach of the
// next. So it is parked: its next instruction is replaced by a jump to itself. Unlike SIGSTOP, that
// is not reported to its parent.
namespace cudap::agent {

#ifdef __aarch64__
inline constexpr std::uint32_t endlessLoop = 0x14000000;
inline constexpr std::size_t instructionSize = 4;
inline auto& programCounterIn(user_regs_struct& registers) { return registers.pc; }
#else
inline constexpr std::uint32_t endlessLoop = 0xfeeb;
inline constexpr std::size_t instructionSize = 2;
inline auto& programCounterIn(user_regs_struct& registers) { return registers.rip; }
#endif

/// Returns a word of code whose first instruction is replaced.
constexpr std::uint64_t withInstruction(std::uint64_t word, std::uint32_t instruction) {
  return word >> (8 * instructionSize) << (8 * instructionSize) | instruction;
}

struct Parked {
  pid_t process = 0;
  /// Whether it comes from `vfork`, and so runs in its parent's memory until its `exec`.
  bool sharesMemory = false;
  std::uint64_t address = 0;
  /// This word was at that address.
  std::uint64_t code = 0;
};

/// This variable of gdb's names the FIFO that takes a `Parked` for each child that gdb lets go.
inline constexpr const char* forksVariable = "CUDAP_FORKS";

}  // namespace cudap::agent
