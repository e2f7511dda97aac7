#include "server/debugger/execution/returned_value.hpp"

#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// Takes gdb's description of a function's type, such as "type = char *(int)".
std::string resultTypeIn(const Reply& reply) {
  const std::string_view type = mi::whatIsOf(reply.console()).type;
  return std::string(trimmed(type.substr(0, type.find('('))));
}

}  // namespace

Task<std::string> readReturnedValue(StopCache& cache, Context top, std::uint64_t address) {
  // Only the symbol has the parameters that tell overloads apart.
  const Reply symbol = cache.ask(top, once(fmt::format("info symbol {:#x}", address)));
  co_await symbol.arrival();
  const std::string& text = symbol.console();
  const std::string name = text.substr(0, std::min(text.find(" + "), text.find(" in section ")));
  const std::vector<Query> queries = {once("whatis '" + name + "'"), once("ptype '" + name + "'"),
                                      once("output $_isvoid($rax)")};
  const std::vector<Reply> replies = cache.ask(top, queries);
  for (const Reply& reply : replies) co_await reply.arrival();
  const std::string declared = resultTypeIn(replies[0]);
  const std::string type = declared.ends_with('*') ? declared : resultTypeIn(replies[1]);
  const bool isFloat = type == "float" || type == "double";
  const bool isWhole = !type.empty() && type != "void" && !contains(type, "float") &&
                       !contains(type, "double") && type.find_first_of("{&_") == std::string::npos;
  if (!isFloat && !isWhole && !type.ends_with('*')) co_return "";

  const bool isArm = replies[2].console() == "1";
  std::string place = isArm ? "$x0" : "$rax";
  if (type == "bool") place += " & 1";
  if (type == "float") place = isArm ? "$s0.f" : "$xmm0.v4_float[0]";
  if (type == "double") place = isArm ? "$d0.f" : "$xmm0.v2_double[0]";
  const Reply printed = cache.ask(top, once(fmt::format("print ({}) ({})", type, place)));
  co_await printed.arrival();
  co_return std::string(mi::historyNameOf(printed.console()));
}

}  // namespace cudap::debugger
