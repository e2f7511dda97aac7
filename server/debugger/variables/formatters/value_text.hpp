#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/debugger/variables/model.hpp"

// Turns gdb's text of a value into the text that the editor shows.
namespace cudap::debugger {

/// Removes the "@0x10: " that gdb prints before the value of a reference, and any type before that.
std::string_view withoutAddress(std::string_view reference);

/// Turns the octal escapes of valid UTF-8 back into characters. gdb escapes them under the C locale
/// that sshd gives it. Other bytes stay escaped.
std::string unescapeUtf8(std::string_view value);

/// Makes text in any script readable, and shows a vector as the formatter does. If `type` is a
/// `char` array, the text ends at its terminator.
std::string formatValue(std::string_view value, std::string_view type = {});

/// Whether a summary's limits have cut off something that is cheap to print whole: a string or,
/// with `listsToo`, a list of plain values.
bool isCheapToComplete(std::string_view summary, bool listsToo);

/// Returns the length if the C++ library's Python printer has printed a sound vector.
std::optional<int> printedVectorLength(std::string_view value);

/// Whether the value is a string, or a pointer that gdb has printed with one.
bool isText(std::string_view value);
/// Whether it is such a text, of which a limit or a count of repeats hides a part.
bool isCutText(std::string_view value);
/// Returns the text of a string, with no address before it.
std::string withoutQuotes(std::string_view value);

/// Drops the character that gdb prints after a `char`'s number. gdb has no binary radix, so for
/// that it also converts numbers from hex.
std::string withRadix(std::string_view value, Radix radix);

/// Returns the number that the bits of a `__half` or a `__nv_bfloat16` stand for.
std::string float16Text(std::uint16_t bits, bool isBrain);

}  // namespace cudap::debugger
