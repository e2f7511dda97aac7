#include "server/board/binary/elf.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/board/binary/release.hpp"
#include "server/elf/sections.hpp"

namespace cudap::board {
namespace {

using elf::MalformedFile;
using elf::numberAt;
using elf::RangeUnavailable;
using elf::Section;

// These constants are those of <elf.h>, which macOS lacks.
constexpr std::uint64_t executableType = 2;
constexpr std::uint64_t sharedType = 3;
constexpr std::uint64_t loaderSegment = 3;
constexpr std::uint64_t dynamicSection = 6;
constexpr std::uint64_t versionNeedsSection = 0x6FFFFFFE;
constexpr std::uint64_t neededTag = 1;
constexpr std::uint64_t rpathTag = 15;
constexpr std::uint64_t runpathTag = 29;
constexpr std::uint64_t weakVersionFlag = 2;

constexpr std::uint64_t maxStringLength = 4096;
constexpr int maxStrings = 2000;

std::string cpuNamed(std::uint64_t machine) {
  switch (machine) {
    case 3:
      return "x86";
    case 40:
      return "armhf";
    case 62:
      return "x86-64";
    case 183:
      return "aarch64";
    case 190:
      return "a GPU";
    default:
      return fmt::format("CPU number {}", machine);
  }
}

class ElfReader {
 public:
  ElfReader(elf::ByteSource& file, Elf& elf) : file_(file), elf_(elf) {}

  void readAll() {
    const std::string start = readRange(file_, 0, std::min<std::uint64_t>(file_.size(), 4));
    if (start != "\177ELF") {
      elf_.kind = start.starts_with("#!") ? Elf::Kind::Script : Elf::Kind::Other;
      return;
    }
    const elf::Headers headers(file_);
    word_ = headers.wordSize();
    const std::uint64_t type = headers.type();
    const bool loadable = type == executableType || type == sharedType;
    elf_.kind = loadable ? Elf::Kind::Loadable : Elf::Kind::Object;
    elf_.cpu = cpuNamed(headers.machine());
    if (!loadable) return;
    readLoader(headers);
    sections_ = headers.readSections(file_);
    if (sections_.empty()) return;
    readDebugInfoAndKernels();
    for (const Section& section : sections_) {
      if (section.type == dynamicSection) readLibraries(section);
      if (section.type == versionNeedsSection) readVersions(section);
    }
  }

 private:
  void readLoader(const elf::Headers& headers) {
    for (const std::string& segment : headers.readSegments(file_)) {
      if (numberAt(segment, 0, 4) != loaderSegment) continue;
      elf_.loader = stringAt(numberAt(segment, word_, word_), numberAt(segment, 4 * word_, word_));
    }
  }

  void readDebugInfoAndKernels() {
    elf_.debugInfo = Elf::DebugInfo::None;
    const Section* fatbins = nullptr;
    for (const Section& section : sections_) {
      const std::string& name = section.name;
      if (name == ".debug_info" || name == ".zdebug_info") elf_.debugInfo = Elf::DebugInfo::Present;
      if (name == ".gnu_debuglink")
        elf_.debugInfo = std::max(elf_.debugInfo, Elf::DebugInfo::Separate);
      if (name == ".nv_fatbin") fatbins = &section;
    }
    elf_.device.complete = true;
    if (fatbins != nullptr) elf_.device = readFatbins(file_, fatbins->offset, fatbins->size);
  }

  void readLibraries(const Section& section) {
    const std::string entries = readRange(file_, section.offset, section.size);
    for (std::size_t at = 0; at + 2 * word_ <= entries.size(); at += 2 * word_) {
      const std::uint64_t tag = numberAt(entries, at, word_);
      const std::uint64_t value = numberAt(entries, at + word_, word_);
      if (tag == 0) break;
      if (tag == neededTag) elf_.libraries.try_emplace(linkedString(section, value));
      if (tag == rpathTag || tag == runpathTag) elf_.searchPath = linkedString(section, value);
    }
  }

  /// The section is a linked list of libraries, each with a linked list of versions.
  void readVersions(const Section& section) {
    const std::string chains = readRange(file_, section.offset, section.size);
    for (std::uint64_t library = 0, step = 1; step != 0; library += step) {
      std::vector<std::string>& versions =
          elf_.libraries[linkedString(section, numberAt(chains, library + 4, 4))];
      std::uint64_t version = library + numberAt(chains, library + 8, 4);
      for (std::uint64_t left = numberAt(chains, library + 2, 2); left > 0; --left) {
        std::string name = linkedString(section, numberAt(chains, version + 8, 4));
        if ((numberAt(chains, version + 4, 2) & weakVersionFlag) == 0) keepNewest(versions, name);
        version += numberAt(chains, version + 12, 4);
      }
      step = numberAt(chains, library + 12, 4);
    }
  }

  static void keepNewest(std::vector<std::string>& versions, const std::string& name) {
    const auto seriesOf = [](const std::string& text) { return text.substr(0, text.rfind('_')); };
    const auto same = std::ranges::find(versions, seriesOf(name), seriesOf);
    if (same == versions.end()) {
      versions.push_back(name);
    } else if (releaseAfter(*same, "_") < releaseAfter(name, "_")) {
      *same = name;
    }
  }

  [[nodiscard]] const Section& sectionAt(std::uint64_t index) const {
    if (index >= sections_.size()) throw MalformedFile();
    return sections_[index];
  }

  std::string linkedString(const Section& section, std::uint64_t offset) {
    const Section& strings = sectionAt(section.link);
    if (offset >= strings.size) throw MalformedFile();
    return stringAt(strings.offset + offset, strings.size - offset);
  }

  std::string stringAt(std::uint64_t offset, std::uint64_t maxLength) {
    if (++stringsRead_ > maxStrings) throw RangeUnavailable();
    const std::string bytes = readRange(file_, offset, std::min(maxLength, maxStringLength));
    return bytes.substr(0, bytes.find('\0'));
  }

  elf::ByteSource& file_;
  Elf& elf_;
  std::size_t word_ = 8;
  std::vector<Section> sections_;
  int stringsRead_ = 0;
};

}  // namespace

Elf readElf(elf::ByteSource& file) {
  Elf elf;
  try {
    ElfReader(file, elf).readAll();
  } catch (const RangeUnavailable&) {
    return elf;
  } catch (const MalformedFile&) {
    elf.kind = Elf::Kind::Damaged;
  }
  return elf;
}

}  // namespace cudap::board
