#include "server/debugger/variables/members.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using Varobj = mi::VariableObject;

bool isArray(const Varobj& object) { return !object.dynamic && object.value.starts_with('['); }
bool isBase(const Varobj& child) { return child.label == child.type; }
bool isUnnamed(const Varobj& child) { return child.label.starts_with("<anonymous"); }

bool isAggregate(const Varobj& object) {
  return object.dynamic || isArray(object) || object.value.ends_with("{...}");
}

std::string memberOf(const ValueNode& parent, const std::string& name, bool ofCopy) {
  const bool viaOwner = !parent.owner.empty() && std::ranges::count(parent.hidden, name) == 0;
  const std::string& holder = viaOwner ? parent.owner : parent.expression;
  if (holder.empty()) return {};
  const bool isPointer = !viaOwner && parent.isPointer();
  if (!ofCopy) return asOperand(holder) + (isPointer ? "->" : ".") + name;
  return copyOf(isPointer ? "*" + asOperand(holder) : holder, contains(parent.type, "&")) + "." +
         name;
}

void nameMember(Inspector& inspector, ValueNode& node, const ValueNode& parent,
                const Varobj& object, const Varobj& child, const std::vector<Varobj>& siblings) {
  const std::string whole = parent.expression.empty() || !parent.isPointer()
                                ? parent.expression
                                : "*" + asOperand(parent.expression);
  if (isArray(object)) {
    node.name = "[" + child.label + "]";
    if (!whole.empty()) node.expression = asOperand(whole) + node.name;
  } else if (child.label.starts_with('*')) {
    node.name = "*" + parent.name;
    node.expression = whole;
  } else if (isUnnamed(child)) {
    node.owner = parent.owner.empty() ? whole : parent.owner;
    node.hidden = parent.hidden;
  } else if (isBase(child)) {
    const std::string base = whole.empty() ? "" : inspector.spell(child.type).value_or("");
    if (!base.empty()) node.expression = fmt::format("*({} *) &{}", base, asOperand(whole));
    // Among several bases a name may be ambiguous, so their members are reached through the cast.
    if (std::ranges::count_if(siblings, isBase) > 1) return;
    node.owner = parent.owner.empty() ? whole : parent.owner;
    node.hidden = parent.hidden;
    for (const Varobj& sibling : siblings) node.hidden.push_back(sibling.label);
  } else {
    // Only an aggregate is read by its expression.
    node.expression = memberOf(parent, child.label, inspector.needsCopies() && isAggregate(child));
    if (isBaseInKernel(child.label)) node.name = demangled(child.label);
  }
}

}  // namespace

std::vector<ValueNode> memberNodesOf(Inspector& inspector, const ValueNode& parent,
                                     const Varobj& object, const std::vector<Varobj>& children,
                                     const VarobjPath& path) {
  const std::size_t rootSize = object.name.size() - path.suffix.size();
  // A map's printer gives keys and values in turn.
  const std::size_t stride = object.hint == "map" ? 2 : 1;
  std::vector<ValueNode> nodes;
  for (std::size_t i = stride - 1; i < children.size(); i += stride) {
    const Varobj& child = children[i];
    ValueNode node = parent.child(child.label);
    node.type = child.type;
    node.value = child.value;
    node.object = {path.root, path.listings, child.name.substr(rootSize)};
    if (stride == 2) node.name = "[" + formatValue(children[i - 1].value) + "]";
    if (!object.dynamic) nameMember(inspector, node, parent, object, child, children);

    const bool aggregate = isAggregate(child);
    node.hasChildren = child.dynamic ? child.hint != "string" : child.childCount > 0 && aggregate;
    // gdb's value of an aggregate's object is only "{...}", so the node is evaluated later.
    if (aggregate && !node.expression.empty()) node.value.clear();
    if (isArray(child) && child.childCount > 0 && !node.expression.empty()) {
      node.sequence = Sequence::of(node.expression, child.childCount);
    }
    nodes.push_back(std::move(node));
  }
  return nodes;
}

}  // namespace cudap::debugger
