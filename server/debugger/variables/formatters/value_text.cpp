#include "server/debugger/variables/formatters/value_text.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include "mi/record.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

constexpr std::string_view printedVector = "std::vector of length ";

/// Removes one byte from the text, as itself or as an octal escape, and returns it. Under a locale
/// such as Latin-1, gdb escapes only some bytes of a character.
unsigned char takeByte(std::string_view& text) {
  unsigned char byte = text.empty() ? 0 : static_cast<unsigned char>(text.front());
  const bool isEscape = text.size() >= 4 && text.front() == '\\' &&
                        std::from_chars(&text[1], &text[1] + 3, byte, 8).ptr == &text[1] + 3;
  text.remove_prefix(isEscape ? 4 : std::min<std::size_t>(1, text.size()));
  return byte;
}

/// Removes the UTF-8 character at the start and returns it, unless it is ASCII or is not valid.
std::string takeCharacter(std::string_view& text) {
  std::string_view rest = text;
  const unsigned char first = takeByte(rest);
  if (first < 0xc2 || first > 0xf4) return {};
  std::string character(1, static_cast<char>(first));
  while (character.size() < static_cast<std::size_t>(std::countl_one(first))) {
    // A limit may have cut the text within a character.
    if (rest.starts_with("\"...")) text = rest;
    const unsigned char next = takeByte(rest);
    if (std::countl_one(next) != 1) return {};
    character += static_cast<char>(next);
  }
  text = rest;
  return character;
}

/// Removes an escape such as `\366` or `\x4e16` from a wide literal, and returns its code or 0.
char32_t takeCodeUnit(std::string_view& text) {
  if (text.size() < 4 || text.front() != '\\') return 0;
  const bool isHex = text[1] == 'x';
  unsigned code = 0;
  const char* end =
      std::from_chars(&text[isHex ? 2 : 1], isHex ? text.data() + text.size() : &text[1] + 3, code,
                      isHex ? 16 : 8)
          .ptr;
  if (code >= 0xa0) text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return code >= 0xa0 ? code : 0;
}

std::string unescapeWide(std::string_view literal) {
  std::string result;
  while (!literal.empty()) {
    const std::string_view start = literal;
    std::u32string code(1, takeCodeUnit(literal));
    if (code[0] >= 0xd800 && code[0] < 0xdc00)
      code[0] = 0x10000 + ((code[0] & 0x3ffU) << 10U) + (takeCodeUnit(literal) & 0x3ffU);
    const std::string character = code[0] == 0 ? "" : boost::locale::conv::utf_to_utf<char>(code);
    if (code[0] == 0) literal.remove_prefix(literal.starts_with("\\\\") ? 2 : 1);
    result += character.empty() ? start.substr(0, start.size() - literal.size()) : character;
  }
  return result;
}

/// Returns how many characters of a literal stand for its first byte.
std::size_t escapeLengthAt(std::string_view text) {
  if (text.size() < 2 || text.front() != '\\') return 1;
  return text[1] >= '0' && text[1] <= '7' ? std::min<std::size_t>(4, text.size()) : 2;
}

/// Cuts a text such as `"ab\000c"` or `"ab", '\000' <repeats 20 times>` at its first NUL.
std::string upToTerminator(std::string_view value) {
  for (std::size_t i = 0; i < value.size(); i += escapeLengthAt(value.substr(i))) {
    if (!value.substr(i).starts_with("\\000")) continue;
    const std::string_view before = value.substr(0, i);
    if (before == "'") return "\"\"";
    for (const std::string_view repeat : {"\", '", ">, '", ">, \""}) {
      if (before.ends_with(repeat)) return std::string(before.substr(0, i - 3));
    }
    return std::string(before) + '"';
  }
  return std::string(value);
}

/// Returns the length of the `char` array at the start if it is a text followed only by NULs, or
/// else 0.
std::size_t paddedTextAt(std::string_view value) {
  if (!value.starts_with('"') || value.starts_with("\"\\000")) return 0;
  std::size_t end = endOfLiteral(value, 0);
  std::string_view padding =
      value.substr(0, end).substr(upToTerminator(value.substr(0, end)).size() - 1);
  while (padding.starts_with("\\000")) padding.remove_prefix(4);
  if (padding != "\"") return 0;
  if (value.substr(end).starts_with(", '\\000' <repeats ")) end = value.find('>', end) + 1;
  if (value.substr(end).starts_with(", \"") || value.substr(end).starts_with(", '") ||
      !contains(value.substr(0, end), "\\000"))
    return 0;
  return value.substr(end).starts_with("...") ? end + 3 : end;
}

/// Returns the length of a field such as `_vptr.Base = 0x10 <vtable for Derived+16>, `, or else 0.
std::size_t vtablePointerAt(std::string_view value) {
  if (!value.starts_with("_vptr.")) return 0;
  const std::size_t symbol = value.find(" <vtable for ");
  if (symbol > value.find_first_of(",}")) return 0;
  const std::size_t end = value.find('>', value.find('+', symbol));
  if (end == std::string_view::npos) return 0;
  return end + (value.substr(end).starts_with(">, ") ? 3 : 1);
}

