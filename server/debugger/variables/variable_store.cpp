#include "server/debugger/variables/variable_store.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "mi/results.hpp"
#include "server/debugger/breakpoints/watched_frame.hpp"
#include "server/debugger/cuda/inspection/built_ins.hpp"
#include "server/debugger/cuda/inspection/tree.hpp"
#include "server/debugger/memory/addresses.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

/// A radix that the user has written wins over the editor's.
Radix radixOf(Radix written, bool hex) {
  return written == Radix::Natural && hex ? Radix::Hex : written;
}

Query numberQuery(const std::string& expression) {
  return once(fmt::format("output/x (unsigned long long) ({})", expression));
}

/// Returns how many debug registers the range needs, but counts no further than one too many.
int registersFor(std::uint64_t address, std::uint64_t size) {
  int count = 0;
  for (; size > 0 && count <= Watchable::registers; ++count) {
    std::uint64_t piece = 8;
    while (piece > size || address % piece != 0) piece /= 2;
    address += piece;
    size -= piece;
  }
  return count;
}

/// Returns a pointer type that gdb knows in every frame, and that prints the value well if it can.
std::string frameIndependentType(const ValueNode& node, std::uint64_t size) {
  if (node.isPointer()) return "void **";
  constexpr std::array builtIn = {"bool",  "char",   "double",   "float", "int",     "long",
                                  "short", "signed", "unsigned", "const", "volatile"};
  std::istringstream words(node.type);
  bool plain = !node.type.empty();
  for (std::string word; words >> word;) plain = plain && std::ranges::count(builtIn, word) > 0;
  if (plain) return node.type + " *";
  if (size == 4 || size == 8) return size == 4 ? "unsigned int *" : "unsigned long long *";
  return fmt::format("unsigned char (*)[{}]", size);
}

}  // namespace

void VariableStore::setFeatures(const GdbFeatures& features) {
  listsGlobals_ = features.listsGlobals;
}

void VariableStore::reset(const std::string& returned, const Context& returnedIn) {
  parents_.clear();
  lvalues_.clear();
  returned_ = returned;
  returnedIn_ = returnedIn;
}

std::vector<Scope> VariableStore::scopes(const Context& context) {
  cache_.requireCurrent(context);
  std::vector<Scope> scopes;
  const auto add = [&](Scope::Kind kind, Parent::Kind parent) {
    scopes.push_back({kind, parents_.add({context, parent})});
  };
  add(Scope::Kind::Locals, Parent::Kind::Locals);
  if (context.gpu) {
    add(Scope::Kind::BuiltIns, Parent::Kind::BuiltIns);
    add(Scope::Kind::Warp, Parent::Kind::Warp);
  } else if (listsGlobals_) {
    add(Scope::Kind::Globals, Parent::Kind::Globals);
  }
  add(Scope::Kind::Registers, Parent::Kind::Registers);
  if (!cache_.gpu().kernels().empty()) add(Scope::Kind::Gpu, Parent::Kind::Gpu);
  return scopes;
}

Task<std::vector<Variable>> VariableStore::children(int handle, Page page) {
  const Parent parent = parents_.at(handle);
  const std::vector<ValueNode> nodes = co_await list(parent, page);
  std::vector<Variable> variables;
  variables.reserve(nodes.size() + 1);
  for (const ValueNode& node : nodes) variables.push_back(toVariable(parent, node));
  if (parent.kind == Parent::Kind::Registers && !parent.context.gpu && page.members &&
      page.count == 0) {
    variables.push_back({"Floating point and vector", "", "",
                         parents_.add({parent.context, Parent::Kind::MoreRegisters})});
  }
  co_return variables;
}

Task<std::vector<ValueNode>> VariableStore::list(Parent parent, Page page) {
  parent.node.style.radix = radixOf(parent.radix, page.hex);
  std::vector<ValueNode> nodes;
  if (parent.node.branch || parent.kind == Parent::Kind::BuiltIns ||
      parent.kind == Parent::Kind::Warp || parent.kind == Parent::Kind::Gpu) {
    if (page.members) nodes = co_await listGpuChildren(parent);
    co_return pageOf(nodes, page);
  }
  if (parent.kind == Parent::Kind::Value)
    co_return co_await values_.children(parent.context, parent.node, page);
  if (page.members) nodes = co_await listScope(parent, parent.node.style);
  nodes = pageOf(nodes, page);
  co_return co_await values_.fillValues(parent.context, std::move(nodes));
}

