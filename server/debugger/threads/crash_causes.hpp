#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Words the cause of a crash. These functions do no I/O, and return nothing if they find none.
namespace cudap::debugger {

struct CrashCause {
  /// The type of an exception, or the kind of a sanitizer's error. It may be empty.
  std::string name;
  /// This is one line, with no full stop.
  std::string text;
};

/// An access that has raised SIGSEGV or SIGBUS, and where its thread is.
struct BadAccess {
  std::uint64_t address = 0;
  std::uint64_t programCounter = 0;
  std::uint64_t stackPointer = 0;
  std::uint64_t cfa = 0;
};
CrashCause causeOf(const BadAccess& access);

/// Takes what glibc has kept of its last words, as for a failed `assert` or a damaged heap.
std::optional<CrashCause> causeInAbortMessage(std::string_view message);

/// These take the end of the program's output. Only there does the C++ library give `what()` of any
/// exception.
std::optional<CrashCause> causeOfTerminate(std::string_view output);
std::optional<CrashCause> causeInSanitizerReport(std::string_view output);

}  // namespace cudap::debugger
