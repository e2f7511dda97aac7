#include "server/debugger/modules/code_index.hpp"

#include <algorithm>
#include <unordered_set>

namespace cudap::debugger {
namespace {

using CallKind = elf::CallGraph::Call::Kind;
using Row = elf::LineTable::Row;

/// Each breakpoint costs gdb time, and has it read the debug information of that source file.
constexpr std::size_t maxCallbacks = 100;
constexpr std::size_t maxEntries = 300;
constexpr std::size_t maxIndirectCallers = 50;

std::uint64_t addressOf(std::uint64_t address) { return address; }
std::uint64_t addressOf(const std::pair<const std::uint64_t, std::uint64_t>& range) {
  return range.first;
}

/// The nearest code is as a rule from the same source file.
template <class Sorted>
void keepNearest(Sorted& items, std::uint64_t address, std::size_t count) {
  const auto distance = [&](const auto& item) {
    return std::max(addressOf(item), address) - std::min(addressOf(item), address);
  };
  while (items.size() > count) {
    const bool firstIsFurther = distance(*items.begin()) > distance(*items.rbegin());
    items.erase(firstIsFurther ? items.begin() : std::prev(items.end()));
  }
}

/// As in gdb, the prologue ends at the second row. In optimised code, that has the first's address.
std::uint64_t endOfPrologue(std::span<const Row> rows) {
  return rows[rows.size() > 1 ? 1 : 0].address;
}

}  // namespace

CodeIndex::CodeIndex(const elf::Headers& headers, elf::LoadedSections sections,
                     const LibraryCode& library)
    : lines_(sections), calls_(headers, std::move(sections)) {
  for (const std::string& file : lines_.files)
    isUsers_.push_back(!file.empty() && !library.has(file));
  for (const elf::Function& function : calls_.functions()) {
    const Rows rows = rowsOf(&function);
    if (!rows.empty() && isUsers(rows.front())) filesAtUsersStarts_.merge(filesAtStart(rows));
  }
  Search search;
  search.pending.assign(calls_.addressTaken().begin(), calls_.addressTaken().end());
  finish(search);
  callbacks_ = std::move(search.ways.entries);
}

CodeIndex::Rows CodeIndex::rowsOf(const elf::Function* function) const {
  return function == nullptr ? Rows() : lines_.rowsIn(function->start, function->end);
}

WaysIn CodeIndex::waysFrom(const std::vector<mi::Frame>& frames, bool hasOtherModules) const {
  Search search;
  std::set<int> lines;
  for (const mi::Frame& frame : frames) lines.insert(frame.line);
  for (const mi::Frame& frame : frames) {
    const elf::Function* function = calls_.functionAt(frame.address);
    const Rows rows = rowsOf(function);
    if (!rows.empty() && isUsers(rows.front())) {
      addLine(*function, lines, search);
    } else {
      search.pending.push_back(function);
    }
  }
  finish(search);

  WaysIn& ways = search.ways;
  const std::uint64_t here = frames.empty() ? 0 : frames.front().address;
  keepNearest(ways.entries, here, maxEntries);
  std::set<std::uint64_t> callbacks;
  if (search.reachesCallbacks) callbacks = callbacks_;
  keepNearest(callbacks, here, maxCallbacks);
  ways.entries.merge(callbacks);
  const bool hasAllCallbacks = callbacks_.size() <= maxCallbacks && !hasOtherModules;
  keepNearest(ways.indirectCallers, here, hasAllCallbacks ? 0 : maxIndirectCallers);
  return ways;
}

void CodeIndex::addLine(const elf::Function& function, const std::set<int>& lines,
                        Search& search) const {
  const Rows rows = rowsOf(&function);
  std::set<std::uint32_t> files;
  for (const Row& row : rows) files.insert(row.file);
  addInlinedUserCode(rows, lines, search);
  bool hasUnknownCallee = false;
  for (const auto& call : calls_.callsOf(function)) {
    const auto next = std::ranges::upper_bound(rows, call.address, {}, &Row::address);
    const Row& row = next == rows.begin() ? *next : *std::prev(next);
    if (isUsers(row) && !lines.contains(static_cast<int>(row.line))) continue;
    hasUnknownCallee = hasUnknownCallee || call.callee == nullptr;
    // gdb's own step follows the calls that the user's line makes itself.
    const Rows callee = rowsOf(call.callee);
    const bool gdbFollows =
        call.kind == CallKind::Indirect ||
        (!callee.empty() && isUsers(callee.front()) && filesAtStart(callee).empty());
    if (!isUsers(row) || !gdbFollows) search.pending.push_back(call.callee);
    if (!callee.empty()) files.insert(callee.front().file);
  }
  for (const std::uint32_t file : files) {
    if (file != 0 && !isUsers_[file] && !(hasUnknownCallee && filesAtUsersStarts_.contains(file)))
      search.ways.libraryFiles.insert(lines_.files[file]);
  }
}

std::set<std::uint32_t> CodeIndex::filesAtStart(Rows rows) const {
  std::set<std::uint32_t> files;
  for (const Row& row : rows) {
    if (row.address != rows.front().address) break;
    if (!isUsers(row)) files.insert(row.file);
  }
  return files;
}

void CodeIndex::addInlinedUserCode(Rows rows, const std::set<int>& exceptLines,
                                   Search& search) const {
  bool followsLibrary = false;
  for (const Row& row : rows) {
    if (row.isStatement == 0) continue;
    if (isUsers(row) && followsLibrary && !exceptLines.contains(static_cast<int>(row.line)))
      search.ways.entries.insert(row.address);
    followsLibrary = !isUsers(row);
  }
}

void CodeIndex::finish(Search& search) const {
  std::unordered_set<const elf::Function*> seen;
  while (!search.pending.empty()) {
    const elf::Function* function = search.pending.back();
    search.pending.pop_back();
    if (!seen.insert(function).second) continue;
    const Rows rows = rowsOf(function);
    if (rows.empty()) {
      search.reachesCallbacks = true;
    } else if (isUsers(rows.front())) {
      search.ways.entries.insert(endOfPrologue(rows));
      // gdb shows a library's line there, so the step must go on to the next row of the user's.
      const auto later = std::ranges::find_if(rows, [&](const Row& row) {
        return row.address != rows.front().address && isUsers(row);
      });
      if (later != rows.end() && !filesAtStart(rows).empty())
        search.ways.entries.insert(later->address);
    } else {
      addInlinedUserCode(rows, {}, search);
      for (const auto& call : calls_.callsOf(*function)) {
        search.pending.push_back(call.callee);
        if (call.kind == CallKind::Indirect)
          search.ways.indirectCallers[endOfPrologue(rows)] = function->end;
      }
    }
  }
}

}  // namespace cudap::debugger
