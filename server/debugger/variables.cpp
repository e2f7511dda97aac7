#include "server/debugger/variables.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "server/common/text.hpp"
#include "server/debugger/display.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

Command listChildren(const std::string& object) {
  return Command("-var-list-children", "--all-values").argument(object);
}

Command pathOf(const std::string& object) {
  return Command("-var-info-path-expression").argument(object);
}

bool isArray(const mi::VariableObject& object) { return object.value.starts_with('['); }

bool isText(const mi::VariableObject& object) {
  return isArray(object) &&
         (object.type.starts_with("char [") || object.type.starts_with("const char ["));
}

/// gdb puts the members of a C++ class under nodes without a type, named after their access.
bool isAccessGroup(const mi::VariableObject& object) { return object.type.empty(); }

/// gdb will not print a value of over 64 KiB, although its parts can be read.
bool isTooLarge(const std::string& text) { return contains(text, "max-value-size"); }

template <class Item>
std::vector<Item> pageOf(const std::vector<Item>& items, int start, int count) {
  const auto first = items.begin() + std::min<std::ptrdiff_t>(start, std::ssize(items));
  return {first,
          count == 0 ? items.end() : first + std::min<std::ptrdiff_t>(count, items.end() - first)};
}

}  // namespace

int Variables::locals(const Context& context) {
  snapshot_.requireCurrent(context);
  return nodes_.add({context, {}, {}, {}});
}

Task<std::vector<Variable>> Variables::children(int handle, Page page) {
  Node node = nodes_.at(handle);
  if (node.lineage.empty()) {
    if (!page.members) co_return std::vector<Variable>();
    const std::vector<Variable> all = co_await listLocals(node.context);
    co_return pageOf(all, page.start, page.count);
  }
  if (!node.object) {
    const Reply created = snapshot_.ask(node.context, node.lineage).back();
    co_await created.success(Error::Kind::Expression);
    node.object = mi::variableObjectOf(created.results());
  }
  const bool array = isArray(*node.object);
  if (!(array ? page.elements : page.members)) co_return std::vector<Variable>();
  Task<std::vector<Variable>> listing = array ? listElements(node, page) : listMembers(node, page);
  co_return co_await std::move(listing);
}

Task<std::vector<Variable>> Variables::listLocals(Context context) {
  // One query gives types but no aggregates' values, the other values but no types.
  const std::vector<Reply> replies =
      snapshot_.ask(context, {Snapshot::localTypes(), Snapshot::localValues()});
  for (const Reply& reply : replies) co_await reply.success();
  const std::vector<mi::Local> typed = mi::localsOf(replies[0].results());
  const std::vector<mi::Local> valued = mi::localsOf(replies[1].results());

  std::vector<Variable> variables;
  std::map<std::string, int> seen;
  for (std::size_t i = 0; i < std::min(typed.size(), valued.size()); ++i) {
    const mi::Local& local = typed[i];
    const std::string value = valued[i].value.value_or("");
    Variable variable{
        local.name, isTooLarge(value) ? "{...}" : readableValue(value), local.type, 0, {}};
    // Inner blocks come first, and only the innermost of a name can be reached by that name.
    if (const int hiddenBy = seen[local.name]++; hiddenBy > 0) {
      variable.name += hiddenBy == 1 ? " (outer)" : fmt::format(" (outer {})", hiddenBy);
    } else if (!local.value || hasInside(local.type, variable.value)) {
      variable.children = nodes_.add(root(context, local.name, /*recurring=*/true));
      variable.length = arrayLengthOf(local.type);
    }
    variables.push_back(std::move(variable));
  }
  co_return variables;
}

Task<std::vector<Variable>> Variables::listMembers(Node node, Page page) {
  // The access groups are listed on spec, which saves a round trip.
  std::vector<Command> commands = {listChildren(node.object->name)};
  for (const char* access : {".public", ".protected", ".private"}) {
    commands.push_back(listChildren(node.object->name + access));
  }
  const std::vector<Reply> replies = co_await ask(node, commands);
  co_await replies.front().success(Error::Kind::Expression);

  std::vector<Node> members;
  for (const Reply& reply : replies) {
    for (Node& member : childNodes(node, commands, reply)) {
      if (!isAccessGroup(*member.object)) members.push_back(std::move(member));
    }
  }
  co_return co_await present(pageOf(members, page.start, page.count));
}

Task<std::vector<Variable>> Variables::listElements(Node node, Page page) {
  const int length = node.object->childCount;
  Range range = node.range.value_or(Range{0, length});
  const int skipped = std::min(page.start, range.count);
  range = {range.start + skipped, range.count - skipped};
  if (page.count > 0) range.count = std::min(range.count, page.count);
  if (range.count == 0) co_return std::vector<Variable>();
  if (range.count > (page.count > 0 ? largestPage : mostUnpaged)) co_return rangesOf(node, range);

  std::vector<Node> elements;
  if (length > mostUnpaged) {
    elements = co_await pickElements(node, range);
  } else {
    const std::vector<Command> commands(1, listChildren(node.object->name));
    const std::vector<Reply> replies = co_await ask(node, commands);
    co_await replies.front().success(Error::Kind::Expression);
    elements = pageOf(childNodes(node, commands, replies.front()), range.start, range.count);
  }
  for (int index = range.start; Node & element : elements) {
    element.object->label = fmt::format("[{}]", index++);
  }
  co_return co_await present(std::move(elements));
}

