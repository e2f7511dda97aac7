#include "server/debugger/variables/formatted_values.hpp"

#include <charconv>
#include <limits>

#include <fmt/core.h>

#include "mi/cli_output/types.hpp"
#include "mi/cli_output/values.hpp"
#include "mi/errors.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/formatters/summary_script.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// A node's script prints its label if it has one, the states of its formatter's rules, and its
/// summary. gdb escapes this character in any value, so it can end each of the first two.
constexpr char scriptFieldEnd = '\037';

struct NodeScript {
  Object object;
  const Formatter* formatter = nullptr;
  std::vector<std::string> lines = {};
  bool changesText = false;
  bool isPlainC = false;
};

/// For each rule that applies, this prints its index, its sizes and a semicolon. A full stop
/// follows the last.
void addRuleStates(SummaryScript& script, const Formatter& formatter, const Object& object) {
  if (!formatter.rules || formatter.rules->empty()) return;
  const std::vector<ChildRule>& rules = *formatter.rules;
  SummaryScript::Branches branches(script);
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const ChildRule& rule = rules[i];
    if (branches.add(within(rule.condition, object))) {
      script.text(fmt::format("{} ", i));
      for (const std::string& size : rule.sizes) {
        script.number("%ld", within(size, object));
        script.text(" ");
      }
      script.text(";");
    }
    if (rule.group == 0 || i + 1 == rules.size() || rules[i + 1].group != rule.group)
      branches.end();
  }
  script.text(".");
}

NodeScript scriptFor(Inspector& inspector, const ValueNode& node, int textLimit) {
  const Recipe recipe = node.recipe.value_or(Recipe{{node.expression, node.expression}});
  NodeScript result{recipe.value};
  Object& object = result.object;
  const bool isKnown = object.type != nullptr;
  // What is learnt about the type must also hold for the objects that have an address.
  if (!isKnown && isOfHistoryValue(object.probe))
    object.probe = fmt::format("({{__typeof__({})}} 0)", object.probe);
  if (!isKnown) object.type = inspector.typeOf(recipe.value.probe, node.type);
  if (object.type == nullptr || object.type->is(Type::Kind::Other)) return result;

  SummaryScript script(inspector, textLimit, node.style.outputRadix() == 10);
  for (const Part& part : recipe.label) {
    script.text(part.text);
    if (part.value) script.value(*part.value, 1);
  }
  if (!recipe.label.empty()) {
    script.text({&scriptFieldEnd, 1});
    // A failure after this must not take the label's end with it.
    script.command("");
  }
  if (recipe.sizes.empty()) result.formatter = inspector.formatterOf(object);
  const bool mayBeDamaged = result.formatter != nullptr && !result.formatter->valid.empty();
  if (mayBeDamaged) {
    script.command(fmt::format("if !({})", within(result.formatter->valid, object)));
    script.text(fmt::format("{}{}", scriptFieldEnd, notConstructed));
    script.command("else");
    script.skipRootCheck();
  }
  if (result.formatter != nullptr) addRuleStates(script, *result.formatter, object);
  script.text({&scriptFieldEnd, 1});
  std::vector<std::string> sizes;
  sizes.reserve(recipe.sizes.size());
  for (const int size : recipe.sizes) sizes.push_back(std::to_string(size));
  if (sizes.empty()) script.value(object);
  if (!sizes.empty()) script.array(object, sizes, 0);
  if (mayBeDamaged) script.command("end");
  result.lines = script.takeLines();
  result.changesText = isKnown || script.usesFormatter() || node.value == elidedValue;
  result.isPlainC = script.isPlainC();
  return result;
}

/// Returns nothing if a size cannot be that of a sound object.
std::optional<Sequence> sequenceOfRule(const ChildRule& rule, std::string_view sizes) {
  std::vector<int> shape;
  while (!trimmed(sizes).empty()) {
    const std::string_view word = takeField(sizes, ' ');
    int size = -1;
    std::from_chars(word.data(), word.data() + word.size(), size);
    if (size < 0) return std::nullopt;
    shape.push_back(size);
  }
  Sequence sequence{rule.value};
  // A pixel of one channel is a number, and not a list of one.
  if (shape.size() == 3 && shape.back() == 1) {
    sequence.element = rule.value.with(placeholder::index(2), "0");
    shape.pop_back();
  }
  sequence.isOpenEnded = shape.empty();
  sequence.length = shape.empty() ? std::numeric_limits<int>::max() : shape.front();
  if (!shape.empty()) sequence.innerSizes.assign(shape.begin() + 1, shape.end());
  sequence.strided = rule.strided;
  if (rule.isLinked()) sequence.linked = std::make_shared<LinkedItems>(LinkedItems{rule});
  return sequence;
}

