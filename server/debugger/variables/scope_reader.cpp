#include "server/debugger/variables/scope_reader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/cli_output/stack.hpp"
#include "mi/cli_output/values.hpp"
#include "mi/results.hpp"
#include "server/debugger/variables/elements.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

std::vector<ValueNode> registersIn(const std::string& table) {
  std::vector<ValueNode> nodes;
  // In the hex style, a register is not taken for a pointer.
  for (const auto& [name, value] : mi::registersOf(table))
    nodes.push_back({name, "$" + name, "", value, Style{Radix::Hex}});
  return nodes;
}

}  // namespace

Task<std::vector<ValueNode>> ScopeReader::locals(Context context, Style style) {
  // One query gives the types but no values of aggregates. The other gives all values but no types.
  const std::vector<Query> queries = {queries::localTypes(), queries::localValues(style)};
  const Reply frame = cache_.ask(context, queries::frameInfo());
  const std::vector<Reply> replies = cache_.ask(context, queries);
  for (const Reply& reply : replies) co_await reply.success();
  const bool isC = mi::isWrittenInC(frame.console());
  const std::vector<mi::Local> typed = mi::localsOf(replies[0].results());
  const std::vector<mi::Local> valued = mi::localsOf(replies[1].results());

  std::vector<ValueNode> nodes;
  std::map<std::string, int> seen;
  for (std::size_t i = 0; i < std::min(typed.size(), valued.size()); ++i) {
    const mi::Local& local = typed[i];
    ValueNode node{local.name, local.name, isC ? local.type : asCxxType(local.type),
                   valued[i].value.value_or(""), style};
    node.isLocal = true;
    // Inner blocks come first, and only the innermost of a name can be reached by that name.
    if (const int hiddenBy = seen[local.name]++; hiddenBy > 0) {
      node.name += hiddenBy == 1 ? " (outer)" : fmt::format(" (outer {})", hiddenBy);
      node.expression.clear();
    } else if (!local.value && ValueReader::printerFailed(replies[1])) {
      node.value.clear();  // Evaluating each one finds the printer that failed.
    }
    nodes.push_back(std::move(node));
  }
  co_return nodes;
}

Task<std::vector<ValueNode>> ScopeReader::globals(Context context, Style style) {
  if (!allGlobals_) allGlobals_ = gdb_.send(Command("-symbol-info-variables"));
  const Reply all = *allGlobals_;
  const std::vector<Query> queries = {{Command("-stack-info-frame")}, queries::localTypes()};
  const std::vector<Reply> replies = cache_.ask(context, queries);
  for (const Reply& reply : replies) co_await reply.arrival();
  co_await all.success();

  const std::vector<mi::Local> locals = mi::localsOf(replies[1].results());
  std::vector<ValueNode> nodes;
  for (const mi::Local& global :
       mi::globalsOf(all.results(), mi::frameOf(replies[0].results()["frame"]).file)) {
    const bool shadowed = std::ranges::count(locals, global.name, &mi::Local::name) > 0;
    // gdb accepts neither an ABI tag nor an anonymous namespace in an expression.
    std::string expression = global.name.substr(0, global.name.find("[abi:"));
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    if (const std::size_t at = expression.find(unnamed); at != std::string::npos)
      expression.erase(at, unnamed.size());
    nodes.push_back({expression,
                     (shadowed ? "::" : "") + cache_.features().quoteNamesIfNeeded(expression),
                     global.type, "", style});
    if (nodes.size() == maxPageSize) break;
  }
  co_return nodes;
}

Task<std::vector<ValueNode>> ScopeReader::registers(Context context, bool general) {
  std::vector<Query> queries = {{Command::console("info registers")}};
  if (!general) queries.push_back({Command::console("info all-registers")});
  const std::vector<Reply> replies = cache_.ask(context, queries);
  for (const Reply& reply : replies) co_await reply.success();
  std::vector<ValueNode> nodes = registersIn(replies.back().console());
  if (general) co_return nodes;
  const std::vector<ValueNode> shown = registersIn(replies.front().console());
  std::erase_if(nodes, [&](const ValueNode& node) {
    return std::ranges::count(shown, node.name, &ValueNode::name) > 0;
  });
  co_return nodes;
}

void ScopeReader::onAsyncRecord(const mi::Record& record) {
  if (record.text.starts_with("library-")) allGlobals_.reset();
}

}  // namespace cudap::debugger
