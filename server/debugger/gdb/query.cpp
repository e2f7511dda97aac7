#include "server/debugger/gdb/query.hpp"

#include <set>

#include <fmt/core.h>

#include "server/debugger/gdb/python_repairs.hpp"
#include "server/debugger/gdb/settings.hpp"

namespace cudap::debugger {

using mi::Command;

namespace queries {

// -thread-info would fetch the registers of every thread.
Query threads() { return {Command::console("thread find .")}; }

Query frames(int first, int last) {
  return {Command("-stack-list-frames").argument(first).argument(last)};
}

Query frameInfo() { return {Command::console("info frame")}; }

Query lineInfo() { return once("info line *$pc"); }

// In C++, gdb parses each type's name again and looks up its parts, at 0.2 ms for a container.
Query localTypes() { return {Command("-stack-list-variables", "--language c --simple-values")}; }

Query localValues(Style style) {
  return {Command("-stack-list-variables", "--all-values"), "", true, style.asSummary()};
}

bool isAboutStack(const std::string& key) {
  static const std::set<std::string> keys = {topFrames().key(), frameInfo().key(), threads().key()};
  return keys.contains(key);
}

}  // namespace queries

ReadOnlyBatch::ReadOnlyBatch(GdbClient& gdb, Settings& settings) : gdb_(gdb), settings_(settings) {
  allowChanges(false);
}

// NOLINTNEXTLINE(bugprone-exception-escape): Constant commands are never refused.
ReadOnlyBatch::~ReadOnlyBatch() {
  use({});
  allowChanges(true);
}

void ReadOnlyBatch::use(Style style) {
  style.anySize = style.anySize && gdb_.features().limitsTypeSize;
  if (style.outputRadix() != style_.outputRadix())
    gdb_.send(Command::set("output-radix", fmt::format("{:#x}", style.outputRadix())));
  if (style.inC != style_.inC) gdb_.send(Command::set("language", style.inC ? "c" : "auto"));
  if (style_.anySize && !style.anySize) settings_.allowLargeValues(false);
  if (style_.whole && !style.whole) settings_.unlimitPrinting(/*wasWhole=*/true);
  const bool limitsChange = style.summary != style_.summary || style.raw != style_.raw;
  if (limitsChange && style_.summary) settings_.unlimitPrinting();
  if (limitsChange && style.summary) settings_.limitPrinting(gdb_.features().python && !style.raw);
  if (style.summary != style_.summary && gdb_.features().python)
    gdb_.send(setInSummary(style.summary));
  if (style.whole && !style_.whole) settings_.printWhole(Style::maxTextLength);
  if (style.anySize && !style_.anySize) settings_.allowLargeValues(true);
  // `enable pretty-printer` would also bring back those that the user has turned off.
  if (style.raw && !style_.raw) {
    gdb_.send(Command::console(
        "python cudap_printers = [(o, o.pretty_printers) for o in list(gdb.objfiles()) + "
        "list(gdb.progspaces()) + [gdb]]; [setattr(o, 'pretty_printers', []) for o, _ in "
        "cudap_printers]"));
  } else if (!style.raw && style_.raw) {
    gdb_.send(
        Command::console("python [setattr(o, 'pretty_printers', p) for o, p in cudap_printers]"));
  }
  style_ = style;
}

void ReadOnlyBatch::allowChanges(bool allowed) {
  // GDB before 9 lacks the second setting, but a call also needs to write to the stack.
  gdb_.send(Command::set("may-write-memory", allowed ? "on" : "off"));
  gdb_.send(Command::set("may-call-functions", allowed ? "on" : "off"));
}

}  // namespace cudap::debugger
