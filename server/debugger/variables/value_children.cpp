// The part of ValueReader that decides which children a value has.
#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "server/debugger/variables/derived_objects.hpp"
#include "server/debugger/variables/elements.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"
#include "server/debugger/variables/value_reader.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

constexpr const char* rawViewName = "[raw]";
/// Formatters can expand each other in a circle.
constexpr int maxExpansionDepth = 8;

ValueNode itemNode(const ValueNode& parent, const ChildRule& rule) {
  const Object& value = rule.value;
  ValueNode node = parent.child(rule.name.empty() ? "value" : rule.name, value.expression);
  if (!value.format.count.empty() && !value.format.text) {
    node.expression =
        fmt::format("{}[0]@{}", asOperand(value.expression), asOperand(value.format.count));
  } else {
    node.recipe = Recipe{value};
  }
  return node;
}

ValueNode rawViewOf(const ValueNode& parent) {
  ValueNode node = parent.child(rawViewName, parent.expression);
  node.type = parent.type;
  node.value = elidedValue;
  node.alias = parent.shownExpression() + ",!";
  node.hasChildren = node.isComplete = node.rawView = true;
  return node;
}

/// A member's expression starts with its parent's, which may have a better name.
void inheritAlias(const ValueNode& parent, ValueNode& member) {
  const std::string operand = asOperand(parent.expression);
  if (!parent.alias.empty() && !parent.rawView && member.expression.starts_with(operand))
    member.alias = asOperand(parent.alias) + member.expression.substr(operand.size());
}

}  // namespace

Task<std::vector<ValueNode>> ValueReader::children(Context context, ValueNode parent, Page page) {
  return listChildrenOf(context, std::move(parent), page, 0);
}

Task<std::vector<ValueNode>> ValueReader::listChildrenOf(Context context, ValueNode parent,
                                                         Page page, int depth) {
  parent = co_await withElementsLocated(context, parent);
  std::vector<ValueNode> nodes;
  if (parent.formatted) {
    nodes = co_await formattedChildren(context, parent, page, depth);
  } else if (parent.sequence && page.elements) {
    nodes = co_await elements(context, parent, page);
    nodes = co_await fillValues(context, std::move(nodes));
  } else if (!parent.sequence && page.members) {
    nodes = co_await membersOrPointee(context, parent, page);
  }
  if (parent.sequence) nameEntries(*parent.sequence, nodes);
  co_return nodes;
}

Task<std::vector<ValueNode>> ValueReader::elements(Context context, ValueNode parent, Page page) {
  std::vector<ValueNode> nodes = co_await elementNodesOf(formatters_, context, parent, page);
  if (parent.sequence->element.type != nullptr || nodes.empty() || !nodes.front().recipe)
    co_return nodes;
  const Reply type = askType(context, parent, parent.sequence->at({}));
  co_await evaluate(context, nodes);
  co_await type.arrival();
  for (ValueNode& node : nodes) node.type = mi::whatIsOf(type.console()).type;
  co_return nodes;
}

Task<std::vector<ValueNode>> ValueReader::formattedChildren(Context context, ValueNode parent,
                                                            Page page, int depth) {
  const std::shared_ptr<const FormattedChildren> formatted = parent.formatted;
  parent.isLocal = parent.isLocal && formatted->builtIn;
  const bool onlyElements =
      parent.sequence && page.elements && (page.start > 0 || page.count > 0 || !page.members);
  std::vector<ValueNode> nodes;
  std::set<std::size_t> expanded;
  std::size_t sequences = 0;
  for (const ChildRule& rule : formatted->rules) {
    if (rule.hasItems() && sequences++ == 0) {
      std::vector<ValueNode> more;
      if (page.elements) more = co_await elements(context, parent, page);
      nodes.insert(nodes.end(), more.begin(), more.end());
    } else if (onlyElements || !page.members) {
      continue;
    } else if (rule.hasItems()) {
      ValueNode& node = nodes.emplace_back(parent.child(fmt::format("[items {}]", sequences)));
      node.sequence = formatted->sequences.at(sequences - 1);
      node.hasChildren = node.isComplete = true;
    } else {
      if (rule.kind == ChildRule::Kind::ExpandedItem) expanded.insert(nodes.size());
      nodes.push_back(itemNode(parent, rule));
    }
  }
  nodes = co_await fillValues(context, std::move(nodes));

  std::vector<ValueNode> shown;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    std::vector<ValueNode> more(1, nodes[i]);
    if (expanded.contains(i) && nodes[i].hasChildren && depth < maxExpansionDepth) {
      nodes[i].name = parent.name;
      const Page all;
      more = co_await listChildrenOf(context, nodes[i], all, depth + 1);
      std::erase_if(more, [](const ValueNode& node) { return node.rawView; });
    }
    shown.insert(shown.end(), more.begin(), more.end());
  }
  if (page.members && !onlyElements) shown.push_back(rawViewOf(parent));
  co_return onlyElements ? shown : pageOf(shown, page);
}

Task<std::vector<ValueNode>> ValueReader::membersOrPointee(Context context, ValueNode parent,
                                                           Page page) {
  const bool named = !parent.expression.empty();
  const bool isPointer = parent.isPointer() && named;
  const std::string whole = "*" + asOperand(parent.expression);
  const std::string address = isPointer ? parent.expression : "&" + asOperand(parent.expression);
  std::optional<Reply> pointee;
  std::optional<Reply> vtable;
  if (isPointer) pointee = ask(context, parent, mi::Command::evaluate(whole));
  if ((isPointer || (named && parent.type.ends_with('&'))) && !context.gpu && !parent.rawView)
    vtable = cache_.ask(context, vtableQuery(address, parent));

  if (parent.rawView) parent.style.raw = cache_.features().python;
  std::vector<ValueNode> nodes = co_await members(context, parent);
  std::optional<ValueNode> derived;
  if (vtable) derived = co_await derivedObjectOf(formatters_, context, parent, address, *vtable);
  if (derived) {
    parent = *derived;
    parent.isLocal = false;
    nodes = co_await members(context, parent);
    pointee = ask(context, parent, mi::Command::evaluate("*" + parent.expression));
    co_await pointee->arrival();
  }
  if (pointee && pointee->ok() && !printerFailed(*pointee)) {
    // For a value that has a formatter, gdb has listed the private members.
    std::vector<ValueNode> target(
        1, parent.child("*" + parent.name, "*" + asOperand(parent.expression)));
    if (contains(parent.type, "*"))
      target.front().type = trimmed(parent.type.substr(0, parent.type.rfind('*')));
    target.front().value = pointee->results()["value"].text;
    if (!target.front().value.starts_with('{') ||
        formatters_.registry().mayApply(target.front().type, target.front().value)) {
      target = co_await fillValues(context, std::move(target));
      const ValueNode& one = target.front();
      if (one.formatted || one.sequence || !one.hasChildren || one.isPointer())
        co_return pageOf(target, page);
    }
  }
  for (ValueNode& node : nodes) {
    node.isLocal = parent.isLocal;
    inheritAlias(parent, node);
    if (!parent.rawView || node.expression.empty()) continue;
    // Only the object itself is raw.
    node.style.raw = false;
    node.object.reset();
  }
  std::vector<ValueNode> wanted = pageOf(nodes, page);
  nodes = co_await fillValues(context, std::move(wanted));
  for (ValueNode& node : nodes) {
    if (node.firstChild > 0) node.value.clear();
  }
  co_return nodes;
}

}  // namespace cudap::debugger
