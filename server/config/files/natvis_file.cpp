#include "server/config/files/natvis_file.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "server/config/files/xml.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

using ExpansionKind = natvis::Expansion::Kind;

constexpr auto expansionNames = std::to_array<std::string_view>(
    {"Item", "ExpandedItem", "ArrayItems", "IndexListItems", "LinkedListItems", "TreeItems"});
constexpr auto priorityNames =
    std::to_array<std::string_view>({"Low", "MediumLow", "Medium", "MediumHigh", "High"});
/// Each pair of a size and a value becomes an expansion of its own.
constexpr std::size_t maxAlternatives = 256;

/// gdb reads an expression from one line.
std::string joinedLines(std::string_view text) {
  std::string line;
  for (const std::string_view part : linesOf(text))
    line.append(line.empty() ? "" : " ").append(trimmed(part));
  std::ranges::replace(line, '\r', ' ');
  return std::string(trimmed(line));
}

bool isTrue(const std::string& flag) { return flag == "true" || flag == "1"; }

std::string allOf(const std::string& left, const std::string& right) {
  return left.empty() || right.empty() ? left + right : fmt::format("({}) && ({})", left, right);
}

natvis::Element commonPartOf(const XmlElement& element) {
  return {joinedLines(element["Condition"]), isTrue(element["Optional"]), element.line};
}

class NatvisReader {
 public:
  NatvisReader(const std::string& file, std::vector<std::string>& notices)
      : file_(file), notices_(notices) {}

  std::vector<natvis::Type> read(const XmlElement& root) {
    if (root.name != "AutoVisualizer") refuse(root, "is not <AutoVisualizer>");
    std::vector<natvis::Type> types;
    for (const XmlElement& child : root.children) {
      if (child.name != "Type") {
        noteLacking(child);
      } else if (child["IncludeView"].empty()) {
        types.push_back(readType(child));
      }
    }
    return types;
  }

 private:
  [[noreturn]] void refuse(const XmlElement& element, const std::string& cause) const {
    throw Error(Error::Kind::Configuration,
                fmt::format("<{}> on line {} of {} {}.", element.name, element.line, file_, cause),
                "Correct the file.");
  }

  void noteLacking(const XmlElement& element) {
    if (!lacking_.insert(element.name).second) return;
    notices_.push_back(
        fmt::format("cudap lacks Natvis's <{}>, and leaves it out. It is first on line {} of {}.",
                    element.name, element.line, file_));
  }

  [[nodiscard]] std::string attributeOf(const XmlElement& element, const std::string& name) const {
    std::string text = joinedLines(element[name]);
    if (text.empty()) refuse(element, "has no " + name);
    return text;
  }

  [[nodiscard]] std::string expressionOf(const XmlElement& element) const {
    std::string text = joinedLines(element.text);
    if (text.empty()) refuse(element, "has no expression");
    return text;
  }

  natvis::Type readType(const XmlElement& element) {
    natvis::Type type;
    type.names = {attributeOf(element, "Name")};
    type.inheritable = element["Inheritable"].empty() || isTrue(element["Inheritable"]);
    type.valid = joinedLines(element["Valid"]);
    type.generator = element["Generator"];
    type.file = file_;
    type.line = element.line;
    if (const std::string priority = element["Priority"]; !priority.empty()) {
      const auto* found = std::ranges::find(priorityNames, priority);
      if (found == priorityNames.end()) refuse(element, "has an unknown Priority");
      type.priority = static_cast<int>(found - priorityNames.begin()) - 2;
    }
    for (const XmlElement& child : element.children) {
      // Nothing selects a view, so what belongs to one is never shown.
      if (!child["IncludeView"].empty()) continue;
      if (child.name == "AlternativeType") {
        type.names.push_back(attributeOf(child, "Name"));
      } else if (child.name == "DisplayString") {
        type.displayStrings.push_back({commonPartOf(child), joinedLines(child.text)});
      } else if (child.name == "StringView") {
        if (child["Condition"].empty()) type.stringView = expressionOf(child);
      } else if (child.name == "Intrinsic") {
        type.intrinsics.push_back(readIntrinsic(child));
      } else if (child.name == "Expand") {
        type.expand.emplace();
        for (const XmlElement& one : child.children) readExpansion(one, *type.expand);
      } else {
        noteLacking(child);
      }
    }
    return type;
  }

