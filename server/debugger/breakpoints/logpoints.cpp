#include "server/debugger/breakpoints/logpoints.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/cli_output/breakpoints.hpp"
#include "mi/results.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;
using RecordKind = mi::Record::Kind;

// gdb escapes these characters in any value, so they can frame a hit's output.
constexpr char hitMark = '\036';
constexpr char fieldEnd = '\037';
/// The index of a hit's first value among its fields.
constexpr std::size_t firstValue = 3;

std::string onOneLine(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text;
}

std::vector<FormattedExpression> valuesOf(const LogMessage& message, const StopCache& cache) {
  std::vector<FormattedExpression> values;
  for (const std::string& text : message.expressions) {
    FormattedExpression& value = values.emplace_back(parseFormats(text));
    value.expression = cache.features().quoteNamesIfNeeded(value.expression);
    if (value.count)
      value.expression = fmt::format("*{}@{}", asOperand(value.expression), *value.count);
  }
  return values;
}

std::string failureOf(const LogCommands::Step& step, const std::string& error) {
  return step.refusal.empty() ? step.expression.explain(error) : step.refusal;
}

// A hit's first field has a line each for the address, the host thread and the GPU's focus, and
// then the table of gdb's momentary breakpoints.

std::optional<GpuThread> gpuThreadOfHit(std::string_view where) {
  const std::vector<std::string_view> lines = linesOf(where);
  if (lines.size() < 3) return std::nullopt;
  const mi::Value answer{"", "", {{"", std::string(lines[2]), {}}}};
  const std::optional<GpuFocus> focus = focusOf(answer);
  return focus ? std::optional(focus->at) : std::nullopt;
}

/// If a signal comes as a thread steps off a breakpoint, gdb delivers it, and lets the thread hit
/// that breakpoint again. It then has a high-priority breakpoint of its own there, for that thread.
bool isRepeatedHit(std::string_view where) {
  const std::vector<std::string_view> lines = linesOf(where);
  const std::optional<std::uint64_t> address =
      lines.size() < 2 ? std::nullopt : mi::parseAddress(lines[0]);
  return address && mi::hasSignalResumeBreakpoint(where, *address, lines[1]);
}

}  // namespace

LogMessage parseLogMessage(std::string_view text) {
  LogMessage message{{""}, {}};
  bool canClose = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t close = text[i] == '{' && canClose ? closingBracket(text, i) : i;
    canClose = canClose && close != std::string_view::npos;
    const std::string expression(canClose && close > i ? trimmed(text.substr(i + 1, close - i - 1))
                                                       : "");
    if (!expression.empty()) {
      message.expressions.push_back(onOneLine(expression));
      message.texts.emplace_back();
      i = close;
      continue;
    }
    if (text.substr(i, 2) == "\\{" || text.substr(i, 2) == "\\}") ++i;
    message.texts.back() += text[i];
  }
  return message;
}

std::string Logpoints::add(int id, const BreakpointSpec& spec, const std::string& condition,
                           bool mayBeOnGpu) {
  if (logpoints_.empty()) {
    gdb_.send(Command::evaluate("$cudap_log = 0"));
    gdb_.send(Command::define(
        "hookpost-printf",
        {"if $cudap_log", R"(eval "cudap-log-%d", $cudap_log + ($cudap_log = 0))", "end"}));
  }
  logpoints_.push_back({id, parseLogMessage(spec.logMessage),
                        condition.empty() ? "1" : onOneLine(condition),
                        HitCondition::parse(spec.hitCondition)});
  Logpoint& added = logpoints_.back();
  added.commands = firstLogCommands(added.condition, valuesOf(added.message, cache_), mayBeOnGpu);
  define(logpoints_.size());
  return fmt::format("($cudap_log={:#x})*0", logpoints_.size());
}

void Logpoints::define(std::size_t number) {
  const Logpoint& logpoint = logpoints_.at(number - 1);
  const LogCommands& commands = logpoint.commands;
  // Each command costs gdb a tenth of what the hit itself does.
  const bool isConditional = logpoint.condition != "1";
  std::vector<std::string> body = {
      "echo \\036", R"(printf "%#lx\n%d\n", (unsigned long) $pc, $_gthread)",
      cache_.features().cuda ? "cuda kernel block thread" : "echo \\n", "maint info breakpoints 0",
      fmt::format("echo \\037{}\\037{}", number, isConditional ? "" : "1\\037")};
  if (isConditional) {
    body.insert(body.end(), commands.condition.lines.begin(), commands.condition.lines.end());
    body.insert(body.end(), {fmt::format("if {}", logCondition), "echo 1\\037"});
  }
  for (const LogCommands::Step& value : commands.values) {
    body.insert(body.end(), value.lines.begin(), value.lines.end());
    body.emplace_back("echo \\037");
  }
  if (isConditional) body.insert(body.end(), {"else", "echo 0\\037", "end"});
  gdb_.send(Command::define(fmt::format("cudap-log-{}", number), body));
}

