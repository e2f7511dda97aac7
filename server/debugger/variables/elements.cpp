#include "server/debugger/variables/elements.hpp"

#include <set>

#include <fmt/core.h>

#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/expressions/searches.hpp"
#include "server/debugger/variables/formatted_values.hpp"
#include "server/debugger/variables/formatters/node_walk.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// One command passes over at most this many nodes, so that gdb is soon free for other requests.
constexpr int maxNodesSkipped = 20'000;

ValueNode rangeNode(const ValueNode& parent, std::string name, const Sequence& part) {
  ValueNode node = parent.child(std::move(name));
  node.hasChildren = true;
  node.isComplete = true;
  node.sequence = part;
  return node;
}

std::vector<ValueNode> rangesOf(const ValueNode& parent, const Sequence& whole) {
  std::int64_t size = maxUnpagedChildren;
  while (whole.length > size * maxUnpagedChildren) size *= maxUnpagedChildren;
  std::vector<ValueNode> ranges;
  for (std::int64_t done = 0; done < whole.length; done += size) {
    Sequence part = whole;
    part.first += static_cast<int>(done);
    part.length = static_cast<int>(std::min(size, whole.length - done));
    ranges.push_back(
        rangeNode(parent, fmt::format("[{}..{}]", part.first, part.first + part.length - 1), part));
  }
  return ranges;
}

std::vector<ValueNode> indexedNodes(const ValueNode& parent, const Sequence& part) {
  Recipe recipe{part.element.with(placeholder::index(0), "$arg0"), "", part.innerSizes};
  for (std::size_t i = 1; i <= part.innerSizes.size(); ++i)
    recipe.value = recipe.value.with(placeholder::index(i), placeholder::index(i - 1));
  std::vector<ValueNode> nodes;
  for (int index = part.first; index < part.first + part.length; ++index) {
    recipe.argument = std::to_string(index);
    ValueNode& node = nodes.emplace_back(parent.child(fmt::format("[{}]", index)));
    node.recipe = recipe;
    const Object element = recipe.value.with("$arg0", recipe.argument);
    if (!part.alias.empty()) node.alias = part.alias + node.name;
    if (part.innerSizes.empty()) {
      node.expression = element.expression;
      continue;
    }
    node.sequence = {element,
                     0,
                     part.innerSizes.front(),
                     {part.innerSizes.begin() + 1, part.innerSizes.end()},
                     part.strided};
  }
  return nodes;
}

