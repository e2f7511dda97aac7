#include "server/elf/call_graph.hpp"

#include <algorithm>
#include <array>

namespace cudap::elf {
namespace {

constexpr std::size_t symbolSize = 24;
constexpr std::size_t relocationSize = 24;
constexpr std::size_t stubSize = 16;
/// A program with fixed addresses has no relocations for the pointers in these sections.
constexpr std::array dataSections = {".data", ".data.rel.ro", ".rodata"};
/// A larger one is mostly tables of numbers.
constexpr std::uint64_t maxDataSize = 16 << 20;

/// Takes the lowest bits of a number for a signed one, and returns that modulo 2^64.
std::uint64_t signExtended(std::uint64_t number, unsigned bits) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(number << (64 - bits)) >>
                                    (64 - bits));
}

}  // namespace

bool CallGraph::needs(const Section& section, const Headers& headers) {
  if (std::ranges::count(dataSections, section.name) > 0)
    return headers.hasFixedAddresses() && section.size <= maxDataSize;
  constexpr std::array names = {".text",     ".symtab", ".dynsym", ".rela.dyn",
                                ".rela.plt", ".plt",    ".plt.sec"};
  return std::ranges::count(names, section.name) > 0;
}

CallGraph::CallGraph(const Headers& headers, LoadedSections sections)
    : isAarch64_(headers.machine() == 183),
      hasFixedAddresses_(headers.hasFixedAddresses()),
      text_(std::move(sections[".text"])) {
  readFunctions(bytesOf(sections, ".symtab"));
  // The PLT ends with an entry for each of its relocations, in their order.
  const LoadedSection& plt = sections[sections.contains(".plt.sec") ? ".plt.sec" : ".plt"];
  const std::vector<std::uint64_t> imports = relocatedAddresses(sections, ".rela.plt");
  for (std::size_t i = 0; i < imports.size(); ++i)
    stubs_[plt.address + plt.size - (imports.size() - i) * stubSize] = imports[i];

  const auto take = [this](std::uint64_t address) {
    if (const Function* function = functionStartingAt(address)) addressTaken_.insert(function);
  };
  std::ranges::for_each(relocatedAddresses(sections, ".rela.dyn"), take);
  for (const char* name : dataSections) {
    const std::string_view data = bytesOf(sections, name);
    for (std::size_t at = 0; at + 8 <= data.size(); at += 8) take(numberAt(data, at, 8));
  }
  for (const Function& function : functions_)
    std::ranges::for_each(referencesOf(function).addresses, take);
}

void CallGraph::readFunctions(std::string_view symbols) {
  constexpr std::uint64_t functionType = 2;
  for (std::size_t at = 0; at + symbolSize <= symbols.size(); at += symbolSize) {
    const std::uint64_t start = numberAt(symbols, at + 8, 8);
    const std::uint64_t size = numberAt(symbols, at + 16, 8);
    const std::uint64_t offset = start - text_.address;
    if ((numberAt(symbols, at + 4, 1) & 15) == functionType && size > 0 &&
        offset < text_.bytes.size() && size <= text_.bytes.size() - offset)
      functions_.push_back({start, start + size});
  }
  std::ranges::sort(functions_, {}, &Function::start);
  const auto overlaps = [](const Function& a, const Function& b) { return b.start < a.end; };
  functions_.erase(std::unique(functions_.begin(), functions_.end(), overlaps), functions_.end());
}

std::vector<std::uint64_t> CallGraph::relocatedAddresses(const LoadedSections& sections,
                                                         std::string_view name) {
  const std::string_view table = bytesOf(sections, name);
  std::vector<std::uint64_t> addresses;
  for (std::size_t at = 0; at + relocationSize <= table.size(); at += relocationSize) {
    const std::uint64_t symbol = numberAt(table, at + 12, 4);
    addresses.push_back(
        numberAt(table, at + 16, 8) +
        (symbol == 0 ? 0 : numberAt(bytesOf(sections, ".dynsym"), symbol * symbolSize + 8, 8)));
  }
  return addresses;
}

