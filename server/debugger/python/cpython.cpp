#include "server/debugger/python/cpython.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>

#include "server/elf/byte_source.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger::cpython {
namespace {

constexpr auto layouts = std::to_array<Layout>({
    {6, 0, 8, 152, 24, 24, 32, 120, 36, 96, 104, 112, 48, 72},
    {8, 32, 8, 176, 24, 24, 32, 104, 40, 104, 112, 120, 48, 72},
    {10, 32, 8, 176, 24, 24, 32, 96, 40, 104, 112, 120, 48, 72},
    {11, 40, 16, 152, 56, 48, 32, 56, 72, 112, 128, 136, 48, 72, 8, 184, 68},
    {12, 40, 72, 136, 56, 8, 0, 56, 68, 112, 128, 136, 40, 56, 0, 192, 70},
});

// These offsets are the same in all of those versions.
constexpr int typeOffset = 8;
constexpr int nextThreadOffset = 8;
constexpr int lengthOffset = 16;
constexpr int stringFlagsOffset = 32;
constexpr int bytesOffset = 32;
/// In 3.12, a call from C pushes a frame of its own with this owner.
constexpr int ownedByCStack = 3;
/// A thread's id is its `pthread_t`. glibc keeps the kernel's id there, at one of these offsets for
/// x86-64 and for aarch64.
constexpr std::array kernelIdOffsets = {720, 208};

/// These bound the work if the lists or the objects are damaged.
constexpr int maxThreads = 20'000;
constexpr int maxPythonFrames = 2000;
constexpr std::int64_t maxLength = 1 << 20;

std::string wordAt(const std::string& base, int offset, const char* type = "long") {
  return fmt::format("*({} *) ({} + {})", type, base, offset);
}

std::string topFrameOf(const Layout& layout, const std::string& thread) {
  const std::string top = wordAt(thread, layout.topFrame);
  return layout.minor < 11 ? top : wordAt(top, layout.frameInRecord);
}

std::optional<Buffer> readString(const Layout& layout, std::istream& fields) {
  std::uint64_t object = 0;
  std::int64_t length = -1;
  unsigned flags = 0;
  fields >> object >> length >> flags;
  const int width = static_cast<int>(flags >> 2 & 7);
  const bool isCompact = (flags & 32) != 0;
  const bool isAscii = (flags & 64) != 0;
  if (!isCompact || length < 0 || length > maxLength || (width != 1 && width != 2 && width != 4))
    return std::nullopt;
  const auto start = static_cast<std::uint64_t>(isAscii ? layout.asciiText : layout.otherText);
  return Buffer{object + start, length * width, width};
}

/// Up to 3.9, each entry has the bytes up to the next change of line, and that change.
int lineInLnotab(const RawFrame& frame, std::string_view table) {
  int line = frame.firstLine;
  for (std::int64_t at = 0; table.size() >= 2; table.remove_prefix(2)) {
    at += static_cast<unsigned char>(table[0]);
    if (at > frame.offset) break;
    line += static_cast<signed char>(table[1]);
  }
  return line;
}

/// In 3.10, the change of line comes before the bytes, and -128 marks those that have no line.
int lineInLineTable(const RawFrame& frame, std::string_view table) {
  int line = frame.firstLine;
  for (std::int64_t end = 0; table.size() >= 2 && end <= frame.offset; table.remove_prefix(2)) {
    end += static_cast<unsigned char>(table[0]);
    if (table[1] != '\x80') line += static_cast<signed char>(table[1]);
  }
  return line;
}

/// Reads a number with 6 bits in each byte, and with its sign in the lowest.
int signedVarint(std::string_view bytes) {
  unsigned value = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(bytes.size(), 4); ++i) {
    value |= (static_cast<unsigned>(bytes[i]) & 63) << (6 * i);
    if ((bytes[i] & 64) == 0) break;
  }
  return static_cast<int>(value >> 1) * ((value & 1) != 0 ? -1 : 1);
}

/// From 3.11 on, an entry starts at a byte with its top bit set, which has its kind and its length.
int lineInLocations(const RawFrame& frame, std::string_view table) {
  std::int64_t line = frame.firstLine;
  for (std::int64_t end = 0; !table.empty() && end <= frame.offset; table.remove_prefix(1)) {
    const auto first = static_cast<unsigned char>(table.front());
    if (first < 128) continue;
    const int kind = first >> 3 & 15;
    if (kind >= 10 && kind <= 12) line += kind - 10;
    if (kind == 13 || kind == 14) line += signedVarint(table.substr(1));
    end += 2 * ((first & 7) + std::int64_t{1});
  }
  return static_cast<int>(line);
}

}  // namespace

const Layout* layoutOf(int minor) {
  const auto* const found = std::ranges::find(layouts, minor, &Layout::minor);
  return found == layouts.end() ? nullptr : &*found;
}