Task<std::vector<ValueNode>> VariableStore::listScope(Parent parent, Style style) {
  const Context& context = parent.context;
  if (parent.kind == Parent::Kind::Globals) co_return co_await scopes_.globals(context, style);
  if (parent.kind != Parent::Kind::Locals)
    co_return co_await scopes_.registers(context, parent.kind == Parent::Kind::Registers);
  std::vector<ValueNode> nodes = co_await scopes_.locals(context, style);
  if (returned_.empty() || context.frame != 0 || !context.sameThread(returnedIn_)) co_return nodes;
  if (context.gpu && cache_.features().losesAddressSpaces()) {
    const Reply type = cache_.ask(context, typeQuery("whatis/r " + returned_));
    co_await type.arrival();
    if (!type.ok() || trimmed(type.console()).ends_with('&')) co_return nodes;
  }
  const ValueNode wanted{"(returned)", returned_, "", "", style, /*recurring=*/false};
  const std::optional<ValueNode> returned = co_await values_.read(context, wanted);
  if (returned) nodes.insert(nodes.begin(), *returned);
  co_return nodes;
}

Task<std::vector<ValueNode>> VariableStore::listGpuChildren(Parent parent) {
  const Context& context = parent.context;
  const std::optional<GpuTreeNode>& branch = parent.node.branch;
  if (parent.kind == Parent::Kind::BuiltIns)
    co_return builtInsOf(*context.gpu, kernelIn(cache_.gpu().kernels(), context.gpu->kernel));
  if (parent.kind == Parent::Kind::Warp) co_return co_await warp_.locals(context);
  if (branch && branch->kind == GpuTreeNode::Kind::ValueInLanes)
    co_return co_await warp_.acrossLanes(context, parent.node.name, parent.node.style);
  co_return co_await gpuTreeChildren(cache_, context, branch);
}

Task<FormattedExpression> VariableStore::parseExpression(Context context, std::string text,
                                                         bool recurring) {
  FormattedExpression wanted = parseFormats(text);
  if (substitutesBuiltIns_ && context.gpu) {
    wanted.expression = withBuiltIns(wanted.expression, *context.gpu,
                                     kernelIn(cache_.gpu().kernels(), context.gpu->kernel));
  }
  const RewrittenExpression rewritten =
      co_await rewriteForGdb(context, wanted.expression, recurring);
  wanted.expression = rewritten.plain;
  if (rewritten.checked == rewritten.plain || assigns(rewritten.plain)) co_return wanted;
  const Query check{Command::evaluate("(" + rewritten.checked + "), 0"), "", recurring};
  const Reply reply = cache_.ask(context, check);
  co_await reply.arrival();
  const std::string why = rewritten.explain(reply.error());
  if (why != reply.error()) throw Error(Error::Kind::Expression, why);
  co_return wanted;
}

Task<RewrittenExpression> VariableStore::rewriteForGdb(Context context, std::string expression,
                                                       bool recurring) {
  expression = cache_.features().quoteNamesIfNeeded(expression);
  const RewrittenExpression rewritten =
      co_await rewriteIn(formatters_, context, expression, recurring);
  co_return co_await withResults(formatters_, context, rewritten, recurring);
}

Task<Reply> VariableStore::change(Context context, std::string expression, bool toHistory) {
  const RewrittenExpression rewritten = co_await rewriteForGdb(context, expression, false);
  const Reply reply =
      cache_.change(context, toHistory ? Command::console("print (" + rewritten.checked + ")")
                                       : Command::evaluate(rewritten.checked));
  co_await reply.arrival();
  if (!reply.ok()) throw Error(Error::Kind::Expression, rewritten.explain(reply.error()));
  co_return reply;
}

