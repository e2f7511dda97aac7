#include "server/elf/line_table.hpp"

#include <algorithm>
#include <map>

#include "server/support/path.hpp"

namespace cudap::elf {
namespace {

using Row = LineTable::Row;

/// Takes DWARF's numbers and strings from the front of some bytes.
class DwarfCursor {
 public:
  explicit DwarfCursor(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool atEnd() const { return rest_.empty(); }
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw MalformedFile();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::uint64_t number(std::size_t width) { return numberAt(take(width), 0, width); }
  std::uint64_t leb128(bool isSigned = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = number(1);
      value |= (byte & 0x7f) << shift;
      if (byte >= 0x80) continue;
      return isSigned && byte >= 0x40 && shift < 57 ? value | ~std::uint64_t{0} << (shift + 7)
                                                    : value;
    }
    throw MalformedFile();
  }
  std::string_view string() {
    const std::string_view text = take(rest_.find('\0'));
    take(1);
    return text;
  }

 private:
  std::string_view rest_;
};

/// Reads the units of the section one by one. Section 6.2 of the DWARF standard has the format.
class LineTableReader {
 public:
  LineTableReader(const LoadedSections& sections, std::vector<std::string>& files)
      : sections_(sections), files_(files) {}

  /// Returns each sequence of rows by its first address. The linker gives the copies of an inline
  /// function that it has dropped either no address or that of the one that it has kept.
  std::map<std::uint64_t, std::vector<Row>> readAll() {
    for (DwarfCursor all(bytesOf(sections_, ".debug_line")); !all.atEnd();) {
      std::uint64_t size = all.number(4);
      offsetSize_ = size == 0xffffffff ? 8 : 4;
      if (offsetSize_ == 8) size = all.number(8);
      DwarfCursor unit(all.take(size));
      readHeader(unit);
      runProgram(unit);
    }
    return std::move(sequences_);
  }

 private:
  struct Entry {
    std::string_view path;
    std::uint64_t folder = 0;
  };

  void readHeader(DwarfCursor& unit) {
    const std::uint64_t version = unit.number(2);
    if (version >= 5) unit.take(2);
    DwarfCursor header(unit.take(unit.number(offsetSize_)));
    instructionSize_ = header.number(1);
    if (version >= 4) header.take(1);
    startsAsStatement_ = header.number(1) != 0;
    lineBase_ = static_cast<std::int8_t>(header.number(1));
    lineRange_ = header.number(1);
    argumentCounts_ = header.take(header.number(1) - 1);
    if (lineRange_ == 0) throw MalformedFile();
    const std::vector<Entry> folders =
        version >= 5 ? readEntries(header) : readOldEntries(header, /*areFiles=*/false);
    const std::vector<Entry> names =
        version >= 5 ? readEntries(header) : readOldEntries(header, /*areFiles=*/true);
    unitFiles_.clear();
    for (const Entry& name : names) {
      if (name.folder >= folders.size()) throw MalformedFile();
      const std::string path = BoardPath(folders.front().path) /
                               std::string(folders[name.folder].path) / std::string(name.path);
      const auto [known, isNew] = numbers_.try_emplace(path, files_.size());
      if (isNew) files_.push_back(path);
      unitFiles_.push_back(known->second);
    }
  }

  /// Before DWARF 5, both lists count from 1.
  static std::vector<Entry> readOldEntries(DwarfCursor& header, bool areFiles) {
    std::vector<Entry> entries(1);
    for (std::string_view path = header.string(); !path.empty(); path = header.string()) {
      entries.push_back({path, areFiles ? header.leb128() : 0});
      for (int skipped = 0; areFiles && skipped < 2; ++skipped) header.leb128();
    }
    return entries;
  }

  std::vector<Entry> readEntries(DwarfCursor& header) {
    constexpr std::uint64_t pathContent = 1;
    constexpr std::uint64_t folderContent = 2;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> formats(header.number(1));
    for (auto& [content, form] : formats) {
      content = header.leb128();
      form = header.leb128();
    }
    std::vector<Entry> entries;
    for (std::uint64_t left = header.leb128(); left > 0 && !formats.empty(); --left) {
      Entry& entry = entries.emplace_back();
      for (const auto& [content, form] : formats) {
        const Entry value = readForm(header, form);
        if (content == pathContent) entry.path = value.path;
        if (content == folderContent) entry.folder = value.folder;
      }
    }
    return entries;
  }

