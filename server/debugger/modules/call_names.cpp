#include "server/debugger/modules/call_names.hpp"

#include <algorithm>
#include <map>

#include "server/debugger/variables/expression.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// Returns the names before an argument list, in the order in which those lists close.
std::vector<std::string> calledNamesIn(std::string_view line) {
  std::multimap<std::size_t, std::string> byEnd;
  for (std::size_t at = 0; at < line.size() && !line.substr(at).starts_with("//");) {
    const std::string_view rest = line.substr(at);
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, isNameCharacter));
    const bool isLiteral = rest.front() == '"' || rest.front() == '\'';
    at = isLiteral ? endOfLiteral(line, at) : at + std::max<std::size_t>(name.size(), 1);
    const bool isStatement = name == "if" || name == "while" || name == "for" || name == "switch" ||
                             name == "return" || name == "assert";
    if (!name.empty() && !isStatement && !isKeyword(name) && line.substr(at).starts_with('('))
      byEnd.emplace(closingBracket(line, at), name);
  }
  std::vector<std::string> names;
  for (auto& [end, name] : byEnd) names.push_back(std::move(name));
  return names;
}

}  // namespace

void nameIndirectCalls(std::vector<std::string>& callees, std::string_view sourceLine) {
  std::vector<std::string> names = calledNamesIn(sourceLine);
  for (const std::string& callee : callees) {
    const auto own = std::ranges::find_if(
        names, [&](const std::string& name) { return withName(callee, name, "") != callee; });
    if (own != names.end()) names.erase(own);
  }
  // The compiler chooses the order of calls that do not depend on each other, so several indirect
  // calls can be told apart only by their place.
  const auto count = std::ranges::count(callees, "");
  std::string all;
  for (const std::string& name : names) all += (all.empty() ? "" : " or ") + name;
  const bool isChain = count == std::ssize(names) && !contains(sourceLine, ",");
  auto next = names.begin();
  for (std::string& callee : callees) {
    if (callee.empty())
      callee = names.empty() ? "a call through a pointer" : isChain ? *next++ : all;
  }
}

}  // namespace cudap::debugger
