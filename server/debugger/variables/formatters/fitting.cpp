#include "server/debugger/variables/formatters/fitting.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/formatters/generators.hpp"
#include "server/debugger/variables/formatters/natvis_expressions.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

namespace natvis = config::natvis;

class Fitter {
 public:
  Fitter(Inspector& inspector, const Registry::Match& match, const Object& object,
         Formatter& formatter)
      : inspector_(inspector),
        match_(match),
        formatter_(formatter),
        translator_(inspector, match, object, formatter) {}

  std::optional<Misfit> fit(const natvis::Type& type) {
    formatter_.builtIn = match_.type->file.empty();
    const int before = inspector_.misses();
    for (const natvis::Intrinsic& intrinsic : type.intrinsics) addIntrinsic(intrinsic);
    if (inspector_.misses() != before) return std::nullopt;

    const natvis::Element whole{"", false, type.line};
    formatter_.valid = conditionOf(type.valid).value_or("0");
    if (!type.stringView.empty() && formatter_.builtIn)
      formatter_.text = translator_.value(type.stringView);
    accept(whole);
    for (const natvis::DisplayString& display : type.displayStrings) {
      const std::optional<std::string> condition = conditionOf(display.condition);
      if (!condition) continue;
      Display fitted{*condition, partsOf(display.text)};
      if (accept(display)) formatter_.displays.push_back(std::move(fitted));
    }
    if (!type.expand) return misfit_;
    std::vector<ChildRule> rules;
    for (const natvis::Expansion& expansion : *type.expand) {
      const std::optional<std::string> condition = conditionOf(expansion.condition);
      if (!condition) continue;
      ChildRule rule = ruleOf(expansion, *condition);
      if (accept(expansion)) rules.push_back(std::move(rule));
    }
    formatter_.rules = std::move(rules);
    return misfit_;
  }

 private:
  /// Returns whether the expressions since the last call fit.
  bool accept(const natvis::Element& element) {
    const std::string error = translator_.takeError();
    if (!error.empty() && !element.optional && !misfit_) misfit_ = {element.line, error};
    return error.empty();
  }

  /// A condition on a template's arguments is decided here, and not at each stop. It is empty if it
  /// always holds, and absent if it never does.
  std::optional<std::string> conditionOf(const std::string& text) {
    const std::string condition = inspector_.folded(translator_.expression(text));
    if (condition == "0") return std::nullopt;
    return isNumeral(condition) ? "" : condition;
  }

  void addIntrinsic(const natvis::Intrinsic& intrinsic) {
    if (formatter_.find(intrinsic.name, intrinsic.parameters.size()) != nullptr) return;
    const int before = inspector_.misses();
    translator_.setParameters(intrinsic.parameters);
    Accessor accessor{intrinsic.name, intrinsic.parameters.size(),
                      translator_.expression(intrinsic.expression),
                      translator_.expression(intrinsic.condition)};
    translator_.setParameters({});
    // A later one of this name must wait until it is known whether this one fits.
    if (inspector_.misses() != before) translator_.markUndecided(intrinsic.name);
    if (accept(intrinsic) && !translator_.isUndecided(intrinsic.name))
      formatter_.accessors.push_back(std::move(accessor));
  }

  /// Splits a display string at its braces. A doubled brace stands for itself.
  std::vector<Part> partsOf(std::string_view text) {
    std::vector<Part> parts(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
      const bool doubled = text.substr(i, 2) == "{{" || text.substr(i, 2) == "}}";
      const std::size_t close = text[i] == '{' && !doubled ? closingBracket(text, i) : text.npos;
      if (close == text.npos) {
        parts.back().text += text[i];
        i += doubled ? 1 : 0;
        continue;
      }
      const std::string inner(trimmed(text.substr(i + 1, close - i - 1)));
      parts.push_back(inner == "$items" ? Part{.items = true}
                                        : Part{.value = translator_.value(inner)});
      parts.emplace_back();
      i = close;
    }
    return parts;
  }

  ChildRule ruleOf(const natvis::Expansion& expansion, const std::string& condition) {
    ChildRule rule{expansion.kind, condition, expansion.name};
    rule.strided = expansion.strided;
    rule.group = expansion.group;
    for (const std::string& size : expansion.sizes)
      rule.sizes.push_back(inspector_.folded(translator_.expression(size)));
    if (rule.isLinked()) {
      addLinks(expansion, rule);
      return rule;
    }
    rule.value = translator_.value(expansion.value);
    if (rule.kind != ChildRule::Kind::ArrayItems) return rule;
    rule.pointer = rule.value;
    rule.value = translator_.elementOf(rule.value);
    return rule;
  }

  void addLinks(const natvis::Expansion& expansion, ChildRule& rule) {
    const Object head = translator_.value(expansion.head);
    if (head.type == nullptr) return;
    rule.head = head.expression;
    translator_.setNode(head);
    rule.next = translator_.expression(expansion.next);
    rule.left = translator_.expression(expansion.left);
    rule.right = translator_.expression(expansion.right);
    rule.nodeCondition = translator_.expression(expansion.nodeCondition);
    rule.value = translator_.value(expansion.value);
    if (!expansion.name.empty()) rule.label = partsOf(expansion.name);
    if (!expansion.key.empty()) rule.key = translator_.value(expansion.key);
    rule.compare = translator_.withArguments(expansion.compare);
    translator_.setNode(std::nullopt);
  }

  Inspector& inspector_;
  const Registry::Match& match_;
  Formatter& formatter_;
  NatvisTranslator translator_;
  std::optional<Misfit> misfit_;
};

}  // namespace

std::optional<Misfit> fitFormatter(Inspector& inspector, const Registry::Match& match,
                                   const Object& object, Formatter& formatter) {
  const int before = inspector.misses();
  const std::optional<natvis::Type> type = generate(inspector, match, object);
  if (!type || inspector.misses() != before)
    return Misfit{match.type->line, "Its layout is unknown."};
  return Fitter(inspector, match, object, formatter).fit(*type);
}

}  // namespace cudap::debugger
