#include "server/debugger/variables/expressions/accessors.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/expressions/searches.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// A longer literal is compared by a loop.
constexpr std::size_t maxInlineComparison = 64;

const ChildRule* itemsOf(const Formatter& formatter) {
  if (!formatter.rules) return nullptr;
  const auto found = std::ranges::find_if(*formatter.rules, &ChildRule::hasItems);
  return found == formatter.rules->end() || !found->condition.empty() ? nullptr : &*found;
}

/// Returns an accessor that follows from a container's items or a string's text.
std::optional<Accessor> impliedAccessor(const Formatter& formatter, const Call& call) {
  const ChildRule* items = itemsOf(formatter);
  const std::size_t arity = call.arguments.size();
  const std::string index = placeholder::index(0);
  std::string size;
  std::string element;
  if (formatter.text) {
    size = formatter.text->format.count;
    element = fmt::format("{}[{}]", asOperand(formatter.text->expression), index);
  } else if (items != nullptr && items->sizes.size() == 1) {
    size = items->sizes.front();
    if (!items->isLinked()) element = items->value.expression;
  } else if (const Accessor* own = formatter.find("size", 0)) {
    size = own->expression;
  } else {
    return std::nullopt;
  }
  size = asOperand(size);
  if (call.name == "operator[]" && arity == 1 && !element.empty()) {
    // A string's subscript may name its terminator.
    const std::string check =
        fmt::format("(unsigned long) {} {} {}", index, formatter.text ? "<=" : "<", size);
    return Accessor{call.name, 1, element, call.addressed ? "" : check};
  }
  // The user's own classes may mean something else by these names.
  if (!formatter.builtIn) return std::nullopt;
  if (call.name == "at" && arity == 1 && !element.empty())
    return Accessor{call.name, 1, element, fmt::format("(unsigned long) {} < {}", index, size)};
  if (arity != 0) return std::nullopt;
  if (call.name == "size" || call.name == "length")
    return Accessor{call.name, 0, "(unsigned long) " + size};
  if (call.name == "empty") return Accessor{call.name, 0, size + " == 0"};
  if (element.empty()) return std::nullopt;
  if (call.name == "data" && (formatter.text || items->pointer))
    return Accessor{call.name, 0, "&" + asOperand(withName(element, index, "0"))};
  if (call.name != "front" && call.name != "back") return std::nullopt;
  const std::string at = call.name == "front" ? "0" : fmt::format("({} - 1)", size);
  return Accessor{call.name, 0, withName(element, index, at), size + " != 0"};
}

std::string failureOf(const Formatter& formatter, const Call& call) {
  if (!call.arguments.empty() || formatter.find("operator bool", 0) == nullptr)
    return "an index is out of range";
  return formatter.find("has_value", 0) != nullptr ? "an optional is empty" : "a pointer is null";
}

class AccessorCall {
 public:
  AccessorCall(const RewriteScope& scope, const Object& object, const Formatter& formatter,
               const CheckedText& operand, RewrittenExpression& whole)
      : scope_(scope), object_(object), formatter_(formatter), operand_(operand), whole_(whole) {}

  std::optional<CheckedText> expand(const Call& call) {
    if (call.name == "operator==") return compare(call.arguments.front());
    const ChildRule* items = itemsOf(formatter_);
    if (items != nullptr && items->key && call.arguments.size() == 1) {
      if (std::optional<CheckedText> found = search(*items, call)) return found;
    }
    const Accessor* own = formatter_.find(call.name, call.arguments.size());
    if (own == nullptr && formatter_.builtIn &&
        (call.name == "operator[]" || call.name == "coeff" || call.name == "coeffRef"))
      own = formatter_.find("operator()", call.arguments.size());
    if (own != nullptr && own->name.starts_with('_') && formatter_.builtIn && !scope_.inFormatter)
      return std::nullopt;
    const std::optional<Accessor> accessor =
        own != nullptr ? *own : impliedAccessor(formatter_, call);
    return accessor ? fill(*accessor, call, failureOf(formatter_, call)) : std::nullopt;
  }

