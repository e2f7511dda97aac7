#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Reads the output of `disassemble`, on x86-64 and Arm.
namespace cudap::mi {

bool isCall(const std::string& instruction);

struct Call {
  /// The text has the callee's name, if gdb knows it.
  std::string instruction;
  std::uint64_t returnAddress = 0;
};
std::vector<Call> callsOf(std::string_view text);

/// Whether one call of the function can run from one address to the other. This is also true if the
/// listing does not tell, as with an indirect jump.
bool canFlow(std::string_view text, std::uint64_t from, std::uint64_t to);

/// Returns the address of each instruction.
std::set<std::uint64_t> addressesOf(std::string_view text);

/// Returns "area(int)" for "call 0x1070 <area(int)@plt>", and an empty string for an indirect call.
std::string calleeOf(const std::string& call);

}  // namespace cudap::mi
