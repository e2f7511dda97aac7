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
constexpr char conditionMark = '\035';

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

/// The hook runs after any `printf`, so a hit must clear its number before anything can fail, and
/// again after a call that may have hit a logpoint.
constexpr const char* clearNumber = "$cudap_log = 0";

/// Returns a command that ends the header, or fails if one of the expressions is not a number.
std::string endOfHeader(const std::vector<std::string>& numbers) {
  std::string format = "%d";
  std::string arguments = clearNumber;
  for (const std::string& number : numbers) {
    format += "%d";
    // gdb calls no operator of the program's for a number on the left.
    arguments += fmt::format(", 0 * ({})", number);
  }
  return fmt::format(R"(printf "{}{}", {})", format, fieldEnd, arguments);
}

// A hit's header has a line each for the logpoint's number, the host thread and the GPU's focus,
// and then the table of gdb's momentary breakpoints.

std::string_view lineOf(std::string_view header, int index) {
  for (int i = 0; i < index; ++i) takeField(header, '\n');
  return takeField(header, '\n');
}

std::optional<GpuThread> gpuThreadOfHit(std::string_view header) {
  const mi::Value answer{"", "", {{"", std::string(lineOf(header, 2)), {}}}};
  const std::optional<GpuFocus> focus = focusOf(answer);
  return focus ? std::optional(focus->at) : std::nullopt;
}