void Logpoints::setMuted(int id, bool muted) {
  for (Logpoint& logpoint : logpoints_) {
    if (logpoint.id == id) logpoint.muted = muted;
  }
}

bool Logpoints::onStreamRecord(const mi::Record& record) {
  if (record.kind == RecordKind::NonMi) return false;
  if (record.kind == RecordKind::Result) {
    if (record.text == "running") failed_.reset();
    if (current_) failed_ = std::exchange(current_, std::nullopt);
    return false;
  }
  if (record.kind == RecordKind::Log) {
    if (current_) current_->error = trimmed(record.text);
    return current_.has_value();
  }
  if (!current_ && !record.text.starts_with(hitMark)) return false;
  for (const char c : record.text) parse(c);
  return true;
}

void Logpoints::parse(char c) {
  if (c == hitMark) current_ = Hit();
  if (!current_ || c == hitMark) return;
  std::vector<std::string>& fields = current_->fields;
  if (c != fieldEnd) {
    fields.back() += c;
    return;
  }
  fields.emplace_back();
  if (fields.size() <= firstValue) return;
  Logpoint* logpoint = logpointOf(*current_);
  if (logpoint != nullptr && fields[firstValue - 1] == "1") {
    if (fields.size() <= firstValue + logpoint->message.expressions.size()) return;
    print(*logpoint, *current_);
  }
  current_.reset();
}

Logpoints::Logpoint* Logpoints::logpointOf(const Hit& hit) {
  if (hit.fields.size() < firstValue) return nullptr;
  const int number = mi::Value{"", hit.fields[1], {}}.integer().value_or(0);
  const bool known = number >= 1 && number <= std::ssize(logpoints_);
  return known ? &logpoints_[static_cast<std::size_t>(number - 1)] : nullptr;
}

Task<bool> Logpoints::finishFailedHit() {
  std::optional<Hit> hit = std::exchange(failed_, std::nullopt);
  if (!hit) co_return false;
  // The error has taken the focus from the GPU.
  const std::optional<GpuThread> thread = gpuThreadOfHit(hit->fields.front());
  if (thread) co_await prefetcher_.switchTo(cache_.top(*thread));
  if (logpointOf(*hit) == nullptr) {
    sink_.notice("A logpoint failed: " + hit->error);
    co_return true;
  }
  const auto number = static_cast<std::size_t>(logpointOf(*hit) - logpoints_.data()) + 1;
  const Context top = cache_.top();
  const std::string condition = logpointOf(*hit)->condition;
  const std::vector<FormattedExpression> values = valuesOf(logpointOf(*hit)->message, cache_);

  // Only now are the types known, so the commands can be made for them, for later hits too.
  const LogCommands commands = co_await fitLogCommands(formatters_, top, condition, values);
  const LogCommands failed = std::exchange(logpointOf(*hit)->commands, commands);
  if (!failed.hasSameLines(commands)) define(number);

  // What has failed is not run again as it was, since it may have had effects.
  std::vector<std::string>& fields = hit->fields;
  fields.pop_back();
  if (fields.size() < firstValue) {
    std::string error = hit->error;
    if (failed.condition.lines != commands.condition.lines) {
      std::vector<std::string> lines = commands.condition.lines;
      lines.push_back(fmt::format("output/d {}", logCondition));
      const Reply holds = cache_.send(top, Command::console(formatters_.define(lines)));
      co_await holds.arrival();
      error = holds.error();
      if (holds.console() == "1") fields.emplace_back("1");
    }
    if (!error.empty())
      sink_.notice("A logpoint's condition failed: " + failureOf(commands.condition, error));
    if (fields.size() < firstValue) co_return true;
  } else if (const std::size_t i = fields.size() - firstValue;
             failed.values.at(i).lines == commands.values.at(i).lines) {
    fields.push_back("<" + failureOf(commands.values.at(i), hit->error) + ">");
  }
  std::vector<Reply> replies;
  for (std::size_t i = fields.size() - firstValue; i < values.size(); ++i)
    replies.push_back(
        cache_.send(top, Command::console(formatters_.define(commands.values[i].lines))));
  for (const Reply& reply : replies) {
    co_await reply.arrival();
    const LogCommands::Step& step = commands.values.at(fields.size() - firstValue);
    fields.push_back(reply.ok() ? reply.console() : "<" + failureOf(step, reply.error()) + ">");
  }
  print(*logpointOf(*hit), *hit);
  co_return true;
}

void Logpoints::print(Logpoint& logpoint, const Hit& hit) {
  if (logpoint.muted || isRepeatedHit(hit.fields.front())) return;
  ++logpoint.hits;
  if (logpoint.hitCondition && !logpoint.hitCondition->matches(logpoint.hits)) return;
  const std::vector<std::string>& texts = logpoint.message.texts;
  std::string line = texts.front();
  for (std::size_t i = 1; i < texts.size(); ++i)
    line += formatLogField(hit.fields[firstValue + i - 1]) + texts[i];
  sink_.notice(line);
}

}  // namespace cudap::debugger
