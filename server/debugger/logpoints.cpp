#include "server/debugger/logpoints.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/common/text.hpp"
#include "server/debugger/containers.hpp"
#include "server/debugger/expression.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;
using RecordKind = mi::Record::Kind;

// gdb escapes these in any value.
constexpr char hitMark = '\036';
constexpr char valueEnd = '\037';

std::string onOneLine(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text;
}

std::string outputCommand(const std::string& text) {
  const Formatted wanted = parseFormats(text);
  const std::string value = wanted.count
                                ? fmt::format("*{}@{}", asOperand(wanted.expression), *wanted.count)
                                : wanted.expression;
  return fmt::format("output{} ({})", wanted.hex ? "/x" : "", value);
}

}  // namespace

LogMessage parseLogMessage(std::string_view text) {
  LogMessage message{{""}, {}};
  bool canClose = true;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t close = text[i] == '{' && canClose ? closingBrace(text, i) : i;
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

void Logpoints::addMessage(Command& insertion, const std::string& message,
                           const std::string& condition) {
  if (messages_.empty()) {
    gdb_.send(Command::evaluate("$cudap_log = 0"));
    gdb_.send(Command::define("hookpost-printf",
                              {"if $cudap_log", "set $cudap_due = $cudap_log", "set $cudap_log = 0",
                               R"(eval "cudap-log-%d", $cudap_due)", "end"}));
  }
  messages_.push_back(parseLogMessage(message));
  std::vector<std::string> body = {
      "echo \\036", fmt::format("if ({})", condition.empty() ? "1" : onOneLine(condition)),
      fmt::format("echo {}\\037", messages_.size())};
  for (const std::string& expression : messages_.back().expressions) {
    body.insert(body.end(), {outputCommand(expression), "echo \\037"});
  }
  body.insert(body.end(), {"else", "echo 0\\037", "end"});
  gdb_.send(Command::define(fmt::format("cudap-log-{}", messages_.size()), body));
  insertion.argument("%.0d").argument(fmt::format("($cudap_log={:#x})*0", messages_.size()));
}

bool Logpoints::overhear(const mi::Record& record) {
  if (record.kind == RecordKind::Foreign) return false;
  if (record.kind == RecordKind::Result) {
    if (record.text == "running") broken_.reset();
    if (open_) broken_ = std::exchange(open_, std::nullopt);
    return false;
  }
  if (record.kind == RecordKind::Log) {
    if (open_) open_->error = trimmed(record.text);
    return open_.has_value();
  }
  if (!open_ && !record.text.starts_with(hitMark)) return false;
  for (const char c : record.text) take(c);
  return true;
}

void Logpoints::take(char c) {
  if (c == hitMark) open_ = Hit();
  if (!open_ || c == hitMark) return;
  Hit& hit = *open_;
  if (c != valueEnd) {
    hit.values.back() += c;
    return;
  }
  if (hit.number) {
    hit.values.emplace_back();
  } else {
    hit.number = mi::Value{"", std::exchange(hit.values.back(), {}), {}}.integer().value_or(0) - 1;
  }
  const bool known = *hit.number >= 0 && *hit.number < std::ssize(messages_);
  if (known &&
      hit.values.size() <= messages_[static_cast<std::size_t>(*hit.number)].expressions.size())
    return;
  if (known) show(hit);
  open_.reset();
}

Task<bool> Logpoints::finishBrokenMessage() {
  std::optional<Hit> hit = std::exchange(broken_, std::nullopt);
  if (!hit) co_return false;
  if (!hit->number) {
    observer_.notice("A logpoint's condition failed: " + hit->error);
    co_return true;
  }
  hit->values.back() = "<" + hit->error + ">";
  std::vector<Query> rest;
  const std::vector<std::string>& expressions =
      messages_[static_cast<std::size_t>(*hit->number)].expressions;
  for (std::size_t i = hit->values.size(); i < expressions.size(); ++i) {
    rest.push_back(once(outputCommand(expressions[i])));
  }
  const std::vector<Reply> replies = snapshot_.ask(snapshot_.top(), rest);
  for (const Reply& reply : replies) {
    co_await reply.arrival();
    hit->values.push_back(reply.ok() ? reply.console() : "<" + reply.error() + ">");
  }
  show(*hit);
  co_return true;
}

void Logpoints::show(const Hit& hit) {
  const LogMessage& message = messages_[static_cast<std::size_t>(*hit.number)];
  std::string line = message.texts.front();
  for (std::size_t i = 1; i < message.texts.size(); ++i)
    line += tidied(hit.values[i - 1]) + message.texts[i];
  observer_.notice(line);
}

}  // namespace cudap::debugger
