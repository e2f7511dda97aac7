#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "server/elf/byte_source.hpp"

// The sections of a little-endian ELF file. These functions throw as `readRange` does.
namespace cudap::elf {

struct Section {
  std::string name;
  std::uint64_t type = 0;
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t link = 0;

  /// A file of debug information keeps the headers of the code's sections, but not their bytes.
  [[nodiscard]] bool hasBytes() const { return type != 8; }
};

class Headers {
 public:
  /// Reads the file's own header, which must be that of an ELF file.
  explicit Headers(ByteSource& file);

  /// This is the width of an address, which decides the offsets of the fields.
  [[nodiscard]] std::size_t wordSize() const { return numberAt(header_, 4, 1) == 2 ? 8 : 4; }
  [[nodiscard]] std::uint64_t type() const { return numberAt(header_, 16, 2); }
  [[nodiscard]] std::uint64_t machine() const { return numberAt(header_, 18, 2); }
  /// Whether it is a program that always loads at the addresses in the file.
  [[nodiscard]] bool hasFixedAddresses() const { return type() == 2; }
  [[nodiscard]] std::uint64_t entryPoint() const { return numberAt(header_, 24, wordSize()); }

  [[nodiscard]] std::vector<std::string> readSegments(ByteSource& file) const;
  [[nodiscard]] std::vector<Section> readSections(ByteSource& file) const;

 private:
  /// Returns the entries of the program header table (0) or of the section header table (1).
  [[nodiscard]] std::vector<std::string> table(ByteSource& file, std::size_t which) const;

  std::string header_;
};

/// Returns null if there is no such section with bytes.
const Section* findSection(const std::vector<Section>& sections, std::string_view name);

struct LoadedSection : Section {
  std::string bytes;
};
/// The sections that have been read, by name.
using LoadedSections = std::map<std::string, LoadedSection, std::less<>>;

/// The bytes are empty if that section has not been read.
std::string_view bytesOf(const LoadedSections& sections, std::string_view name);

/// Returns a section's contents, given its bytes in the file. They may be compressed.
std::string contentsOf(const Section& section, std::string bytes);

/// No more than this is read of one file, or unpacked of one section.
inline constexpr std::uint64_t maxLoadedSize = 256 << 20;

}  // namespace cudap::elf
