#include "mi/cli_output/stack.hpp"

#include <algorithm>

#include "mi/record.hpp"

namespace cudap::mi {
namespace {

std::optional<std::uint64_t> addressAfter(std::string_view label, std::string_view text) {
  const std::size_t at = text.find(label);
  return at == std::string_view::npos ? std::nullopt : parseAddress(text.substr(at + label.size()));
}

/// The target id is like 'Thread 0x7f00 (LWP 12)', 'LWP 12', 'process 12', or 'Thread 11.12'.
int kernelIdIn(std::string_view line) {
  line = line.substr(0, line.find_last_of("0123456789") + 1);
  const std::string digits(line.substr(line.find_last_not_of("0123456789") + 1));
  return Value{"", digits, {}}.integer().value_or(0);
}

}  // namespace

std::vector<Thread> threadsOf(std::string_view found) {
  // A line is like "Thread 2 has target name 'camera'". A thread's best name comes first.
  constexpr std::string_view start = "Thread ";
  std::vector<Thread> threads;
  while (!found.empty()) {
    const std::string_view line = found.substr(0, found.find('\n'));
    found.remove_prefix(std::min(line.size() + 1, found.size()));
    const std::size_t quote = line.find('\'');
    if (!line.starts_with(start) || quote == std::string_view::npos) continue;
    const std::string number(line.substr(start.size(), line.find(" has ") - start.size()));
    // With several inferiors the number is like "2.1", which is not the thread's id.
    if (number.find('.') != std::string::npos) continue;
    const int id = Value{"", number, {}}.integer().value_or(0);
    if (threads.empty() || threads.back().id != id)
      threads.push_back({id, std::string(line.substr(quote + 1, line.size() - quote - 2))});
    if (line.substr(0, quote).ends_with("target id ")) threads.back().kernelId = kernelIdIn(line);
  }
  return threads;
}

std::optional<std::uint64_t> cfaOf(std::string_view text) {
  return addressAfter("frame at ", text);
}

bool isWrittenInC(std::string_view text) {
  return text.find(" source language c.") != std::string_view::npos;
}

std::optional<std::uint64_t> returnAddressOf(std::string_view text) {
  // "rip = 0x11b9 in f (a.c:5); saved rip = 0x11e0"
  const std::size_t saved = text.find("saved ");
  return saved == std::string_view::npos ? std::nullopt : addressAfter(" = ", text.substr(saved));
}

std::optional<LineSpan> lineSpanOf(std::string_view text) {
  // "Line 5 of "a.c" starts at address 0x11b9 <f> and ends at 0x11c1 <f+8>."
  const auto start = addressAfter("starts at address ", text);
  const auto end = addressAfter(" and ends at ", text);
  if (!start || !end) return std::nullopt;
  const std::string_view symbol = text.substr(0, text.rfind("> and ends at "));
  const std::string_view stem = symbol.substr(0, symbol.find_last_not_of("0123456789") + 1);
  const bool hasOffset = stem.ends_with('+') && stem != symbol;
  return LineSpan{*start, *end, !hasOffset};
}

}  // namespace cudap::mi
