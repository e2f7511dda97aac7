#include "server/debugger/variables/value_reader.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "mi/errors.hpp"
#include "server/debugger/variables/elements.hpp"
#include "server/debugger/variables/expression.hpp"
#include "server/debugger/variables/formatted_values.hpp"
#include "server/debugger/variables/formatters/cuda_errors.hpp"
#include "server/debugger/variables/formatters/type_names.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"
#include "server/debugger/variables/members.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;
using mi::Message;

bool isTooLarge(const std::string& text) {
  return mi::containsMessage(text, Message::ValueTooLarge);
}

/// `format` is as `byteFormatOf` gives it.
Command print(const std::string& expression, const std::string& format, Style style) {
  if (format.empty()) return Command::evaluate(expression);
  return Command::console(fmt::format("output{} ({})",
                                      style.radix == Radix::Natural || style.radix == Radix::Decimal
                                          ? format
                                      : style.radix == Radix::Octal ? "/o"
                                                                    : "/x",
                                      expression));
}

std::string printedBy(const Reply& reply) {
  const mi::Value* value = reply.results().find("value");
  return value != nullptr ? value->text : reply.console();
}

/// For a reference, gdb sometimes gives only the address.
bool isBareReference(const ValueNode& node) {
  return node.value.starts_with("@0x") && !contains(node.value, ": ");
}

/// gdb is not asked to print such a node, since a script does that.
bool hasKnownType(const ValueNode& node) {
  return node.recipe && node.recipe->value.type != nullptr;
}

/// Returns the query for a node that has no value yet, or that could have a better one.
std::optional<Query> queryFor(ValueNode& node) {
  if (node.expression.empty() || node.isFinal || node.isComplete || hasKnownType(node))
    return std::nullopt;
  // An enumerator has a number too.
  const bool isWord = !node.value.empty() && std::ranges::all_of(node.value, [](char c) {
    return isNameCharacter(c) || c == ':';
  });
  if (node.style.radix == Radix::Decimal && isWord && node.value != "inf") {
    node.isFinal = true;
    return Query{Command::console("output/d (" + node.expression + ")"), "", node.recurring};
  }
  if (isBareReference(node)) {
    return Query{Command::evaluate("*&" + asOperand(node.expression)), "", node.recurring,
                 node.style.asSummary()};
  }
  const std::string format = byteFormatOf(node.type);
  const bool reference = node.type.ends_with('&') && !node.value.empty();
  const Command command =
      print(reference ? "*&" + asOperand(node.expression) : node.expression, format, node.style);
  if (node.value.empty() ||
      (!format.empty() && node.value.find_first_of("\"'") != std::string::npos))
    return Query{command, "", node.recurring, node.style.asSummary()};
  node.isFinal = isCheapToComplete(node.value, /*listsToo=*/!node.recurring);
  return node.isFinal ? std::optional(Query{command, "", node.recurring, node.style})
                      : std::nullopt;
}

/// Always asks for a range, since a pretty printer can have any number of children.
Command listChildren(const std::string& object, int from) {
  return Command("-var-list-children", "--all-values")
      .argument(object)
      .argument(from)
      .argument(from + maxUnpagedChildren);
}

/// gdb puts the members of a C++ class under nodes without a type, named after their access.
bool isAccessGroup(const mi::VariableObject& object) { return object.type.empty(); }

void formatNode(ValueNode& node) {
  if (node.style.radix == Radix::Decimal ||
      (node.style.radix == Radix::Binary && !node.isPointer()))
    node.value = withRadix(node.value, node.style.radix);
  if (node.type.find("_Z") != std::string::npos) node.type = demangled(node.type);
  if (node.isComplete) return;
  const std::optional<int> printedLength = printedVectorLength(node.value);
  if (printedLength && !node.expression.empty()) node.sequence = {{}, 0, *printedLength};
  node.value = node.value.empty() ? "<unreadable>" : formatValue(node.value, node.type);
  if (const std::string_view meaning = meaningOfCudaError(node.value); !meaning.empty())
    node.value += fmt::format(" ({})", meaning);
  const std::optional<int> length = arrayLengthOf(node.type);
  if (length && !node.sequence && !node.expression.empty())
    node.sequence = Sequence::of(node.expression, *length);
  const bool isNumber = node.value.starts_with("0x") && !node.isPointer();
  if (node.sequence) {
    node.hasChildren = node.sequence->length > 0;
  } else if (isText(node.value)) {
    node.hasChildren = false;
  } else {
    node.hasChildren =
        node.hasChildren || (!isNumber && isExpandable(node.type, node.bareValue()) &&
                             (node.object || !node.expression.empty()));
  }
}

}  // namespace