Task<ValueNode> VariableStore::bufferOf(Context context, std::string text) {
  const FormattedExpression wanted = co_await parseExpression(context, text, /*recurring=*/false);
  const ValueNode request{text, wanted.expression, "", "", {}, /*recurring=*/false};
  const std::optional<ValueNode> found = co_await values_.read(context, request);
  ValueNode node = co_await values_.withElementsLocated(context, found.value_or(request));
  if (node.isPointer() && wanted.count)
    node.sequence = Sequence::of(node.expression, *wanted.count);
  const bool isPointer = node.isPointer();
  // A pointer to an image stands for the image, and a transform for its matrix.
  for (int depth = 0; depth < 3 && !node.sequence; ++depth) {
    ValueNode inner = request;
    if (node.isPointer()) {
      inner.expression = "*" + asOperand(node.expression);
    } else if (node.formatted && !node.formatted->rules.empty() &&
               node.formatted->rules.front().kind == ChildRule::Kind::ExpandedItem) {
      inner.expression = node.formatted->rules.front().value.expression;
    } else {
      break;
    }
    std::vector<ValueNode> one(1, inner);
    one = co_await values_.fillValues(context, std::move(one));
    node = co_await values_.withElementsLocated(context, one.front());
  }
  if (node.sequence && node.sequence->strided && !node.sequence->linked) {
    node.sequence->length = wanted.count.value_or(node.sequence->length);
    co_return node;
  }
  throw Error(
      Error::Kind::Expression,
      fmt::format("`{}` is not an array, a vector, a matrix or an image with elements.", text),
      isPointer && !node.sequence ? "Give a pointer its count, as in `p,128`."
                                  : "Name one of those.");
}

Task<std::optional<Variable>> VariableStore::read(Context context, std::string text,
                                                  EvaluateContext purpose, bool hex) {
  const bool recurring = purpose == EvaluateContext::Watch;
  const FormattedExpression wanted = co_await parseExpression(context, text, recurring);
  const Style style{radixOf(wanted.radix, hex), wanted.raw && cache_.features().python};
  ValueNode request{text, wanted.expression, "", "", style, recurring};
  request.rawView = wanted.raw;
  if (const std::string typed = parseFormats(text).expression; typed != wanted.expression)
    request.alias = typed;
  std::optional<ValueNode> node = co_await values_.read(context, request);
  if (!node) co_return std::nullopt;
  if (wanted.count) node = co_await asArray(context, *node, *wanted.count);
  if (purpose >= EvaluateContext::Clipboard && !wanted.count && isCutText(node->value)) {
    request.style.whole = true;
    const std::optional<ValueNode> whole = co_await values_.read(context, request);
    node->value = whole.value_or(*node).value;
  }
  Variable variable = toVariable({context, Parent::Kind::Value, {}, wanted.radix}, *node);
  // A result such as `1 + 2` has no address.
  const bool computed =
      asOperand(wanted.expression) != wanted.expression && !node->hasChildren && !node->isPointer();
  if (computed) variable.memory.clear();
  co_return variable;
}

Task<ValueNode> VariableStore::asArray(Context context, ValueNode pointer, int count) {
  if (!pointer.sequence && !pointer.isPointer()) {
    throw Error(Error::Kind::Expression,
                fmt::format("`{}` is not a pointer or an array, so it has no elements.",
                            pointer.expression));
  }
  pointer = co_await values_.withElementsLocated(context, pointer);
  Sequence sequence = pointer.sequence.value_or(Sequence::of(pointer.expression, count));
  if (sequence.linked || !sequence.strided || !sequence.innerSizes.empty()) {
    throw Error(Error::Kind::Expression,
                fmt::format("The elements of `{}` are not in one row.", pointer.name),
                "Leave out the count.");
  }
  const int previewLength = std::min(count, 16);
  const ValueNode request{"",
                          fmt::format("{}@{}", asOperand(sequence.at({})), previewLength),
                          "",
                          "",
                          pointer.style,
                          pointer.recurring};
  const std::optional<ValueNode> preview = co_await values_.read(context, request);
  pointer.value = preview.value_or(request).value + (previewLength < count ? "..." : "");
  sequence.length = count;
  sequence.alias.clear();
  pointer.sequence = sequence;
  pointer.formatted.reset();
  pointer.hasChildren = true;
  co_return pointer;
}

