#include "mi/cli_output/process.hpp"

#include <algorithm>
#include <charconv>

#include "server/support/text.hpp"

namespace cudap::mi {
namespace {

std::uint64_t maskAfter(std::string_view label, std::string_view status) {
  const std::size_t at = status.find(label);
  if (at == std::string_view::npos) return 0;
  const std::string_view digits = trimmed(status.substr(at + label.size()));
  std::uint64_t mask = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), mask, 16);
  return mask;
}

}  // namespace

bool handlesOrIgnores(std::string_view status, int signal) {
  const std::uint64_t mask = maskAfter("SigCgt:", status) | maskAfter("SigIgn:", status);
  return signal >= 1 && signal <= 64 && ((mask >> (signal - 1)) & 1U) != 0;
}

std::string libraryAt(std::string_view table, std::uint64_t address) {
  // "0x7f01  0x7f99  Yes (*)     /lib/libc.so.6"
  for (const std::string_view row : linesOf(table)) {
    const std::size_t lastColumn = row.rfind("  ");
    if (lastColumn == std::string_view::npos) continue;
    const auto from = parseAddress(row);
    const auto to = parseAddress(trimmed(row.substr(row.find(' '))));
    if (from && from <= address && address < to)
      return std::string(trimmed(row.substr(lastColumn)));
  }
  return {};
}

std::optional<std::uint64_t> programHeadersAddressOf(std::string_view table) {
  // "3    AT_PHDR    Program headers for program    0x555555554040"
  for (const std::string_view row : linesOf(table)) {
    if (contains(row, " AT_PHDR ")) return parseAddress(row.substr(row.rfind(' ') + 1));
  }
  return std::nullopt;
}

std::optional<std::uint64_t> interpreterAddressOf(std::string_view table) {
  // "0x0318 - 0x0334 is .interp"
  for (const std::string_view row : linesOf(table)) {
    if (row.ends_with(" is .interp")) return parseAddress(trimmed(row));
  }
  return std::nullopt;
}

std::optional<std::string> unmappedLibraryOf(std::string_view warning) {
  constexpr std::string_view start = "warning: Failed to map shared library \"";
  const std::size_t end = warning.rfind('"');
  if (!warning.starts_with(start) || end < start.size()) return std::nullopt;
  return std::string(warning.substr(start.size(), end - start.size()));
}

std::optional<std::string> executedProgramOf(const Record& record) {
  constexpr std::string_view mark = " is executing new program: ";
  if (record.kind != Record::Kind::Console || !record.text.starts_with("process "))
    return std::nullopt;
  const std::size_t at = record.text.find(mark);
  if (at == std::string::npos) return std::nullopt;
  return std::string(trimmed(std::string_view(record.text).substr(at + mark.size())));
}

std::optional<FatalSignal> fatalSignalOf(std::string_view text) {
  // "Program terminated with signal SIGSEGV, Segmentation fault."
  constexpr std::string_view start = "Program terminated with signal ";
  for (const std::string_view line : linesOf(text)) {
    const std::size_t comma = line.find(", ");
    if (!line.starts_with(start) || comma == std::string_view::npos) continue;
    return FatalSignal{std::string(line.substr(start.size(), comma - start.size())),
                       std::string(line.substr(comma + 2, line.size() - comma - 3))};
  }
  return std::nullopt;
}

}  // namespace cudap::mi