bool ValueReader::printerFailed(const Reply& reply) {
  return mi::containsMessage(reply.warnings(), Message::PythonException);
}

Task<std::vector<ValueNode>> ValueReader::fillValues(Context context,
                                                     std::vector<ValueNode> nodes) {
  co_await evaluate(context, nodes);
  // The second round asks for a reference's target, and for raw values where a printer has failed.
  if (std::ranges::any_of(nodes, [](const ValueNode& node) {
        return isBareReference(node) || (node.style.raw && !node.isFinal);
      }))
    co_await evaluate(context, nodes);
  std::vector<ValueNode*> formattable;
  for (ValueNode& node : nodes) {
    if (node.isComplete || node.rawView || node.branch) continue;
    if (hasKnownType(node) ||
        (!node.expression.empty() &&
         (node.value == elidedValue || formatters_.registry().mayApply(node.type, node.value))))
      formattable.push_back(&node);
  }
  co_await applyFormatters(formatters_, context, formattable);
  // These ask only for the rest of a string or a list, and for bytes as numbers.
  for (int round = 0; round < 2; ++round) co_await evaluate(context, nodes);
  for (ValueNode& node : nodes) {
    // The C++ library's printers fail on what is not constructed, and a formatter then stands in.
    if (!node.printerError.empty() && !node.isFinal) noteFailedPrinter(node.printerError);
    formatNode(node);
  }
  co_return nodes;
}

Task<ValueNode> ValueReader::withElementsLocated(Context context, ValueNode node) {
  if (!node.isPrintedVector()) co_return node;
  node.sequence.reset();
  const std::vector<ValueNode*> nodes = {&node};
  co_await applyFormatters(formatters_, context, nodes);
  co_return node;
}

Task<> ValueReader::evaluate(Context context, std::vector<ValueNode>& nodes) {
  std::vector<Query> queries;
  std::vector<ValueNode*> asked;
  for (ValueNode& node : nodes) {
    if (isTooLarge(node.value)) node.value = elidedValue;
    const std::optional<Query> query = queryFor(node);
    if (!query) continue;
    queries.push_back(*query);
    asked.push_back(&node);
  }
  const std::vector<Reply> replies = cache_.ask(context, queries);
  for (std::size_t i = 0; i < replies.size(); ++i) {
    co_await replies[i].arrival();
    ValueNode& node = *asked[i];
    if (printerFailed(replies[i]) && !node.style.raw) {
      node.printerError = replies[i].warnings();
      node.style.raw = true;
    } else if (replies[i].ok()) {
      node.value = printedBy(replies[i]);
    } else if (isTooLarge(replies[i].error()) ||
               (node.hasChildren &&
                !mi::containsMessage(replies[i].error(), Message::MemoryUnreadable))) {
      node.value = elidedValue;
    } else {
      node.value = "<" + replies[i].error() + ">";
      node.isFinal = true;
    }
  }
}

Task<std::optional<ValueNode>> ValueReader::read(Context context, ValueNode node) {
  if (assigns(node.expression)) co_return std::nullopt;
  const Reply type = askType(context, node, node.expression);
  const Reply printed = ask(context, node, Command::evaluate(node.expression));
  co_await type.arrival();
  co_await printed.arrival();
  if (mi::containsMessage(printed.error(), Message::SideEffectRefused)) co_return std::nullopt;
  // An xmethod is in Python too, but its failure leaves no raw value to show.
  if (mi::containsMessage(printed.error(), Message::XmethodFailed)) {
    throw Error(Error::Kind::Expression,
                fmt::format("{}\n{}", printed.error(), trimmed(printed.warnings())));
  }
  if (!isTooLarge(printed.error()) && !printerFailed(printed))
    co_await printed.success(Error::Kind::Expression);
  node.type = mi::whatIsOf(type.console()).type;
  std::vector<ValueNode> nodes(1, node);
  nodes = co_await fillValues(context, std::move(nodes));
  co_return nodes.front();
}

