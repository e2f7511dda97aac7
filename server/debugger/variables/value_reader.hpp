#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/debugger/event_sink.hpp"
#include "server/debugger/gdb/stop_cache.hpp"
#include "server/debugger/variables/formatters/inspector.hpp"
#include "server/debugger/variables/value_node.hpp"

namespace cudap::debugger {

/// Reads values and their children, always through the StopCache.
class ValueReader {
 public:
  ValueReader(StopCache& cache, Formatters& formatters, EventSink& sink)
      : cache_(cache), formatters_(formatters), sink_(sink) {}

  /// Evaluates each node that has an expression but no value, and formats all of them.
  Task<std::vector<ValueNode>> fillValues(Context context, std::vector<ValueNode> nodes);
  /// Throws if gdb refuses the expression. Returns nothing if it would change the program.
  Task<std::optional<ValueNode>> read(Context context, ValueNode node);
  Task<std::vector<ValueNode>> children(Context context, ValueNode parent, Page page);
  /// Returns the node with its formatter's children, if a Python printer has shown it so far.
  Task<ValueNode> withElementsLocated(Context context, ValueNode node);

  /// Creates the node's variable object, and returns its name.
  std::string createVarobj(const Context& context, const ValueNode& node);

  /// Whether a pretty printer raised an exception during that command.
  static bool printerFailed(const Reply& reply);

 private:
  Task<> evaluate(Context context, std::vector<ValueNode>& nodes);
  Task<std::vector<ValueNode>> elements(Context context, ValueNode parent, Page page);
  /// `depth` counts the `ExpandedItem`s that have led here.
  Task<std::vector<ValueNode>> listChildrenOf(Context context, ValueNode parent, Page page,
                                              int depth);
  Task<std::vector<ValueNode>> formattedChildren(Context context, ValueNode parent, Page page,
                                                 int depth);
  Task<std::vector<ValueNode>> membersOrPointee(Context context, ValueNode parent, Page page);
  Task<std::vector<ValueNode>> members(Context context, ValueNode parent);
  [[nodiscard]] std::vector<Query> varobjQueriesFor(const Context& context,
                                                    const ValueNode& node) const;
  Reply askType(const Context& context, const ValueNode& node, const std::string& expression);
  Reply ask(const Context& context, const ValueNode& node, const mi::Command& command);
  void noteFailedPrinter(const std::string& warnings);

  StopCache& cache_;
  Formatters& formatters_;
  EventSink& sink_;
  bool reportedRawValues_ = false;
};

}  // namespace cudap::debugger
