#include "server/debugger/threads/crash_causes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

std::string asOneLine(std::string_view text) {
  constexpr std::size_t longest = 1000;
  text = trimmed(text).substr(0, longest);
  if (text.ends_with('.')) text.remove_suffix(1);
  std::string line(text.substr(0, wholeCharactersIn(text)));
  std::erase(line, '\r');
  std::ranges::replace(line, '\n', ' ');
  return line;
}

/// Returns what follows the last such label, if there is one.
std::optional<std::string_view> afterLast(std::string_view text, std::string_view label) {
  const std::size_t at = text.rfind(label);
  return at == std::string_view::npos ? std::nullopt
                                      : std::optional(text.substr(at + label.size()));
}

}  // namespace

CrashCause causeOf(const BadAccess& access) {
  constexpr std::uint64_t firstPage = 4096;
  // Code may touch the stack before it moves the stack pointer down.
  constexpr std::uint64_t belowStackPointer = 64 << 10;
  const std::uint64_t address = access.address;
  if (access.programCounter == 0) return {"", "a call through a null pointer"};
  if (address < firstPage)
    return {"", fmt::format("an access through a null pointer, at address {:#x}", address)};
  if (address + belowStackPointer >= access.stackPointer &&
      address <= std::max(access.cfa, access.stackPointer))
    return {"", "a stack overflow"};
  return {"", fmt::format("an invalid access at address {:#x}", address)};
}

std::optional<CrashCause> causeInAbortMessage(std::string_view message) {
  // The program, the file, the line and the function come first, and the editor shows those.
  const std::size_t assertion = message.find(": Assertion `");
  if (assertion != std::string_view::npos) message.remove_prefix(assertion + 2);
  if (trimmed(message).empty()) return std::nullopt;
  return CrashCause{"", asOneLine(message)};
}

std::optional<CrashCause> causeOfTerminate(std::string_view output) {
  std::optional<std::string_view> rest = afterLast(output, "terminate called ");
  if (!rest) return std::nullopt;
  std::string_view line = takeField(*rest, '\n');
  if (!line.starts_with("after throwing"))
    return CrashCause{"", "std::terminate was called " + asOneLine(line)};
  takeField(line, '\'');
  const std::string type(line.substr(0, line.rfind('\'')));
  constexpr std::string_view label = "  what():";
  const std::string what = rest->starts_with(label) ? asOneLine(rest->substr(label.size())) : "";
  return CrashCause{type, fmt::format("uncaught {}{}{}", type, what.empty() ? "" : ": ", what)};
}

std::optional<CrashCause> causeInSanitizerReport(std::string_view output) {
  // "SUMMARY: AddressSanitizer: heap-use-after-free /src/main.cpp:7 in main"
  std::optional<std::string_view> rest = afterLast(output, "SUMMARY: ");
  if (!rest) return std::nullopt;
  std::string_view line = takeField(*rest, '\n');
  const std::string_view tool = takeField(line, ' ');
  const std::string kind = asOneLine(takeField(line, ' '));
  if (!tool.ends_with("Sanitizer:")) return std::nullopt;
  return CrashCause{kind, fmt::format("{} {}", tool, kind)};
}

}  // namespace cudap::debugger
