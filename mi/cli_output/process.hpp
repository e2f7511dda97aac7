#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mi/record.hpp"

// Reads what gdb's console commands print about a process or a core dump, and its libraries.
namespace cudap::mi {

/// Reads, from `info proc status`, whether the process has a handler for the signal or ignores it.
bool handlesOrIgnores(std::string_view status, int signal);

/// Reads the path of the library that holds the address from `info sharedlibrary`, if one does.
std::string libraryAt(std::string_view table, std::uint64_t address);

/// Reads the address of the program headers from `info auxv`.
std::optional<std::uint64_t> programHeadersAddressOf(std::string_view table);

/// Reads the address of the dynamic loader's path from `info files`.
std::optional<std::uint64_t> interpreterAddressOf(std::string_view table);

/// Reads the path from cuda-gdb's warning that it has failed to map a library.
std::optional<std::string> unmappedLibraryOf(std::string_view warning);

/// Reads the new program's path from the console line that reports an `exec`.
std::optional<std::string> executedProgramOf(const Record& record);

struct FatalSignal {
  /// Such as "SIGSEGV".
  std::string name;
  std::string meaning;
};
/// Reads the signal that ended the program from the output of `core-file`.
std::optional<FatalSignal> fatalSignalOf(std::string_view text);

}  // namespace cudap::mi