  Entry readForm(DwarfCursor& header, std::uint64_t form) {
    switch (form) {
      case 0x08:  // DW_FORM_string
        return {header.string()};
      case 0x0e:  // DW_FORM_strp
      case 0x1f:  // DW_FORM_line_strp
        return {stringAt(bytesOf(sections_, form == 0x0e ? ".debug_str" : ".debug_line_str"),
                         header.number(offsetSize_))};
      case 0x0f:  // DW_FORM_udata
        return {{}, header.leb128()};
      case 0x0b:  // DW_FORM_data1
        return {{}, header.number(1)};
      case 0x05:  // DW_FORM_data2
        return {{}, header.number(2)};
      case 0x1e:  // DW_FORM_data16
        return {header.take(16)};
      default:
        throw MalformedFile();
    }
  }

  void runProgram(DwarfCursor& program) {
    const std::uint64_t firstSpecial = argumentCounts_.size() + 1;
    for (state_ = {.isStatement = startsAsStatement_}; !program.atEnd();) {
      const std::uint64_t opcode = program.number(1);
      if (opcode >= firstSpecial) {
        state_.address += (opcode - firstSpecial) / lineRange_ * instructionSize_;
        state_.line += (opcode - firstSpecial) % lineRange_ + static_cast<std::uint64_t>(lineBase_);
        addRow();
      } else if (opcode == 0) {
        runExtended(DwarfCursor(program.take(program.leb128())));
      } else {
        runStandard(opcode, program);
      }
    }
  }

  void runExtended(DwarfCursor instruction) {
    const std::uint64_t opcode = instruction.number(1);
    if (opcode == 2) state_.address = instruction.number(8);  // DW_LNE_set_address
    if (opcode != 1) return;                                  // DW_LNE_end_sequence
    while (!rows_.empty() && rows_.back().address == state_.address) rows_.pop_back();
    if (!rows_.empty()) sequences_.try_emplace(rows_.front().address, rows_);
    rows_.clear();
    state_ = {.isStatement = startsAsStatement_};
  }

  void runStandard(std::uint64_t opcode, DwarfCursor& program) {
    switch (opcode) {
      case 1:  // DW_LNS_copy
        return addRow();
      case 2:  // DW_LNS_advance_pc
        state_.address += program.leb128() * instructionSize_;
        return;
      case 3:  // DW_LNS_advance_line
        state_.line += program.leb128(/*isSigned=*/true);
        return;
      case 4:  // DW_LNS_set_file
        state_.file = program.leb128();
        return;
      case 6:  // DW_LNS_negate_stmt
        state_.isStatement = !state_.isStatement;
        return;
      case 8:  // DW_LNS_const_add_pc
        state_.address += (254 - argumentCounts_.size()) / lineRange_ * instructionSize_;
        return;
      case 9:  // DW_LNS_fixed_advance_pc
        state_.address += program.number(2);
        return;
      default:
        for (auto left = numberAt(argumentCounts_, opcode - 1, 1); left > 0; --left)
          program.leb128();
    }
  }

  void addRow() {
    rows_.push_back({state_.address, state_.file < unitFiles_.size() ? unitFiles_[state_.file] : 0,
                     static_cast<std::uint32_t>(state_.line) & 0x7fffffffU,
                     state_.isStatement ? 1U : 0U});
  }

  const LoadedSections& sections_;
  std::vector<std::string>& files_;
  std::map<std::string, std::uint32_t> numbers_ = {{"", 0}};
  std::map<std::uint64_t, std::vector<Row>> sequences_;

  // These are from the present unit's header.
  std::size_t offsetSize_ = 4;
  std::uint64_t instructionSize_ = 1;
  bool startsAsStatement_ = true;
  std::int8_t lineBase_ = 0;
  std::uint64_t lineRange_ = 1;
  std::string_view argumentCounts_;
  std::vector<std::uint32_t> unitFiles_;

  struct {
    std::uint64_t address = 0;
    std::uint64_t file = 1;
    std::uint64_t line = 1;
    bool isStatement = true;
  } state_;
  std::vector<Row> rows_;
};

}  // namespace

LineTable::LineTable(const LoadedSections& sections) {
  for (const auto& [start, sequence] : LineTableReader(sections, files).readAll()) {
    const bool follows = start > (rows.empty() ? 1 : rows.back().address);
    if (follows && std::ranges::is_sorted(sequence, {}, &Row::address))
      rows.insert(rows.end(), sequence.begin(), sequence.end());
  }
}

std::span<const Row> LineTable::rowsIn(std::uint64_t start, std::uint64_t end) const {
  const auto first = std::ranges::lower_bound(rows, start, {}, &Row::address);
  return {first, std::ranges::lower_bound(first, rows.end(), end, {}, &Row::address)};
}

}  // namespace cudap::elf