const Function* CallGraph::functionAt(std::uint64_t address) const {
  if (address - text_.address >= text_.bytes.size()) return nullptr;
  const auto next = std::ranges::upper_bound(functions_, address, {}, &Function::start);
  return next != functions_.begin() && address < std::prev(next)->end ? &*std::prev(next) : nullptr;
}

const Function* CallGraph::functionStartingAt(std::uint64_t address) const {
  const Function* function = functionAt(address);
  return function != nullptr && function->start == address ? function : nullptr;
}

std::vector<CallGraph::Call> CallGraph::callsOf(const Function& function) const {
  return referencesOf(function).calls;
}

CallGraph::References CallGraph::referencesOf(const Function& function) const {
  const std::string_view code =
      std::string_view(text_.bytes)
          .substr(function.start - text_.address, function.end - function.start);
  References found;
  if (isAarch64_) {
    scanAarch64(function, code, found);
  } else {
    scanX86(function, code, found);
  }
  return found;
}

bool CallGraph::addCall(std::uint64_t address, std::uint64_t target, References& found) const {
  const auto stub = stubs_.find(target);
  const Function* callee = functionStartingAt(stub == stubs_.end() ? target : stub->second);
  if (callee == nullptr && stub == stubs_.end()) return false;
  found.calls.push_back(
      {callee != nullptr ? Call::Kind::Direct : Call::Kind::ToOtherModule, address, callee});
  return true;
}

void CallGraph::scanAarch64(const Function& function, std::string_view code,
                            References& found) const {
  std::array<std::uint64_t, 32> pageIn{};
  for (std::size_t at = 0; at + 4 <= code.size(); at += 4) {
    const std::uint64_t word = numberAt(code, at, 4);
    const std::uint64_t address = function.start + at;
    const std::uint64_t offset = signExtended((word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3), 21);
    if ((word & 0x7c000000) == 0x14000000) {  // B and BL
      addCall(address, address + signExtended(word, 26) * 4, found);
    } else if ((word & 0xffdffc1f) == 0xd61f0000) {  // BR and BLR
      found.calls.push_back({Call::Kind::Indirect, address});
    } else if ((word & 0x9f000000) == 0x90000000) {  // ADRP
      pageIn.at(word & 31) = (address & ~std::uint64_t{0xfff}) + (offset << 12);
    } else if ((word & 0x9f000000) == 0x10000000) {  // ADR
      found.addresses.push_back(address + offset);
    } else if ((word & 0xffc00000) == 0x91000000) {  // ADD
      found.addresses.push_back(pageIn.at(word >> 5 & 31) + (word >> 10 & 0xfff));
    }
  }
}

void CallGraph::scanX86(const Function& function, std::string_view code, References& found) const {
  for (std::size_t at = 0; at + 2 <= code.size(); ++at) {
    const std::uint64_t opcode = numberAt(code, at, 1);
    const std::uint64_t operand = numberAt(code, at + 1, 1);
    const std::uint64_t address = function.start + at;
    const bool jumpsToRegister = (operand & 0xf8) == 0xe0 || (operand & 0xbf) == 0x20;
    if (opcode == 0xff && ((operand & 0x38) == 0x10 || jumpsToRegister))
      found.calls.push_back({Call::Kind::Indirect, address});
    if (at + 5 > code.size()) continue;
    const std::uint64_t number = numberAt(code, at + 1, 4);
    const std::uint64_t target = address + 5 + signExtended(number, 32);
    if ((opcode == 0xe8 || opcode == 0xe9) && addCall(address, target, found)) {
      at += 4;
    } else if ((opcode & 0xc7) == 0x05) {  // This byte makes an operand relative to RIP.
      found.addresses.push_back(target);
    }
    if (hasFixedAddresses_) found.addresses.push_back(number);
  }
}

}  // namespace cudap::elf