  [[nodiscard]] natvis::Intrinsic readIntrinsic(const XmlElement& element) const {
    natvis::Intrinsic intrinsic{commonPartOf(element),
                                attributeOf(element, "Name"),
                                {},
                                attributeOf(element, "Expression")};
    for (const XmlElement& parameter : element.children)
      intrinsic.parameters.push_back(attributeOf(parameter, "Name"));
    return intrinsic;
  }

  void readExpansion(const XmlElement& element, std::vector<natvis::Expansion>& expansions) {
    if (!element["IncludeView"].empty()) return;
    const auto* name = std::ranges::find(expansionNames, element.name);
    if (name == expansionNames.end()) return noteLacking(element);
    natvis::Expansion expansion;
    static_cast<natvis::Element&>(expansion) = commonPartOf(element);
    expansion.kind = static_cast<ExpansionKind>(name - expansionNames.begin());
    if (expansion.kind > ExpansionKind::ExpandedItem)
      return readItems(element, expansion, expansions);
    if (expansion.kind == ExpansionKind::Item) expansion.name = attributeOf(element, "Name");
    expansion.value = expressionOf(element);
    expansions.push_back(expansion);
  }

  void readItems(const XmlElement& element, natvis::Expansion items,
                 std::vector<natvis::Expansion>& expansions) {
    const bool isArray = items.kind == ExpansionKind::ArrayItems;
    const bool isTree = items.kind == ExpansionKind::TreeItems;
    const bool isLinked = isTree || items.kind == ExpansionKind::LinkedListItems;
    const std::string valueName = isArray ? "ValuePointer" : "ValueNode";
    std::map<std::string, std::string*> pointers;
    if (isLinked) pointers["HeadPointer"] = &items.head;
    if (isLinked && !isTree) pointers["NextPointer"] = &items.next;
    if (isTree) pointers.insert({{"LeftPointer", &items.left}, {"RightPointer", &items.right}});
    items.strided = isArray || isTrue(element["Strided"]);
    items.compare = element["Compare"];
    items.group = expansions.size() + 1;

    std::vector<const XmlElement*> sizes;
    std::vector<const XmlElement*> values;
    for (const XmlElement& child : element.children) {
      if (child.name == "Size") {
        sizes.push_back(&child);
      } else if (child.name == "InnerSize" && items.kind == ExpansionKind::IndexListItems) {
        items.sizes.push_back(expressionOf(child));
        if (items.sizes.size() > 2) refuse(child, "makes a fourth dimension");
      } else if (child.name == valueName) {
        values.push_back(&child);
      } else if (pointers.contains(child.name)) {
        *pointers.at(child.name) = expressionOf(child);
      } else {
        // Without an element such as <Rank>, the others would show the wrong items.
        return noteLacking(child);
      }
    }
    for (const auto& [name, text] : pointers) {
      if (text->empty()) refuse(element, fmt::format("has no <{}>", name));
    }
    if (values.empty()) refuse(element, fmt::format("has no <{}>", valueName));
    if (sizes.empty() && !isLinked) refuse(element, "has no <Size>");
    if (sizes.empty()) sizes.push_back(nullptr);
    if (sizes.size() * values.size() > maxAlternatives)
      refuse(element, "has over 256 pairs of a size and a value");
    for (const XmlElement* size : sizes) {
      for (const XmlElement* value : values)
        expansions.push_back(alternativeOf(items, size, *value, isLinked));
    }
  }

  [[nodiscard]] natvis::Expansion alternativeOf(natvis::Expansion items, const XmlElement* size,
                                                const XmlElement& value, bool isLinked) const {
    items.value = expressionOf(value);
    items.name = joinedLines(value["Name"]);
    items.key = joinedLines(value["Key"]);
    items.optional = items.optional || commonPartOf(value).optional;
    std::string& condition = isLinked ? items.nodeCondition : items.condition;
    condition = allOf(condition, commonPartOf(value).condition);
    if (size == nullptr) return items;
    items.sizes.insert(items.sizes.begin(), expressionOf(*size));
    items.condition = allOf(items.condition, commonPartOf(*size).condition);
    items.optional = items.optional || commonPartOf(*size).optional;
    return items;
  }

  const std::string& file_;
  std::vector<std::string>& notices_;
  std::set<std::string> lacking_;
};

}  // namespace

std::vector<natvis::Type> parseNatvis(std::string_view text, const std::string& file,
                                      std::vector<std::string>& notices) {
  return NatvisReader(file, notices).read(parseXml(text, file));
}

}  // namespace cudap::config