Task<std::vector<Variables::Node>> Variables::pickElements(Node array, Range range) {
  const std::vector<Command> askPath(1, pathOf(array.object->name));
  const std::vector<Reply> path = co_await ask(array, askPath);
  co_await path.front().success(Error::Kind::Expression);

  std::vector<Node> elements;
  std::vector<Query> queries;
  for (int index = range.start; index < range.start + range.count; ++index) {
    const std::string element =
        fmt::format("({})[{}]", path.front().results()["path_expr"].text, index);
    elements.push_back(root(array.context, element, array.lineage.front().recurring));
    queries.push_back(elements.back().lineage.front());
  }
  const std::vector<Reply> created = snapshot_.ask(array.context, queries);
  for (std::size_t i = 0; i < created.size(); ++i) {
    co_await created[i].success(Error::Kind::Expression);
    elements[i].object = mi::variableObjectOf(created[i].results());
  }
  co_return elements;
}

std::vector<Variable> Variables::rangesOf(const Node& node, Range range) {
  std::int64_t size = mostUnpaged;
  while (range.count > size * mostUnpaged) size *= mostUnpaged;
  std::vector<Variable> ranges;
  for (std::int64_t done = 0; done < range.count; done += size) {
    Node part = node;
    const Range span{range.start + static_cast<int>(done),
                     static_cast<int>(std::min(size, range.count - done))};
    part.range = span;
    ranges.push_back({fmt::format("[{}..{}]", span.start, span.start + span.count - 1), "", "",
                      nodes_.add(std::move(part)), span.count});
  }
  return ranges;
}

Task<std::vector<Variable>> Variables::present(std::vector<Node> nodes) {
  // A variable object gives only the length of a character array, so its text is asked for apart.
  std::vector<std::pair<Node*, Reply>> texts;
  for (Node& node : nodes) {
    if (!isText(*node.object)) continue;
    const Query path{pathOf(node.object->name), "", node.lineage.front().recurring};
    texts.emplace_back(&node, snapshot_.ask(node.context, {path}).front());
  }
  for (auto& [node, reply] : texts) {
    co_await reply.arrival();
    const Query value{Command::evaluate(reply.results()["path_expr"].text), "",
                      node->lineage.front().recurring};
    reply = snapshot_.ask(node->context, {value}).front();
  }
  std::map<const Node*, std::string> textOf;
  for (const auto& [node, reply] : texts) {
    co_await reply.arrival();
    if (reply.ok()) textOf[node] = reply.results()["value"].text;
  }

  std::vector<Variable> variables;
  variables.reserve(nodes.size());
  for (const Node& node : nodes) {
    variables.push_back(
        shown(node, textOf.contains(&node) ? textOf.at(&node) : node.object->value));
  }
  co_return variables;
}

Task<std::optional<Variable>> Variables::read(Context context, std::string expression,
                                              bool recurring) {
  if (assigns(expression)) co_return std::nullopt;
  Node node = root(context, expression, recurring);
  // The variable object knows the type, but hides errors and the values of aggregates.
  const std::vector<Reply> replies = snapshot_.ask(
      context, {node.lineage.front(), {Command::evaluate(expression), "", recurring}});
  const Reply& printed = replies.back();
  for (const Reply& reply : replies) co_await reply.arrival();
  if (contains(printed.error(), "Writing to memory is not allowed") ||
      contains(printed.error(), "may-call-functions")) {
    co_return std::nullopt;
  }
  if (!isTooLarge(printed.error())) co_await printed.success(Error::Kind::Expression);

  node.object = mi::variableObjectOf(replies.front().results());
  co_return shown(node, printed.ok() ? printed.results()["value"].text : "{...}");
}

Variable Variables::shown(const Node& node, const std::string& value) {
  const mi::VariableObject& object = *node.object;
  Variable variable{
      object.label, value.empty() ? "<unreadable>" : readableValue(value), object.type, 0, {}};
  if (object.childCount > 0 && (isArray(object) || hasInside(object.type, object.value))) {
    variable.children = nodes_.add(node);
    if (isArray(object)) variable.length = object.childCount;
  }
  return variable;
}

Task<std::vector<Reply>> Variables::ask(Node node, std::vector<Command> commands) {
  std::vector<Query> queries = node.lineage;
  for (const Command& command : commands)
    queries.push_back({command, "", node.lineage.front().recurring});
  std::vector<Reply> replies = snapshot_.ask(node.context, queries);
  for (const Reply& reply : replies) co_await reply.arrival();
  replies.erase(replies.begin(), replies.begin() + std::ssize(node.lineage));
  co_return replies;
}

Variables::Node Variables::root(const Context& context, const std::string& expression,
                                bool recurring) {
  return {context, {snapshot_.variableObject(context, expression, recurring)}, {}, {}};
}

std::vector<Variables::Node> Variables::childNodes(const Node& parent,
                                                   const std::vector<Command>& listedBy,
                                                   const Reply& reply) {
  Node child{parent.context, parent.lineage, {}, {}};
  for (const Command& command : listedBy)
    child.lineage.push_back({command, "", parent.lineage.front().recurring});
  std::vector<Node> nodes;
  for (mi::VariableObject& object : mi::childrenOf(reply.results())) {
    child.object = std::move(object);
    nodes.push_back(child);
  }
  return nodes;
}

}  // namespace cudap::debugger
