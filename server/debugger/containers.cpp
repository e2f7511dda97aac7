#include "server/debugger/containers.hpp"

#include <charconv>

#include <fmt/core.h>

#include "server/common/text.hpp"
#include "server/debugger/display.hpp"
#include "server/debugger/expression.hpp"

namespace cudap::debugger {
namespace {

constexpr int previewed = 16;
constexpr auto nowhere = std::string_view::npos;
constexpr std::string_view rawString = "{_M_dataplus = {";
constexpr std::string_view rawArray = "{_M_elems = ";
constexpr std::string_view rawVector = "{<std::_Vector_base<";
constexpr std::string_view rawBits = "{<std::_Bvector_base<";

std::string_view withoutAddress(std::string_view reference) {
  const std::size_t colon = reference.find(": ");
  return reference.starts_with("@0x") && colon != nowhere ? reference.substr(colon + 2) : reference;
}

/// The number at the start, if it can be a length.
std::optional<int> lengthIn(std::string_view text) {
  int length = -1;
  std::from_chars(text.data(), text.data() + text.size(), length);
  return length >= 0 ? std::optional(length) : std::nullopt;
}

/// From `{_M_dataplus = {<allocator> = {...}, _M_p = 0x10 "text"}, ...}`.
std::string_view stringIn(std::string_view raw) {
  const std::size_t pointer = raw.find("_M_p = ");
  const std::size_t end = closingBrace(raw, rawString.size() - 1);
  if (pointer > end || end == nowhere) return raw;
  const std::string_view rest = raw.substr(pointer, end - pointer).substr(std::size("_M_p ="));
  std::string_view text = rest.substr(rest.find(' ') + 1);
  // A short global string lies within the symbol that gdb names first: `<name+16> "text"`.
  if (const std::size_t symbol = text.find("> "); text.starts_with('<') && symbol != nowhere) {
    text.remove_prefix(symbol + 2);
  }
  return text;
}

void tidy(std::string_view value, std::string& result) {
  while (!value.empty()) {
    const bool vector = value.starts_with(rawVector) || value.starts_with(rawBits);
    const bool known = vector || value.starts_with(rawString) || value.starts_with(rawArray);
    const std::size_t close = known ? closingBrace(value, 0) : nowhere;
    std::size_t taken = close + 1;
    if (close == nowhere) {
      taken = known                                 ? value.size()
              : value[0] == '"' || value[0] == '\'' ? endOfLiteral(value, 0)
                                                    : 1;
      result += value.substr(0, taken);
    } else if (vector) {
      result += "std::vector {...}";
    } else if (value.starts_with(rawString)) {
      result += stringIn(value.substr(0, taken));
    } else {
      tidy(value.substr(rawArray.size(), close - rawArray.size()), result);
    }
    value.remove_prefix(taken);
  }
}

}  // namespace

std::string Sequence::element(int index) const {
  if (!bits) return fmt::format("{}[{}]", base, index);
  return fmt::format("(bool) ({0}[{1} / (8 * sizeof(long))] >> {1} % (8 * sizeof(long)) & 1)", base,
                     index);
}

std::optional<Container> containerOf(const std::string& expression, std::string_view type,
                                     std::string_view value) {
  value = withoutAddress(value);
  const std::string object = asOperand(expression);
  const bool namedArray = type.starts_with("std::array<") || type.starts_with("const std::array<");
  if (value.starts_with(rawArray) || (value.empty() && namedArray)) {
    const std::string base = object + "._M_elems";
    const std::optional<int> length =
        namedArray ? lengthIn(trimmed(type.substr(type.rfind(',') + 1))) : std::nullopt;
    const Sequence elements{base, false, 0, length.value_or(0)};
    return Container{elements, length ? "" : fmt::format("sizeof({0}) / sizeof({0}[0])", base)};
  }

  const bool bits = value.starts_with(rawBits) || value.starts_with("std::vector<bool> of length ");
  const bool printed = value.starts_with("std::vector") && contains(value, " of length ");
  if (!bits && !printed && !value.starts_with(rawVector)) return std::nullopt;
  const std::string start = object + "._M_impl._M_start";
  const std::string finish = object + "._M_impl._M_finish";
  const Sequence elements{bits ? start + "._M_p" : start, bits};
  Container container{elements, "", /*needsSummary=*/!printed};
  if (printed) {
    container.sequence.length =
        lengthIn(value.substr(value.find(" of length ") + std::size(" of length"))).value_or(0);
  } else if (bits) {
    container.lengthExpression =
        fmt::format("({1}._M_p - {0}._M_p) * 8 * sizeof(long) + {1}._M_offset", start, finish);
  } else {
    container.lengthExpression = finish + " - " + start;
  }
  return container;
}

std::string previewOf(const Container& container) {
  if (!container.needsSummary || container.sequence.bits) return {};
  return fmt::format("*{0}@({1} < {2} ? {1} : {2})", container.sequence.base,
                     container.lengthExpression, previewed);
}

std::string summaryOf(int length, std::string_view preview) {
  std::string summary = fmt::format("std::vector of length {}", length);
  if (length == 0 || preview.empty()) return summary;
  summary.append(" = ").append(preview);
  if (length > previewed) summary.insert(summary.size() - (preview.ends_with('}') ? 1 : 0), "...");
  return summary;
}

std::string tidied(std::string_view value) {
  std::string result;
  tidy(withoutAddress(value), result);
  return readableValue(result);
}

}  // namespace cudap::debugger