void setChildren(ValueNode& node, const Formatter& formatter, const Object& object,
                 std::string_view states) {
  const auto children = std::make_shared<FormattedChildren>();
  children->builtIn = formatter.builtIn;
  children->typeName = object.type->name;
  // A damaged object opens too, for its raw view.
  node.hasChildren = !formatter.rules->empty() && !states.ends_with('.');
  while (contains(states, ";")) {
    std::string_view state = takeField(states, ';');
    const auto index = static_cast<std::size_t>(mi::integerOf(takeField(state, ' ')).value_or(-1));
    if (index >= formatter.rules->size()) break;
    ChildRule rule = (*formatter.rules)[index].within(object);
    const std::optional<Sequence> sequence =
        rule.hasItems() ? sequenceOfRule(rule, state) : std::nullopt;
    node.hasChildren = node.hasChildren || !sequence || sequence->length > 0;
    if (rule.hasItems() && !sequence) continue;
    if (sequence) children->sequences.push_back(*sequence);
    children->rules.push_back(std::move(rule));
  }
  node.sequence.reset();
  if (!children->sequences.empty()) {
    Sequence& first = children->sequences.front();
    if (formatter.builtIn && first.innerSizes.empty() && !hasRepeatedKeys(object.type->name))
      first.alias = asOperand(node.shownExpression());
    node.sequence = first;
  }
  node.formatted = children;
}

std::string summaryOrError(std::string_view printed, const Reply& reply) {
  std::string summary = finishSummary(printed);
  if (reply.ok()) return summary;
  if (summary.empty()) return "<" + reply.error() + ">";
  const auto open = std::ranges::count(summary, '{') - std::ranges::count(summary, '}');
  return summary + "<unreadable>" +
         std::string(static_cast<std::size_t>(std::max<std::ptrdiff_t>(open, 0)), '}');
}

void readScriptOutput(ValueNode& node, const NodeScript& script, const Reply& reply) {
  const Formatter* formatter = script.formatter;
  // gdb prints the rest of a struct after a member that it cannot read.
  if (!reply.ok() && formatter == nullptr && node.value.starts_with('{') &&
      mi::containsMessage(reply.error(), mi::Message::OptimizedOut))
    return;
  if (!reply.ok() && isOfHistoryValue(node.expression) && node.value.starts_with('{')) return;
  const std::string printed = printedByScript(reply);
  std::string_view rest = printed;
  const bool hasLabel = node.recipe && !node.recipe->label.empty();
  const std::string label = hasLabel ? finishSummary(takeField(rest, scriptFieldEnd)) : "";
  const std::string_view states = takeField(rest, scriptFieldEnd);
  if (!label.empty()) node.name = label;
  node.value = summaryOrError(rest, reply);
  node.isFinal = true;

  const Type& type = *script.object.type;
  const Object object = script.object.with("$arg0", node.recipe ? node.recipe->argument : "");
  if (node.type.empty() && (!node.recipe || node.recipe->sizes.empty()))
    node.type = trimmed(shortTypeName(type.name) + " " + type.declarator);
  if (formatter != nullptr && formatter->rules) setChildren(node, *formatter, object, states);
  const Format& format = object.format;
  node.isComplete = formatter != nullptr || format.text || format.float16 != Format::Float16::None;
  if (type.is(Type::Kind::Class) && !node.formatted && !node.sequence) node.hasChildren = true;
  if (!format.count.empty() && !format.text) node.isComplete = true;
}

}  // namespace

Query scriptCall(Formatters& formatters, const Context& context, bool isPlainC,
                 std::vector<std::string> lines, const std::string& argument, Style style) {
  // A prefetched script may meet a kernel's variable of the same name, on which 11.8 can crash.
  const int release = formatters.cache().features().cudaRelease;
  if (release != 0 && release < 1200 && !context.gpu) {
    lines.insert(lines.begin(), "if $_isvoid($R0)");
    lines.emplace_back("end");
  }
  // In C++, GDB 14 takes a third of a millisecond for each member's name. In C it takes none.
  style.inC = isPlainC && !context.gpu && release >= 1207 && release < 1300;
  return {mi::Command::console(formatters.define(lines) + " " + argument), "", true, style};
}

std::string printedByScript(const Reply& reply) {
  return mi::withoutLanguageWarning(reply.console());
}

Task<> applyFormatters(Formatters& formatters, Context context, std::vector<ValueNode*> nodes) {
  if (nodes.empty()) co_return;
  Inspector inspector(formatters, context, nodes.front()->recurring);
  const int textLimit =
      nodes.front()->style.whole ? Style::maxTextLength : formatters.cache().settings().textLimit();
  std::vector<std::shared_ptr<const NodeScript>> scripts;
  const std::function<void()> attempt = [&] {
    scripts.clear();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const std::optional<Recipe>& recipe = nodes[i]->recipe;
      const bool isLikeLast = i > 0 && recipe && nodes[i - 1]->recipe &&
                              !recipe->argument.empty() &&
                              recipe->value.expression == nodes[i - 1]->recipe->value.expression;
      scripts.push_back(
          isLikeLast ? scripts.back()
                     : std::make_shared<NodeScript>(scriptFor(inspector, *nodes[i], textLimit)));
    }
  };
  co_await inspector.settle(attempt);

  std::vector<Query> queries;
  std::vector<std::size_t> asked;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const ValueNode& node = *nodes[i];
    if (!scripts[i]->changesText) continue;
    queries.push_back(scriptCall(formatters, context, scripts[i]->isPlainC && node.isLocal,
                                 scripts[i]->lines, node.recipe ? node.recipe->argument : "",
                                 node.style));
    queries.back().recurring = node.recurring;
    asked.push_back(i);
  }
  const std::vector<Reply> replies = formatters.cache().ask(context, queries);
  for (std::size_t i = 0; i < replies.size(); ++i) {
    co_await replies[i].arrival();
    readScriptOutput(*nodes[asked[i]], *scripts[asked[i]], replies[i]);
  }
}

}  // namespace cudap::debugger