/// The script skips `$arg0` nodes, prints the addresses of the next `$arg1`, and then its place.
std::vector<std::string> pageScript(const NodeWalk& walk) {
  std::vector<std::string> lines = walk.advance("$arg0");
  lines.insert(lines.end(), {"set var $cudap_wanted = $arg1", "while $cudap_wanted-- > 0"});
  for (std::string& line : walk.advance("1")) lines.push_back(std::move(line));
  lines.insert(lines.end(),
               {"if !" + walk.found(), "loop_break", "end",
                fmt::format(R"(printf "%#lx ", (long) {})", walk.node()), "end", "echo \\n"});
  for (std::string& line : walk.printPlace()) lines.push_back(std::move(line));
  return lines;
}

/// Walks on from the nearest known place. Returns the addresses, with a space after each.
Task<std::string> walkTo(Formatters& formatters, Context context, ValueNode parent, Sequence part) {
  LinkedItems& linked = *part.linked;
  const NodeWalk walk(linked.rule, 0);
  linked.places.try_emplace(0, "");
  for (;;) {
    const auto [from, place] = *std::prev(linked.places.upper_bound(part.first));
    const int skipped = std::min(part.first - from, maxNodesSkipped);
    const int wanted = from + skipped == part.first ? part.length : 0;
    // The place names no type and has only numbers, so it can be the script's first line.
    std::vector<std::string> lines = pageScript(walk);
    lines.insert(lines.begin(), {walk.start(), place.empty() ? "echo" : place});
    Query query = scriptCall(formatters, context, parent.isLocal, std::move(lines),
                             fmt::format("{} {}", skipped, wanted));
    query.recurring = parent.recurring && part.first < maxUnpagedChildren;
    const Reply reply = formatters.cache().ask(context, query);
    co_await reply.arrival();
    const std::string printed = printedByScript(reply);
    std::string_view rest = printed;
    const std::string addresses(takeField(rest, '\n'));
    if (reply.ok()) linked.places[from + skipped + wanted] = rest;
    if (wanted > 0 || !reply.ok()) co_return addresses;
  }
}

Task<std::vector<ValueNode>> linkedNodes(Formatters& formatters, Context context, ValueNode parent,
                                         Sequence part) {
  const int rest = part.length - maxUnpagedChildren;
  // One more node tells whether the list goes on.
  if (part.isOpenEnded) part.length = std::min(part.length, maxUnpagedChildren + 1);
  const std::string addresses = co_await walkTo(formatters, context, parent, part);
  const ChildRule& rule = part.linked->rule;
  const std::string pointer = fmt::format("((__typeof__({})) $arg0)", rule.head);
  Recipe recipe{rule.value.with(placeholder::node, pointer), "", {}, rule.label};
  for (Part& one : recipe.label) {
    if (one.value) one.value = one.value->with(placeholder::node, pointer);
  }
  std::vector<ValueNode> nodes;
  std::set<std::string> seen;
  std::string_view left = addresses;
  for (int index = part.first; index < part.first + part.length; ++index) {
    recipe.argument = takeField(left, ' ');
    const bool isBroken =
        recipe.argument.empty() ? !part.isOpenEnded : !seen.insert(recipe.argument).second;
    if (isBroken) {
      ValueNode& node = nodes.emplace_back(parent.child(fmt::format("[{}]", index)));
      node.value = recipe.argument.empty() ? "<the links end here, or are damaged>"
                                           : "<the links lead back to an earlier node>";
      node.isComplete = true;
    }
    if (isBroken || recipe.argument.empty()) break;
    if (part.isOpenEnded && std::ssize(nodes) == maxUnpagedChildren) {
      Sequence more = part;
      more.first = index;
      more.length = rest;
      nodes.push_back(rangeNode(parent, "[more]", more));
      break;
    }
    ValueNode& node = nodes.emplace_back(parent.child(
        fmt::format("[{}]", index), recipe.value.with("$arg0", recipe.argument).expression));
    node.recipe = recipe;
    node.index = index;
  }
  co_return nodes;
}

}  // namespace

Task<std::vector<ValueNode>> elementNodesOf(Formatters& formatters, Context context,
                                            ValueNode parent, Page page) {
  Sequence part = *parent.sequence;
  const int skipped = std::min(page.start, part.length);
  part.first += skipped;
  part.length -= skipped;
  if (page.count > 0) part.length = std::min(part.length, page.count);
  if (part.length == 0) co_return std::vector<ValueNode>();
  if (!part.isOpenEnded && part.length > (page.count > 0 ? maxPageSize : maxUnpagedChildren))
    co_return rangesOf(parent, part);
  if (!part.linked) co_return indexedNodes(parent, part);
  co_return co_await linkedNodes(formatters, context, parent, part);
}

void nameEntries(const Sequence& sequence, std::vector<ValueNode>& nodes) {
  if (!sequence.linked || sequence.linked->rule.label.empty()) return;
  LinkedItems& linked = *sequence.linked;
  const bool hasLookup = linked.rule.key && canSearch(linked.rule) && !sequence.alias.empty();
  for (ValueNode& node : nodes) {
    if (!node.recipe || node.recipe->label.empty()) continue;
    const std::string key = node.name.substr(1, node.name.size() - 2);
    const bool isLiteral = key.starts_with('"')
                               ? endOfLiteral(key, 0) == key.size()
                               : !key.empty() && key.find_first_not_of("-0123456789") == key.npos;
    if (hasLookup && isLiteral) node.alias = sequence.alias + node.name;
    const std::string name = node.name;
    for (int count = 2;
         linked.indexOfName.try_emplace(node.name, node.index).first->second != node.index; ++count)
      node.name = fmt::format("{} #{}", name, count);
  }
}

}  // namespace cudap::debugger