Task<Variable> VariableStore::run(Context context, std::string text, bool hex) {
  const FormattedExpression wanted = parseFormats(text);
  // Under its name in gdb's history, the result can be expanded without running anything again.
  const Reply printed = co_await change(context, wanted.expression, /*toHistory=*/true);
  const std::string historyName(mi::historyNameOf(printed.console()));
  if (historyName.empty()) co_return Variable{text, "void"};
  const std::string formats = text.substr(text.find(wanted.expression) + wanted.expression.size());
  const std::optional<Variable> result =
      co_await read(context, historyName + formats, EvaluateContext::Console, hex);
  co_return result.value_or(Variable{text, ""});
}

Task<ValueNode> VariableStore::child(Parent parent, std::string name, bool hex) {
  Page page{.hex = hex};
  int index = 0;
  const std::optional<Sequence>& sequence = parent.node.sequence;
  const bool isEntry = sequence && sequence->linked && sequence->linked->indexOfName.contains(name);
  if (isEntry) index = sequence->linked->indexOfName.at(name);
  if (isEntry || (sequence && name.starts_with('[') &&
                  std::from_chars(&name[1], &name[name.size()], index).ec == std::errc())) {
    page.start = std::max(index - parent.node.sequence->first, 0);
    page.count = 1;
  }
  const std::vector<ValueNode> nodes = co_await list(parent, page);
  const auto found = std::ranges::find(nodes, name, &ValueNode::name);
  if (found == nodes.end())
    throw Error(Error::Kind::Expression, fmt::format("There is no \"{}\" here.", name));
  co_return *found;
}

Task<Variable> VariableStore::assignChild(int handle, std::string name, std::string value,
                                          bool hex) {
  const Parent parent = parents_.at(handle);
  const ValueNode before = co_await child(parent, name, hex);
  if (before.expression.empty() && !before.object) {
    throw Error(Error::Kind::Expression,
                fmt::format("gdb has no name by which to change \"{}\".", name));
  }
  const Context context = before.context.value_or(parent.context);
  if (before.expression.empty()) {
    const FormattedExpression source =
        co_await parseExpression(context, "(" + value + ")", /*recurring=*/false);
    const Reply changed =
        cache_.change(context, Command("-var-assign")
                                   .argument(values_.createVarobj(context, before))
                                   .argument(source.expression));
    co_await changed.success(Error::Kind::Expression);
  } else {
    co_await change(context, fmt::format("{} = ({})", asOperand(before.expression), value),
                    /*toHistory=*/false);
  }
  const ValueNode after = co_await child(parent, name, hex);
  co_return toVariable(parent, after);
}

Task<Variable> VariableStore::assign(Context context, std::string expression, std::string value,
                                     bool hex) {
  const std::string target = asOperand(parseFormats(expression).expression);
  const Reply changed =
      co_await change(context, fmt::format("{} = ({})", target, value), /*toHistory=*/false);
  const std::optional<Variable> result =
      co_await read(context, expression, EvaluateContext::Hover, hex);
  co_return result.value_or(Variable{expression, formatValue(changed.results()["value"].text)});
}

Task<Watchable> VariableStore::watchableChild(int handle, std::string name) {
  const Parent parent = parents_.at(handle);
  const ValueNode node = co_await child(parent, name, false);
  if (node.expression.empty())
    co_return Watchable{"", "gdb does not tell where this is in memory."};
  co_return co_await watchable(parent.context, node.expression);
}