/// If a signal comes as a thread steps off a breakpoint, gdb delivers it, and lets the thread hit
/// that breakpoint again. It then has a high-priority breakpoint of its own there, for that thread.
bool isRepeatedHit(std::string_view header, const std::vector<std::uint64_t>& addresses) {
  const std::optional<std::uint64_t> address = mi::signalResumeAddressOf(header, lineOf(header, 1));
  return address && std::ranges::count(addresses, *address) != 0;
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

std::vector<std::string> Logpoints::add(int id, const BreakpointSpec& spec,
                                        const std::string& condition, bool mayBeOnGpu) {
  if (logpoints_.empty()) {
    gdb_.send(Command::evaluate(clearNumber));
    gdb_.send(Command::define("cudap-log-0", {}));
    gdb_.send(Command::define("hookpost-printf", {R"(eval "cudap-log-%d", $cudap_log)"}));
  }
  logpoints_.push_back({id, parseLogMessage(spec.logMessage),
                        condition.empty() ? "1" : onOneLine(condition),
                        HitCondition::parse(spec.hitCondition)});
  Logpoint& added = logpoints_.back();
  // Any command of the user's may have loaded a printer.
  added.commands = firstLogCommands(added.condition, valuesOf(added.message, cache_), mayBeOnGpu,
                                    /*mayHaveUsersPrinters=*/!gdb_.isReusable());
  define(logpoints_.size());
  return {"%c%d\n%d\n", fmt::format("{:#x}", int{hitMark}),
          fmt::format("$cudap_log={:#x}", logpoints_.size()), "$_gthread"};
}

void Logpoints::define(std::size_t number) {
  const Logpoint& logpoint = logpoints_.at(number - 1);
  const LogCommands& commands = logpoint.commands;
  // Each command costs gdb up to a tenth of what the hit itself does.
  std::vector<std::string> body = {cache_.features().cuda ? "cuda kernel block thread"
                                                          : "echo \\n"};
  if (logpoint.isConditional()) {
    body.push_back(fmt::format("set var {}", clearNumber));
    body.insert(body.end(), commands.condition.lines.begin(), commands.condition.lines.end());
    body.insert(body.end(), {fmt::format("if {}", logCondition), "echo \\035"});
  }
  body.insert(body.end(), {"maint info breakpoints 0", endOfHeader(commands.numbers)});
  for (const LogCommands::Step& value : commands.values) {
    body.insert(body.end(), value.lines.begin(), value.lines.end());
    body.emplace_back("echo \\037");
  }
  if (logpoint.isConditional()) body.insert(body.end(), {"else", "echo \\037", "end"});
  if (mayHaveEffects(logpoint.condition) ||
      std::ranges::any_of(logpoint.message.expressions, mayHaveEffects))
    body.push_back(fmt::format("set var {}", clearNumber));
  gdb_.send(Command::define(fmt::format("cudap-log-{}", number), body));
}

void Logpoints::update(int id, const std::vector<std::uint64_t>& addresses, bool muted) {
  const std::size_t number = numberOfId(id);
  if (number == 0) return;
  logpoints_[number - 1].addresses = addresses;
  logpoints_[number - 1].muted = muted;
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
  if (!current_) {
    if (c == hitMark) current_ = Hit();
    return;
  }
  Hit& hit = *current_;
  // A function that a logpoint calls can hit another one. gdb runs no hook inside a hook, so only
  // the dprintf's own lines come.
  if (c == hitMark) hit.linesToSkip = 2;
  if (hit.linesToSkip > 0) {
    if (c == '\n') --hit.linesToSkip;
    return;
  }
  if (c == conditionMark) {
    hit.metCondition = true;
    return;
  }
  if (c != fieldEnd) {
    (hit.values.empty() ? hit.header : hit.values.back()) += c;
    return;
  }
  hit.values.emplace_back();
  const std::size_t number = numberOf(hit.header);
  if (number != 0 && logpoints_[number - 1].accepts(hit)) {
    Logpoint& logpoint = logpoints_[number - 1];
    if (hit.values.size() <= logpoint.message.expressions.size()) return;
    print(logpoint, hit);
  }
  current_.reset();
}

std::size_t Logpoints::numberOf(std::string_view header) const {
  const int number = mi::Value{"", std::string(lineOf(header, 0)), {}}.integer().value_or(0);
  return number >= 1 && number <= std::ssize(logpoints_) ? static_cast<std::size_t>(number) : 0;
}

std::size_t Logpoints::numberOfId(int id) const {
  const auto last = std::ranges::find(logpoints_.rbegin(), logpoints_.rend(), id, &Logpoint::id);
  return static_cast<std::size_t>(logpoints_.rend() - last);
}

Task<bool> Logpoints::finishFailedHit() {
  std::optional<Hit> hit = std::exchange(failed_, std::nullopt);
  if (!hit) co_return false;
  failedHeader_ = hit->header;
  gdb_.send(Command::evaluate(clearNumber));
  // The error has taken the focus from the GPU.
  const std::optional<GpuThread> thread = gpuThreadOfHit(hit->header);
  if (thread) co_await prefetcher_.switchTo(cache_.top(*thread));
  if (const std::size_t number = numberOf(hit->header); number != 0) {
    co_await finishHit(number, std::move(*hit), /*hasFailed=*/true);
  } else {
    sink_.notice("A logpoint failed: " + hit->error);
  }
  co_return true;
}

bool Logpoints::wasSkipped(int id, std::uint64_t address) const {
  const std::size_t number = numberOfId(id);
  return number > numberOf(failedHeader_) &&
         std::ranges::count(logpoints_.at(number - 1).addresses, address) != 0;
}

Task<> Logpoints::printSkippedHit(int id) {
  Hit hit;
  hit.header = failedHeader_;
  co_await finishHit(numberOfId(id), std::move(hit), /*hasFailed=*/false);
}

Task<> Logpoints::finishHit(std::size_t number, Hit hit, bool hasFailed) {
  Logpoint& logpoint = logpoints_.at(number - 1);
  const Context top = cache_.top();
  const std::vector<FormattedExpression> values = valuesOf(logpoint.message, cache_);

  // Only now are the types known, so the commands can be made for them, for later hits too.
  const LogCommands commands =
      co_await fitLogCommands(formatters_, top, logpoint.condition, values);
  const LogCommands failed = std::exchange(logpoint.commands, commands);
  if (!failed.hasSameLines(commands)) define(number);

  // What has failed is not run again as it was, since it may have had effects.
  std::vector<std::string>& printed = hit.values;
  if (!logpoint.accepts(hit)) {
    std::string error = hit.error;
    if (!hasFailed || failed.condition.lines != commands.condition.lines) {
      std::vector<std::string> lines = commands.condition.lines;
      lines.push_back(fmt::format("output/d {}", logCondition));
      const Reply holds = cache_.send(top, Command::console(formatters_.define(lines)));
      co_await holds.arrival();
      error = holds.error();
      hit.metCondition = holds.console() == "1";
    }
    if (!error.empty())
      sink_.notice("A logpoint's condition failed: " + failureOf(commands.condition, error));
    if (!hit.metCondition) co_return;
  } else if (!printed.empty()) {
    printed.pop_back();
    if (const std::size_t i = printed.size();
        failed.values.at(i).lines == commands.values.at(i).lines)
      printed.push_back("<" + failureOf(commands.values.at(i), hit.error) + ">");
  }
  std::vector<Reply> replies;
  for (std::size_t i = printed.size(); i < values.size(); ++i)
    replies.push_back(
        cache_.send(top, Command::console(formatters_.define(commands.values[i].lines))));
  for (const Reply& reply : replies) {
    co_await reply.arrival();
    const LogCommands::Step& step = commands.values.at(printed.size());
    printed.push_back(reply.ok() ? reply.console() : "<" + failureOf(step, reply.error()) + ">");
  }
  print(logpoint, hit);
}

void Logpoints::print(Logpoint& logpoint, const Hit& hit) {
  if (logpoint.muted || isRepeatedHit(hit.header, logpoint.addresses)) return;
  ++logpoint.hits;
  if (logpoint.hitCondition && !logpoint.hitCondition->matches(logpoint.hits)) return;
  const std::vector<std::string>& texts = logpoint.message.texts;
  std::string line = texts.front();
  for (std::size_t i = 1; i < texts.size(); ++i)
    line += formatLogField(hit.values[i - 1]) + texts[i];
  sink_.notice(line);
}

}  // namespace cudap::debugger