std::optional<std::uint64_t> variableReturnedBy(std::uint64_t function, std::string_view code) {
  // This is `mov rax, [rip + OFFSET]`, which may follow `endbr64`.
  if (const std::size_t at = code.find("\x48\x8b\x05"); at <= 4 && at + 7 <= code.size()) {
    const auto offset = static_cast<std::int32_t>(elf::numberAt(code, at + 3, 4));
    return function + at + 7 + static_cast<std::uint64_t>(std::int64_t{offset});
  }
  // These are `adrp`, perhaps `add`, and `ldr`.
  std::optional<std::uint64_t> address;
  for (std::size_t at = 0; at + 4 <= code.size(); at += 4) {
    const std::uint64_t word = elf::numberAt(code, at, 4);
    const std::uint64_t immediate = word >> 10 & 0xfff;
    if ((word & 0x9f000000) == 0x90000000) {
      const std::uint64_t pages = (word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3);
      constexpr std::uint64_t sign = 1 << 20;
      address = ((function + at) & ~std::uint64_t{0xfff}) + (((pages ^ sign) - sign) << 12);
    }
    if (address && (word & 0xffc00000) == 0x91000000) *address += immediate;
    if (address && (word & 0xffc00000) == 0xf9400000) return *address + 8 * immediate;
  }
  return std::nullopt;
}

std::vector<std::string> stackScript(const Layout& layout, std::uint64_t interpreters,
                                     std::uint64_t codeType) {
  const std::string id = wordAt("$cudap_thread", layout.threadId);
  // A thread that has yet to start has no id, or its creator's and no frame.
  const std::string isWanted =
      fmt::format("{} && ({} == $arg0 || {} == $arg0)", id, wordAt(id, kernelIdOffsets[0], "int"),
                  wordAt(id, kernelIdOffsets[1], "int"));
  const std::string code = wordAt("$cudap_frame", layout.code);
  const std::string position =
      layout.minor >= 11 ? fmt::format("{} - $cudap_code - {}",
                                       wordAt("$cudap_frame", layout.position), layout.instructions)
                         : fmt::format("{} * {}L", wordAt("$cudap_frame", layout.position, "int"),
                                       layout.minor == 10 ? 2 : 1);
  const auto string = [](int offset) {
    const std::string object = wordAt("$cudap_code", offset);
    return fmt::format("{}, {}, {}", object, wordAt(object, lengthOffset),
                       wordAt(object, stringFlagsOffset, "unsigned char"));
  };
  const std::string table = wordAt("$cudap_code", layout.lineTable);
  return {
      fmt::format("set $cudap_interpreter = *(long *) {}", interpreters),
      "set $cudap_frame = 0L",
      "set $cudap_count = 0",
      fmt::format("while $cudap_interpreter && !$cudap_frame && $cudap_count++ < {}", maxThreads),
      "set $cudap_thread = " + wordAt("$cudap_interpreter", layout.threads),
      fmt::format("while $cudap_thread && !$cudap_frame && $cudap_count++ < {}", maxThreads),
      fmt::format("set $cudap_frame = {} ? {} : 0L", isWanted, topFrameOf(layout, "$cudap_thread")),
      "set $cudap_thread = " + wordAt("$cudap_thread", nextThreadOffset),
      "end",
      "set $cudap_interpreter = *(long *) $cudap_interpreter",
      "end",
      "set $cudap_count = 0",
      fmt::format("while $cudap_frame && {} == {} && $cudap_count++ < {}", wordAt(code, typeOffset),
                  codeType, maxPythonFrames),
      "set $cudap_code = " + code,
      fmt::format(
          R"(printf "%lu %ld %d %lu %ld %d %lu %ld %d %ld %d\n", {}, {}, {}, {}, {}, {}, {})",
          string(layout.name), string(layout.file), table, wordAt(table, lengthOffset),
          wordAt("$cudap_code", layout.firstLine, "int"), position,
          wordAt("$cudap_frame", layout.entryMark, "unsigned char")),
      "set $cudap_frame = " + wordAt("$cudap_frame", layout.caller),
      "end"};
}

std::vector<RawFrame> framesIn(const Layout& layout, std::string_view output) {
  std::vector<RawFrame> frames;
  for (const std::string_view line : linesOf(output)) {
    std::istringstream fields{std::string(line)};
    const std::optional<Buffer> name = readString(layout, fields);
    const std::optional<Buffer> file = readString(layout, fields);
    RawFrame frame{name.value_or(Buffer()), file.value_or(Buffer()), {}};
    int mark = 0;
    fields >> frame.lineTable.address >> frame.lineTable.size >> frame.firstLine >> frame.offset >>
        mark;
    if (!fields) continue;
    frame.lineTable.address += bytesOffset;
    frame.lineTable.size = std::clamp<std::int64_t>(frame.lineTable.size, 0, maxLength);
    frame.isEntry = layout.minor < 11 || (layout.minor == 11 && mark != 0);
    if (layout.minor < 12 || mark != ownedByCStack) {
      frames.push_back(frame);
    } else if (!frames.empty()) {
      frames.back().isEntry = true;
    }
  }
  return frames;
}

std::string textOf(std::string_view bytes, int width) {
  std::string text;
  const auto size = static_cast<std::size_t>(width);
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    const auto character = static_cast<char32_t>(elf::numberAt(bytes, at, size));
    // Python keeps a path's bytes as these surrogates if the locale cannot decode them.
    text += character >= 0xdc80 && character <= 0xdcff
                ? std::string(1, static_cast<char>(character & 0xff))
                : boost::locale::conv::utf_to_utf<char>(&character, &character + 1);
  }
  return text;
}

int lineOf(const Layout& layout, const RawFrame& frame, std::string_view lineTable) {
  if (layout.minor >= 11) return lineInLocations(frame, lineTable);
  return layout.minor == 10 ? lineInLineTable(frame, lineTable) : lineInLnotab(frame, lineTable);
}

}  // namespace cudap::debugger::cpython
