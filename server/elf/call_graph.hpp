#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/elf/sections.hpp"

namespace cudap::elf {

struct Function {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// Which function of a program or library calls which, for aarch64 and x86-64.
///
/// x86-64's instructions are not decoded, but found by their bytes. So there may be calls that the
/// code does not have, and a call's own address is never a place for a breakpoint.
class CallGraph {
 public:
  struct Call {
    enum class Kind { Direct, Indirect, ToOtherModule };
    Kind kind = Kind::Direct;
    std::uint64_t address = 0;
    /// This is set for a direct call.
    const Function* callee = nullptr;
  };

  /// Whether the constructor uses that section.
  static bool needs(const Section& section, const Headers& headers);
  /// Throws MalformedFile.
  CallGraph(const Headers& headers, LoadedSections sections);

  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }
  /// Returns null if the address is in no function.
  [[nodiscard]] const Function* functionAt(std::uint64_t address) const;
  /// A jump to another function counts as a call.
  [[nodiscard]] std::vector<Call> callsOf(const Function& function) const;
  /// Returns the functions whose address the code or the data holds, as a virtual table does.
  [[nodiscard]] const std::set<const Function*>& addressTaken() const { return addressTaken_; }

 private:
  struct References {
    std::vector<Call> calls;
    std::vector<std::uint64_t> addresses;
  };

  void readFunctions(std::string_view symbols);
  /// Returns the address that each relocation gives, which is 0 for another module's symbol.
  static std::vector<std::uint64_t> relocatedAddresses(const LoadedSections& sections,
                                                       std::string_view name);
  [[nodiscard]] const Function* functionStartingAt(std::uint64_t address) const;
  [[nodiscard]] References referencesOf(const Function& function) const;
  void scanAarch64(const Function& function, std::string_view code, References& found) const;
  void scanX86(const Function& function, std::string_view code, References& found) const;
  /// Returns whether the target is a function or its entry in the PLT.
  bool addCall(std::uint64_t address, std::uint64_t target, References& found) const;

  bool isAarch64_;
  bool hasFixedAddresses_;
  LoadedSection text_;
  /// These are in the order of their addresses.
  std::vector<Function> functions_;
  /// The address of each entry of the PLT, and of the function that it leads to, or else 0.
  std::map<std::uint64_t, std::uint64_t> stubs_;
  std::set<const Function*> addressTaken_;
};

}  // namespace cudap::elf
