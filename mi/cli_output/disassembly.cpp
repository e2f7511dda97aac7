#include "mi/cli_output/disassembly.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "mi/results.hpp"

namespace cudap::mi {
namespace {

std::string mnemonicOf(const std::string& instruction) {
  std::istringstream words(instruction);
  std::string word;
  words >> word;
  if (word == "bnd" || word == "notrack" || word == "addr32" || word == "repz") words >> word;
  return word;
}

/// A line of the listing looks like "=> 0x11d4 <+13>:\tcall   0x1070 <f@plt>".
std::vector<Instruction> listingOf(std::string_view text) {
  std::vector<Instruction> listing;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = line.find("0x");
    const std::size_t colon = line.find(":\t");
    if (colon == std::string::npos || start >= colon) continue;
    Instruction& instruction = listing.emplace_back();
    instruction.address = parseAddress(line.substr(start)).value_or(0);
    instruction.text = line.substr(colon + 2);
  }
  return listing;
}

}  // namespace

bool isCall(const std::string& instruction) {
  constexpr std::array mnemonics = {"call",  "callq",  "bl",    "blr",   "blx",
                                    "blraa", "blraaz", "blrab", "blrabz"};
  return std::ranges::find(mnemonics, mnemonicOf(instruction)) != mnemonics.end();
}

std::vector<Call> callsOf(std::string_view text) {
  std::vector<Call> calls;
  const std::vector<Instruction> listing = listingOf(text);
  for (std::size_t i = 1; i < listing.size(); ++i) {
    if (isCall(listing[i - 1].text)) calls.push_back({listing[i - 1].text, listing[i].address});
  }
  return calls;
}

bool canFlow(std::string_view text, std::uint64_t from, std::uint64_t to) {
  const std::vector<Instruction> listing = listingOf(text);
  std::map<std::uint64_t, std::size_t> unvisited;
  for (std::size_t i = 0; i < listing.size(); ++i) unvisited[listing[i].address] = i;
  if (!unvisited.contains(from) || !unvisited.contains(to)) return true;
  for (std::vector<std::uint64_t> due = {from}; !due.empty();) {
    const auto next = unvisited.extract(due.back());
    due.pop_back();
    if (next.empty()) continue;
    if (next.key() == to) return true;
    const std::string& instruction = listing[next.mapped()].text;
    const std::string word = mnemonicOf(instruction);
    const bool always = word.starts_with("jmp") || word == "b" || word.starts_with("br");
    if (always || word.starts_with('j') || word.starts_with("b.") || word.starts_with("cb") ||
        word.starts_with("tb")) {
      const std::string_view operands =
          std::string_view(instruction).substr(0, instruction.find(" <"));
      const std::optional<std::uint64_t> target =
          parseAddress(operands.substr(operands.find_last_of(" \t") + 1));
      if (!target || operands.find_first_of("*[") != std::string_view::npos) return true;
      due.push_back(*target);
    }
    if (!always && !word.starts_with("ret") && next.mapped() + 1 < listing.size())
      due.push_back(listing[next.mapped() + 1].address);
  }
  return false;
}

std::set<std::uint64_t> addressesOf(std::string_view text) {
  std::set<std::uint64_t> addresses;
  for (const Instruction& instruction : listingOf(text)) addresses.insert(instruction.address);
  return addresses;
}

std::string calleeOf(const std::string& call) {
  const std::size_t open = call.find('<');
  if (open == std::string::npos || !call.ends_with('>')) return "";
  const std::string name = call.substr(open + 1, call.size() - open - 2);
  return name.substr(0, name.find("@plt"));
}

}  // namespace cudap::mi