Task<std::vector<ValueNode>> ValueReader::members(Context context, ValueNode parent) {
  if (!parent.object) parent.object = VarobjPath{parent.expression};
  VarobjPath path = *parent.object;
  const std::size_t ownListing = path.listings.size() + 1;
  // The access groups are listed before they are known to exist, which saves a round trip.
  for (const char* group : {"", ".public", ".protected", ".private"}) {
    path.listings.push_back({path.suffix + group, parent.firstChild});
  }
  ValueNode child = parent;
  child.object = path;
  const std::vector<Query> varobjQueries = varobjQueriesFor(context, child);
  const std::vector<Reply> replies = cache_.ask(context, varobjQueries);
  for (const Reply& reply : replies) co_await reply.arrival();

  const auto failed = std::ranges::find_if(replies, printerFailed);
  if (failed != replies.end() && !parent.style.raw && !(parent.expression + parent.owner).empty()) {
    noteFailedPrinter(failed->warnings());
    parent.style.raw = true;
    co_return co_await members(context, parent);
  }
  co_await replies.front().success(Error::Kind::Expression);
  co_await replies[ownListing].success(Error::Kind::Expression);

  mi::VariableObject object = mi::variableObjectOf(replies.front().results());
  const std::string name = object.name + path.suffix;
  std::vector<mi::VariableObject> childObjects;
  bool more = false;
  for (std::size_t i = 1; i < replies.size(); ++i) {
    more = more || (i >= ownListing && replies[i].results()["has_more"].text == "1");
    for (mi::VariableObject& listed : mi::childrenOf(replies[i].results())) {
      if (i < ownListing && listed.name == name) object = listed;
      if (i >= ownListing && !isAccessGroup(listed)) childObjects.push_back(std::move(listed));
    }
  }
  Inspector inspector(formatters_, context, parent.recurring);
  std::vector<ValueNode> nodes;
  const std::function<void()> attempt = [&] {
    nodes = memberNodesOf(inspector, parent, object, childObjects, path);
  };
  co_await inspector.settle(attempt);
  if (more) {
    parent.name = "[more]";
    parent.owner = parent.owner.empty() ? std::exchange(parent.expression, {}) : parent.owner;
    parent.value = elidedValue;
    parent.firstChild += maxUnpagedChildren;
    nodes.push_back(parent);
  }
  co_return nodes;
}

std::string ValueReader::createVarobj(const Context& context, const ValueNode& node) {
  const std::vector<Query> varobjQueries = varobjQueriesFor(context, node);
  cache_.ask(context, varobjQueries);
  return varobjQueries.front().creates + node.object->suffix;
}

std::vector<Query> ValueReader::varobjQueriesFor(const Context& context,
                                                 const ValueNode& node) const {
  std::vector<Query> queries = {
      cache_.variableObject(context, node.object->root, node.recurring, node.style)};
  const std::string root = queries.front().creates;
  for (const VarobjPath::Listing& listing : node.object->listings) {
    queries.push_back(
        {listChildren(root + listing.suffix, listing.from), "", node.recurring, node.style});
  }
  return queries;
}

Reply ValueReader::ask(const Context& context, const ValueNode& node, const Command& command) {
  return cache_.ask(context, Query{command, "", node.recurring, node.style.asSummary()});
}

Reply ValueReader::askType(const Context& context, const ValueNode& node,
                           const std::string& expression) {
  return cache_.ask(
      context, typeQuery("whatis (" + expression + ")", node.recurring, node.style.asSummary()));
}

void ValueReader::noteFailedPrinter(const std::string& warnings) {
  if (std::exchange(reportedRawValues_, true)) return;
  sink_.notice(fmt::format("A pretty printer failed, so such values are shown raw. {}",
                           mi::excerptOf(warnings, Message::PythonException)));
}

}  // namespace cudap::debugger
