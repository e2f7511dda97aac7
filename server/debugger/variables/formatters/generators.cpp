#include "server/debugger/variables/formatters/generators.hpp"

#include <fmt/ranges.h>

#include "server/debugger/variables/formatters/type_names.hpp"

namespace cudap::debugger {
namespace {

using NatvisType = config::natvis::Type;

void addDisplay(NatvisType& type, const std::string& text, const std::string& condition = {}) {
  config::natvis::DisplayString& display = type.displayStrings.emplace_back();
  display.condition = condition;
  display.text = text;
}

void addIntrinsic(NatvisType& type, const std::string& name, const std::string& expression) {
  config::natvis::Intrinsic& intrinsic = type.intrinsics.emplace_back();
  intrinsic.name = name;
  intrinsic.expression = expression;
}

void addItem(NatvisType& type, const std::string& name, const std::string& value,
             const std::string& condition = {}) {
  config::natvis::Expansion& item = type.expand->emplace_back();
  item.condition = condition;
  item.name = name;
  item.value = value;
}

/// Each element of a tuple is in a base class of its own, whose first argument is its index.
void findTupleElements(Inspector& inspector, const Object& tuple, const Object& part,
                       std::map<int, std::string>& elements) {
  const Object whole = part.within(tuple);
  std::vector<Object> inner = inspector.basesOf(whole);
  const std::vector<mi::Field>& fields = part.type->fields;
  const std::string_view name = lastNameOf(part.type->name);
  if (name.starts_with("_Head_base<") || name.starts_with("__tuple_leaf<")) {
    // An empty element is a base class, and not a member.
    const bool isMember = !fields.empty() && !isBaseInKernel(fields.front().name);
    elements[std::stoi(templateArgumentsOf(name).front())] =
        isMember ? part.expression + "." + fields.front().name
                 : (inner.empty() ? part : inner.front().within(part)).expression;
    return;
  }
  if (!fields.empty() && fields.front().name == "__base_")
    inner.push_back(inspector.partOf(whole, std::string(placeholder::self) + ".__base_"));
  for (const Object& one : inner) {
    if (one.type != nullptr) findTupleElements(inspector, tuple, one.within(part), elements);
  }
}

bool generateTuple(Inspector& inspector, const Object& object, NatvisType& type) {
  std::map<int, std::string> elements;
  findTupleElements(inspector, object, {placeholder::self, placeholder::self, object.type},
                    elements);
  std::vector<std::string> shown;
  for (const auto& [index, expression] : elements) {
    addIntrinsic(type, fmt::format("_{}", index), expression);
    shown.push_back(fmt::format("{{_{}()}}", index));
    addItem(type, fmt::format("[{}]", index), fmt::format("_{}()", index));
  }
  addDisplay(type, fmt::format("({})", fmt::join(shown, ", ")));
  return elements.size() == templateArgumentsOf(object.type->name).size();
}

void generateVariant(const Object& object, std::size_t count, NatvisType& type) {
  const bool isCuda = object.type->name.starts_with("cuda::");
  std::string rest = isCuda ? "__impl_.__data" : "_M_u";
  for (std::size_t i = 0; i < count; ++i, rest += isCuda ? ".__tail" : "._M_rest") {
    const std::string call = fmt::format("_{}()", i);
    const std::string holds = fmt::format("index() == {}", i);
    // libstdc++ may keep the value in an array of bytes.
    addIntrinsic(
        type, fmt::format("_{}", i),
        isCuda ? rest + ".__head.__value" : fmt::format("*($T{} *) &{}._M_first", i + 1, rest));
    addDisplay(type, fmt::format("index={} {{{}}}", i, call), holds);
    addItem(type, "value", call, holds);
  }
  addDisplay(type, "valueless");
}

void generateDuration(const std::vector<std::string>& arguments, NatvisType& type) {
  static const std::map<std::string, std::string> units = {
      {"1/1000000000", "ns"}, {"1/1000000", "µs"}, {"1/1000", "ms"}, {"1/1", "s"},
      {"60/1", "min"},        {"3600/1", "h"},     {"86400/1", "d"}};
  const std::string ratio =
      fmt::format("{}/{}", std::stoll(arguments.at(1)), std::stoll(arguments.at(2)));
  addDisplay(type, "{count()} " + (units.contains(ratio) ? units.at(ratio) : "× " + ratio + " s"));
}

bool generateVector(const Object& object, NatvisType& type) {
  std::vector<std::string> shown;
  std::string_view names = "xyzw";
  for (const mi::Field& field : object.type->fields) {
    if (field.name != names.substr(0, 1)) return false;
    names.remove_prefix(1);
    shown.push_back("{" + field.name + "}");
    addItem(type, field.name, field.name);
  }
  addDisplay(type, fmt::format("({})", fmt::join(shown, ", ")));
  return !shown.empty();
}

}  // namespace

std::optional<NatvisType> generate(Inspector& inspector, const Registry::Match& match,
                                   const Object& object) {
  NatvisType type = *match.type;
  if (type.generator.empty() || !type.file.empty()) return type;
  type.expand.emplace();
  bool fits = true;
  if (type.generator == "tuple") fits = generateTuple(inspector, object, type);
  if (type.generator == "vector") fits = generateVector(object, type);
  if (type.generator == "variant") generateVariant(object, match.arguments.size(), type);
  if (type.generator == "duration") generateDuration(match.arguments, type);
  return fits ? std::optional(type) : std::nullopt;
}

}  // namespace cudap::debugger
