#pragma once

#include <vector>

#include "server/debugger/variables/formatters/inspector.hpp"
#include "server/debugger/variables/value_node.hpp"

namespace cudap::debugger {

/// Gives each node its text and its children by the formatter of its type. A node keeps gdb's text
/// if that type has no formatter, and holds none that has.
Task<> applyFormatters(Formatters& formatters, Context context, std::vector<ValueNode*> nodes);

/// Returns the query that runs a script. `style` is that of the values which it prints.
Query scriptCall(Formatters& formatters, const Context& context, bool isPlainC,
                 std::vector<std::string> lines, const std::string& argument, Style style = {});

/// Returns what a script has printed.
std::string printedByScript(const Reply& reply);

}  // namespace cudap::debugger
