#include "server/debugger/variables/formatters/formatter.hpp"

#include <algorithm>

#include "server/debugger/variables/expression.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {

std::string textOfOwner(const Object& owner, const std::string& expression) {
  const bool isCopied = owner.type != nullptr && owner.type->needsCopy &&
                        !contains(expression, std::string("&") + placeholder::self);
  return isCopied ? copyOf(owner.expression, owner.type->isReference) : asOperand(owner.expression);
}

std::string copyOf(const std::string& object, bool isReference) {
  return std::string(isReference ? "({*&" : "({") + asOperand(object) + "}[0])";
}

std::string within(const std::string& expression, const Object& owner) {
  return withName(expression, placeholder::self, textOfOwner(owner, expression));
}

Object Object::within(const Object& owner) const {
  Object part = with(placeholder::self, textOfOwner(owner, expression));
  part.probe = withName(probe, placeholder::self, asOperand(owner.probe));
  return part;
}

Object Object::with(const std::string& name, const std::string& text) const {
  Object filled = *this;
  filled.expression = withName(expression, name, asOperand(text));
  filled.format.count = withName(format.count, name, asOperand(text));
  return filled;
}

ChildRule ChildRule::within(const Object& owner) const {
  ChildRule rule = *this;
  for (std::string* text :
       {&rule.condition, &rule.head, &rule.next, &rule.left, &rule.right, &rule.nodeCondition})
    *text = debugger::within(*text, owner);
  for (std::string& size : rule.sizes) size = debugger::within(size, owner);
  rule.value = value.within(owner);
  if (pointer) rule.pointer = pointer->within(owner);
  if (key) rule.key = key->within(owner);
  for (Part& part : rule.label) {
    if (part.value) part.value = part.value->within(owner);
  }
  return rule;
}

const Accessor* Formatter::find(const std::string& name, std::size_t arity) const {
  const auto found = std::ranges::find_if(accessors, [&](const Accessor& accessor) {
    return accessor.name == name && accessor.arity == arity;
  });
  return found == accessors.end() ? nullptr : &*found;
}

}  // namespace cudap::debugger