Task<Watchable> VariableStore::watchable(Context context, std::string expression) {
  if (context.gpu) co_return Watchable{"", "cuda-gdb cannot watch the GPU's memory."};
  const std::string text = expression;
  const FormattedExpression wanted = co_await parseExpression(context, text, /*recurring=*/false);
  expression = wanted.expression;
  const ValueNode request{text, expression, "", "", {}, /*recurring=*/false};
  const std::optional<ValueNode> node = co_await values_.read(context, request);
  if (!node) co_return Watchable{"", "This would call a function or change the program."};
  const std::vector<Query> queries = {numberQuery("&" + asOperand(expression)),
                                      numberQuery("sizeof(" + expression + ")")};
  const std::vector<Reply> replies = cache_.ask(context, queries);
  for (const Reply& reply : replies) co_await reply.arrival();
  const std::optional<std::uint64_t> address = mi::parseAddress(replies[0].console());
  const std::uint64_t size = mi::parseAddress(replies[1].console()).value_or(0);
  if (!address) co_return Watchable{"", "It is not in memory. " + replies[0].error()};
  const int needed = registersFor(*address, size);
  if (needed == 0 || needed > Watchable::registers) {
    co_return Watchable{"", fmt::format("It has {} bytes, and the CPU can watch 32 at most, if "
                                        "they are aligned. Watch a part of it.",
                                        size)};
  }
  const std::optional<WatchedFrame> frame =
      co_await WatchedFrame::find(cache_, context.thread, *address);
  co_return Watchable{fmt::format("{} *({}) {:#x}{}", needed, frameIndependentType(*node, size),
                                  *address, frame ? frame->suffix() : ""),
                      text};
}

Task<Address> VariableStore::addressOf(std::string memory) {
  if (!memory.starts_with('&')) co_return parseReference(memory);
  const auto handle = static_cast<int>(parseReference(memory.substr(1)).value);
  if (!addresses_.contains(handle)) {
    LValue lvalue = lvalues_.at(handle);
    if (lvalue.needsRewrite) {
      const RewrittenExpression rewritten =
          co_await rewriteForGdb(lvalue.context, lvalue.expression, false);
      lvalue.expression = rewritten.plain;
    }
    const Address address = co_await addressOf(lvalue.context, lvalue.expression);
    addresses_[handle] = address;
  }
  co_return addresses_.at(handle);
}

Task<Address> VariableStore::addressOf(Context context, std::string expression) {
  const Reply type = cache_.ask(context, typeQuery("whatis (" + expression + ")"));
  const Reply number = cache_.ask(context, numberQuery("&" + asOperand(expression)));
  co_await type.arrival();
  co_await number.success(Error::Kind::Expression);
  co_return addressIn(mi::parseAddress(number.console()).value_or(0),
                      fmt::format("{} *", mi::whatIsOf(type.console()).type), context.gpu);
}

Variable VariableStore::toVariable(const Parent& parent, const ValueNode& node) {
  const Context context = node.context.value_or(parent.context);
  const bool inOtherLane = parent.inOtherLane || node.context.has_value();
  Variable variable{node.name, node.value, node.type,
                    0,         {},         inOtherLane ? "" : node.shownExpression()};
  if (node.hasChildren) {
    ValueNode whole = node;
    whole.context.reset();
    variable.children =
        parents_.add({context, Parent::Kind::Value, whole, parent.radix, inOtherLane});
  }
  if (node.hasChildren && node.sequence && !node.sequence->isOpenEnded) {
    variable.length = node.sequence->length;
    // The raw view takes the place of the rule that gives the elements.
    variable.namedChildren = node.formatted ? static_cast<int>(node.formatted->rules.size())
                                            : static_cast<int>(node.isPrintedVector());
  }
  if (node.branch) return variable;

  const bool isRegister = parent.kind == Parent::Kind::Registers;
  if (node.isPointer() || (isRegister && node.value.starts_with("0x"))) {
    variable.memory = referenceTo(
        addressIn(mi::parseAddress(node.bareValue()).value_or(0), node.type, context.gpu));
  } else if (node.isPrintedVector()) {
    variable.memory = fmt::format(
        "&{}", lvalues_.add({context, "*" + asOperand(node.expression) + ".data()", true}));
  } else if (node.sequence && node.sequence->strided && !node.sequence->linked) {
    variable.memory =
        fmt::format("&{}", lvalues_.add({context, node.sequence->at({node.sequence->first})}));
  } else if (!node.expression.empty() && !contains(node.expression, "$") &&
             !contains(node.type, "@register")) {
    variable.memory = fmt::format("&{}", lvalues_.add({context, node.expression}));
  }
  return variable;
}

}  // namespace cudap::debugger
