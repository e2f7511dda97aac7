#include "server/debugger/breakpoints/log_commands.hpp"

#include <fmt/core.h>

#include "mi/cli_output/values.hpp"
#include "server/debugger/breakpoints/conditions.hpp"
#include "server/debugger/variables/formatters/summary_script.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"

namespace cudap::debugger {
namespace {

constexpr const char* failingCommand = "output 1 / 0";

std::string conditionCommand(const std::string& truthValue) {
  return fmt::format("set var {} = {}", logCondition, truthValue);
}

std::string outputCommand(const std::string& expression, Radix radix, bool raw) {
  const std::string_view format = outputFormatOf(radix);
  return fmt::format("output{}{} ({})", raw && format.empty() ? "/" : format, raw ? "r" : "",
                     expression);
}

void addOutput(std::vector<std::string>& lines, const std::string& expression,
               const FormattedExpression& value) {
  lines.push_back(fmt::format("whatis/r ({})", expression));
  lines.push_back(outputCommand(expression, value.radix, value.raw));
}

/// A step with a refusal has no other lines, so that each hit reports that.
LogCommands::Step rewrittenStep(Inspector& inspector, const std::string& expression) {
  try {
    const RewrittenExpression rewritten = rewrite(expression, scopeOfFrame(inspector));
    return {rewritten.prelude, rewritten};
  } catch (const Error& error) {
    return {{failingCommand}, {}, error.what()};
  }
}

LogCommands::Step valueStep(Inspector& inspector, const FormattedExpression& value, int textLimit) {
  const int before = inspector.misses();
  LogCommands::Step step = rewrittenStep(inspector, value.expression);
  if (!step.refusal.empty() || inspector.misses() != before) return step;
  const RewrittenExpression& rewritten = step.expression;
  SummaryScript script(inspector, textLimit);
  // A script evaluates its object many times.
  if (!value.raw && !mayHaveEffects(rewritten.plain)) {
    const std::string probe = rewritten.probeFor(rewritten.plain);
    if (rewritten.checked != rewritten.plain)
      script.command(fmt::format("set var $cudap_checked = ({}, 0)", rewritten.checked));
    script.value({rewritten.plain, probe, inspector.typeOf(probe), {value.radix}});
  }
  if (script.usesFormatter()) {
    for (std::string& line : script.takeLines()) step.lines.push_back(std::move(line));
  } else {
    addOutput(step.lines, rewritten.checked, value);
  }
  return step;
}

}  // namespace

LogCommands firstLogCommands(const std::string& condition,
                             const std::vector<FormattedExpression>& values, bool mayBeOnGpu,
                             bool mayHaveUsersPrinters) {
  LogCommands commands;
  commands.condition.lines = {
      mayNeedRewrite(condition) ? failingCommand : conditionCommand(asTruthValue(condition))};
  for (const FormattedExpression& value : values) {
    std::vector<std::string>& lines = commands.values.emplace_back().lines;
    const bool hasEffects = mayHaveEffects(value.expression);
    if (dependsOnTypes(value.expression) && (!mayBeOnGpu || hasEffects)) {
      lines = {failingCommand};
    } else if (hasEffects) {
      addOutput(lines, value.expression, value);
    } else {
      // Only a user's printer is for a number, and asking Python for one takes a twentieth of a
      // hit.
      lines = {outputCommand(value.expression, value.radix, value.raw || !mayHaveUsersPrinters)};
      commands.numbers.push_back(value.expression);
    }
  }
  return commands;
}

Task<LogCommands> fitLogCommands(Formatters& formatters, Context context, std::string condition,
                                 std::vector<FormattedExpression> values) {
  Inspector inspector(formatters, context, /*recurring=*/false);
  LogCommands commands;
  const std::function<void()> attempt = [&] {
    commands = {rewrittenStep(inspector, asTruthValue(condition)), {}};
    if (commands.condition.refusal.empty())
      commands.condition.lines.push_back(conditionCommand(commands.condition.expression.checked));
    for (const FormattedExpression& value : values)
      commands.values.push_back(
          valueStep(inspector, value, formatters.cache().settings().textLimit()));
  };
  co_await inspector.settle(attempt);
  co_return commands;
}

std::string formatLogField(std::string_view field) {
  const mi::WhatIs printed = mi::whatIsOf(field);
  return printed.type.empty() ? finishSummary(field) : formatValue(printed.rest, printed.type);
}

}  // namespace cudap::debugger
