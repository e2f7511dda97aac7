#include "server/elf/sections.hpp"

#include <algorithm>

#include <zlib.h>
#include <zstd.h>

namespace cudap::elf {

Headers::Headers(ByteSource& file)
    : header_(readRange(file, 0, std::min<std::uint64_t>(file.size(), 64))) {
  if (!header_.starts_with("\177ELF")) throw MalformedFile();
}

std::vector<std::string> Headers::table(ByteSource& file, std::size_t which) const {
  const std::size_t word = wordSize();
  const std::uint64_t offset = numberAt(header_, 24 + (1 + which) * word, word);
  const std::uint64_t entrySize = numberAt(header_, 30 + 3 * word + 4 * which, 2);
  const std::uint64_t count = numberAt(header_, 32 + 3 * word + 4 * which, 2);
  const std::string bytes = readRange(file, offset, entrySize * count);
  std::vector<std::string> entries;
  for (std::size_t at = 0; at < bytes.size(); at += entrySize)
    entries.push_back(bytes.substr(at, entrySize));
  return entries;
}

std::vector<std::string> Headers::readSegments(ByteSource& file) const { return table(file, 0); }

std::vector<Section> Headers::readSections(ByteSource& file) const {
  const std::size_t word = wordSize();
  const std::vector<std::string> entries = table(file, 1);
  std::vector<Section> sections;
  for (const std::string& entry : entries) {
    const auto field = [&](std::size_t index) { return numberAt(entry, 8 + index * word, word); };
    const Section section{"",       numberAt(entry, 4, 4),           field(0), field(1), field(2),
                          field(3), numberAt(entry, 8 + 4 * word, 4)};
    const bool within =
        section.offset <= file.size() && section.size <= file.size() - section.offset;
    if (!within && section.hasBytes()) throw MalformedFile();
    sections.push_back(section);
  }
  if (sections.empty()) return sections;
  const std::uint64_t namesIndex = numberAt(header_, 38 + 3 * word, 2);
  if (namesIndex >= sections.size()) throw MalformedFile();
  const std::string names = readRange(file, sections[namesIndex].offset, sections[namesIndex].size);
  for (std::size_t i = 0; i < sections.size(); ++i)
    sections[i].name = stringAt(names, numberAt(entries[i], 0, 4)).substr(0, 256);
  return sections;
}

const Section* findSection(const std::vector<Section>& sections, std::string_view name) {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found != sections.end() && found->hasBytes() ? &*found : nullptr;
}

std::string_view bytesOf(const LoadedSections& sections, std::string_view name) {
  const auto found = sections.find(name);
  return found == sections.end() ? std::string_view() : found->second.bytes;
}

std::string contentsOf(const Section& section, std::string bytes) {
  constexpr std::uint64_t compressedFlag = 0x800;
  constexpr std::uint64_t zlibFormat = 1;
  constexpr std::size_t headerSize = 24;
  if ((section.flags & compressedFlag) == 0) return bytes;
  uLongf size = numberAt(bytes, 8, 8);
  if (size > maxLoadedSize || bytes.size() < headerSize) throw MalformedFile();
  std::string contents(size, '\0');
  const std::string_view packed = std::string_view(bytes).substr(headerSize);
  const bool unpacked =
      numberAt(bytes, 0, 4) == zlibFormat
          ? ::uncompress(reinterpret_cast<Bytef*>(contents.data()), &size,
                         reinterpret_cast<const Bytef*>(packed.data()), packed.size()) == Z_OK
          : ::ZSTD_decompress(contents.data(), size, packed.data(), packed.size()) == size;
  if (!unpacked) throw MalformedFile();
  return contents;
}

}  // namespace cudap::elf