 private:
  /// The check comes first, and holds the checks of the operand and the arguments.
  std::optional<CheckedText> fill(Accessor accessor, const Call& call, const std::string& failure) {
    const auto self = [&](const std::string& text) {
      return textOfOwner({text, "", object_.type}, accessor.expression);
    };
    std::map<std::string, std::string> plain = {{placeholder::self, self(operand_.plain)}};
    std::map<std::string, std::string> checked = {{placeholder::self, self(operand_.checked)}};
    std::vector<CheckedText> inputs = {operand_};
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      plain[placeholder::index(i)] = asOperand(call.arguments[i].plain);
      checked[placeholder::index(i)] = asOperand(call.arguments[i].checked);
      inputs.push_back(call.arguments[i]);
    }
    // What has an effect must be evaluated once.
    for (const auto& [name, text] : plain) {
      if (!mayHaveEffects(text)) continue;
      if (accessor.expression.find(name) != accessor.expression.rfind(name)) return std::nullopt;
      accessor.condition.clear();
    }
    const std::string value = asOperand(withNames(accessor.expression, plain));
    if (accessor.condition.empty())
      return CheckedText(value, asOperand(withNames(accessor.expression, checked)));
    whole_.failures.insert(failure);
    std::string checks;
    for (const CheckedText& input : inputs) {
      if (input.checked != input.plain) checks += asOperand(input.checked) + ", ";
    }
    return CheckedText(value, fmt::format("({}1 / !!({}), {})", checks,
                                          withNames(accessor.condition, plain), value));
  }

  /// Returns the bytes of a literal or of a string object, if the text is one.
  std::optional<TextView> textOf(const CheckedText& text) {
    if (text.plain.starts_with('"') && endOfLiteral(text.plain, 0) == text.plain.size())
      return TextView{withAsciiLiterals(text.plain),
                      fmt::format("(sizeof({}) - 1)", withAsciiLiterals(text.plain))};
    if (text.plain.empty() || std::isdigit(static_cast<unsigned char>(text.plain.front())) != 0)
      return std::nullopt;
    Object object = scope_.objectOf(whole_.probeFor(text.plain));
    object.expression = text.checked;
    return textOf(object);
  }

  std::optional<TextView> textOf(const Object& object) {
    const Formatter* formatter = scope_.inspector->accessorsOf(object);
    if (formatter != nullptr && formatter->text && formatter->text->type->name == "char") {
      const Object text = formatter->text->within(object);
      return TextView{asOperand(text.expression), asOperand(text.format.count)};
    }
    const bool isCString = object.type != nullptr && object.type->name == "char" &&
                           (object.type->declarator == "*" || object.type->is(Type::Kind::Array));
    return isCString ? std::optional(TextView{asOperand(object.expression), ""}) : std::nullopt;
  }

  std::optional<CheckedText> compare(const CheckedText& other) {
    if (other.plain == "nullptr") {
      const Accessor* truth = formatter_.find("operator bool", 0);
      return truth == nullptr ? std::nullopt
                              : fill({"", 0, "!" + asOperand(truth->expression)}, {}, "");
    }
    if (!formatter_.text || formatter_.text->type->name != "char") return std::nullopt;
    const std::string& literal = other.plain;
    if (literal.starts_with('"') && endOfLiteral(literal, 0) == literal.size() &&
        !contains(literal, "\\") && literal.size() <= maxInlineComparison + 2) {
      // With no loop, this can be a breakpoint's condition, which gdb tests by itself.
      std::string test =
          fmt::format("{} == {}", asOperand(formatter_.text->format.count), literal.size() - 2);
      for (std::size_t i = 1; i + 1 < literal.size(); ++i) {
        test +=
            fmt::format(" && (unsigned char) {}[{}] == {}", asOperand(formatter_.text->expression),
                        i - 1, static_cast<unsigned char>(literal[i]));
      }
      return fill({"", 0, test}, {}, "");
    }
    Object own = object_;
    own.expression = operand_.checked;
    const std::optional<TextView> left = textOf(own);
    const std::optional<TextView> right = textOf(other);
    if (!left || !right) return std::nullopt;
    const std::string result = addResult();
    addComparison(whole_.prelude, *left, *right, result);
    return CheckedText(fmt::format("({} == 0)", result));
  }

  std::optional<CheckedText> search(const ChildRule& items, const Call& call) {
    const bool isMulti = hasRepeatedKeys(object_.type->name);
    const bool tests = call.name == "contains" || (call.name == "count" && !isMulti);
    if (!tests &&
        (items.label.empty() || isMulti || (call.name != "operator[]" && call.name != "at")))
      return std::nullopt;
    Object owner = object_;
    owner.expression = operand_.checked;
    Search wanted{items.within(owner), call.arguments.front().checked};
    const int before = scope_.inspector->misses();
    const Object nodeKey = wanted.items.key->with(placeholder::node, searchedNode);
    const bool isClass = nodeKey.type->is(Type::Kind::Class);
    if (isClass) wanted.nodeText = textOf(nodeKey);
    if (isClass) wanted.keyText = textOf(call.arguments.front());
    if (scope_.inspector->misses() != before) return std::nullopt;
    // gdb's own call of the operator would insert the key.
    if ((isClass && !(wanted.nodeText && wanted.keyText)) || !canSearch(wanted.items)) {
      throw Error(Error::Kind::Expression,
                  "cudap can look up only numbers and strings, under a standard comparison.",
                  "Open the container to find the entry.");
    }
    const std::string result = addResult();
    addSearch(whole_.prelude, wanted, result);
    if (tests)
      return CheckedText(fmt::format(
          fmt::runtime(call.name == "count" ? "(({} != 0) + 0)" : "({} != 0)"), result));
    const std::string node = fmt::format("((__typeof__({})) {})", items.head, result);
    return fill(
        {"", 0, withName(items.value.expression, placeholder::node, node), result + " != 0"}, {},
        "a key is not in its map");
  }

  std::string addResult() {
    // Several expressions of one logpoint run one after the other, so they can share names.
    return whole_.results.emplace_back(fmt::format("$cudap_result{}", whole_.results.size()));
  }

  const RewriteScope& scope_;
  const Object& object_;
  const Formatter& formatter_;
  const CheckedText& operand_;
  RewrittenExpression& whole_;
};

}  // namespace

std::optional<CheckedText> callAccessor(const RewriteScope& scope, const Object& object,
                                        const CheckedText& operand, const Call& call,
                                        RewrittenExpression& whole) {
  const int before = scope.inspector->misses();
  const Formatter* formatter = scope.inspector->accessorsOf(object);
  std::optional<CheckedText> result;
  if (formatter != nullptr && (!formatter->inherited || scope.inFormatter))
    result = AccessorCall(scope, object, *formatter, operand, whole).expand(call);
  // cuda-gdb 13.2 crashes as it looks for one of Eigen's overloads.
  if (!result && scope.inspector->misses() == before && call.name == "operator()" &&
      object.type->name.starts_with("Eigen::")) {
    throw Error(Error::Kind::Expression,
                fmt::format("cudap cannot index {} with {}.", object.type->name,
                            counted(std::ssize(call.arguments), "argument")),
                "Give a row and a column of a Matrix, an Array, a Map, a Ref or a Transform.");
  }
  return result;
}

std::string explainSearch(const RewrittenExpression& expression, const Reply& failed) {
  if (contains(failed.console(), searchTooLong))
    return fmt::format("The search was given up after {} entries.", maxSearchLength);
  return expression.explain(failed.error());
}

}  // namespace cudap::debugger