void appendFormatted(std::string_view value, std::string& result) {
  while (!value.empty()) {
    // A member's type is not known here, so no byte but a NUL is left out.
    if (const std::size_t size = result.ends_with(" = ") ? paddedTextAt(value) : 0; size != 0) {
      result += upToTerminator(value.substr(0, size));
      value.remove_prefix(size);
      continue;
    }
    if (const std::optional<int> length = printedVectorLength(value)) {
      value.remove_prefix(value.find("capacity ") + std::size("capacity"));
      value.remove_prefix(std::min(value.find_first_not_of("0123456789"), value.size()));
      result += fmt::format("size={} {}", *length, value.starts_with(" = ") ? "" : "{}");
      if (value.starts_with(" = ")) value.remove_prefix(3);
      continue;
    }
    if (const std::size_t size = vtablePointerAt(value); size != 0) {
      value.remove_prefix(size);
      if (value.starts_with('}') && result.ends_with(", ")) result.resize(result.size() - 2);
      continue;
    }
    const bool isLiteral = value[0] == '"' || value[0] == '\'';
    const std::string_view taken = value.substr(0, isLiteral ? endOfLiteral(value, 0) : 1);
    const bool isWide = isLiteral && !result.empty() && contains("LuU", {&result.back(), 1});
    result += isWide ? unescapeWide(taken) : std::string(taken);
    value.remove_prefix(taken.size());
  }
}

}  // namespace

std::string_view withoutAddress(std::string_view reference) {
  // The console's commands print its type first.
  if (reference.starts_with('(')) {
    const std::size_t close = closingBracket(reference, 0);
    if (close != std::string_view::npos && reference.substr(close).starts_with(") @0x"))
      reference.remove_prefix(close + 2);
  }
  if (!reference.starts_with("@0x")) return reference;
  const std::size_t colon = reference.find(": ");
  return colon == std::string_view::npos ? reference : reference.substr(colon + 2);
}

std::string unescapeUtf8(std::string_view value) {
  std::string result;
  while (!value.empty()) {
    const std::string character = takeCharacter(value);
    const std::size_t plain = !character.empty() ? 0 : value.starts_with("\\\\") ? 2 : 1;
    result.append(character).append(value.substr(0, plain));
    value.remove_prefix(plain);
  }
  return result;
}

bool isCheapToComplete(std::string_view summary, bool listsToo) {
  const std::string text = formatValue(summary);
  if (text.ends_with("\"...") || text.ends_with(" times>...")) return true;
  const std::size_t open = text.find('{');
  return listsToo && text.ends_with("...}") && open == text.rfind('{') &&
         text.find("std::", open) == std::string_view::npos && !text.ends_with("{...}");
}

std::string formatValue(std::string_view value, std::string_view type) {
  std::string result;
  appendFormatted(withoutAddress(value), result);
  if (type.starts_with("const ")) type.remove_prefix(std::size("const"));
  const bool isArray =
      (type.starts_with("char [") || type.starts_with("char (&)[")) && !contains(type, "][");
  return unescapeUtf8(isArray ? upToTerminator(result) : result);
}

std::optional<int> printedVectorLength(std::string_view value) {
  value = withoutAddress(value);
  if (!value.starts_with(printedVector)) return std::nullopt;
  constexpr std::string_view label = ", capacity ";
  const char* end = value.data() + value.size();
  int length = -1;
  std::int64_t capacity = -1;
  const char* rest = std::from_chars(value.data() + printedVector.size(), end, length).ptr;
  if (std::string_view(rest, end).starts_with(label))
    std::from_chars(rest + label.size(), end, capacity);
  return length >= 0 && capacity >= length ? std::optional(length) : std::nullopt;
}

bool isText(std::string_view value) {
  if (value.starts_with("0x"))
    return contains(value, " \"") || contains(value, " L\"") || contains(value, " '");
  const std::size_t quote = value.find_first_not_of("LuU8");
  return quote < 3 &&
         (value[quote] == '"' || (value[quote] == '\'' && contains(value, " <repeats ")));
}

bool isCutText(std::string_view value) {
  return isText(value) && (value.ends_with("...") || contains(value, " <repeats "));
}

std::string withoutQuotes(std::string_view value) {
  const std::size_t open = value.find('"');
  if (open == std::string_view::npos) return std::string(value);
  const std::size_t end = endOfLiteral(value, open);
  return std::string(value.substr(open + 1, end - open - 2)).append(value.substr(end));
}

std::string withRadix(std::string_view value, Radix radix) {
  std::string result;
  while (!value.empty()) {
    const bool isLiteral = value[0] == '"' || value[0] == '\'';
    const auto name =
        static_cast<std::size_t>(std::ranges::find_if_not(value, isNameCharacter) - value.begin());
    const std::string_view token =
        value.substr(0, isLiteral ? endOfLiteral(value, 0) : std::max<std::size_t>(name, 1));
    value.remove_prefix(token.size());
    const std::optional<std::uint64_t> number =
        token.starts_with("0x") ? mi::parseAddress(token) : std::nullopt;
    const bool followsNumber =
        result.size() > 1 && result.back() == ' ' &&
        std::isxdigit(static_cast<unsigned char>(result[result.size() - 2])) != 0;
    if (radix == Radix::Binary && number && !value.starts_with(" <") && !value.starts_with(" \"")) {
      result += fmt::format("{:#b}", *number);
    } else if (token[0] == '\'' && followsNumber) {
      result.pop_back();
    } else {
      result += token;
    }
  }
  return result;
}

std::string float16Text(std::uint16_t bits, bool isBrain) {
  if (isBrain) return fmt::format("{:.4g}", std::bit_cast<float>(std::uint32_t{bits} << 16U));
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return fmt::format("{:.5g}", bits >> 15U == 0 ? size : -size);
}

}  // namespace cudap::debugger
