#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// libstdc++'s vector, array and string, known by how gdb prints them, which sees through any
// typedef. This needs no Python, and reaches the last element as fast as the first. All pure.
namespace cudap::debugger {

/// Elements that are read one by one, since listing any of an array's makes gdb build them all.
struct Sequence {
  /// A pointer or an array.
  std::string base;
  /// For vector<bool>, whose base points to words of bits.
  bool bits = false;
  /// Which of them.
  int first = 0;
  int length = 0;

  [[nodiscard]] std::string element(int index) const;
};

struct Container {
  Sequence sequence;
  /// Empty if the sequence's length is known.
  std::string lengthExpression;
  /// Whether gdb's text shows only the innards, and needs a summary in its place.
  bool needsSummary = false;
};

/// `value` is gdb's text, or empty if that was too large to print.
std::optional<Container> containerOf(const std::string& expression, std::string_view type,
                                     std::string_view value);

/// Gives an expression for the first few elements, and makes a value of its text.
std::string previewOf(const Container& container);
std::string summaryOf(int length, std::string_view preview);

/// gdb's text of a value, fit to show: with strings and arrays in place of their innards.
std::string tidied(std::string_view value);

}  // namespace cudap::debugger
