#include "server/debugger/snapshot.hpp"

#include <fmt/core.h>

namespace cudap::debugger {

using mi::Command;

Query Snapshot::threads() { return {Command("-thread-info")}; }

Query Snapshot::frames(int first, int last) {
  return {Command("-stack-list-frames").argument(first).argument(last)};
}

Query Snapshot::frameInfo() { return {Command::console("info frame")}; }

Query Snapshot::lineInfo() { return once("info line *$pc"); }

Query Snapshot::localTypes() { return {Command("-stack-list-variables", "--simple-values")}; }

Query Snapshot::localValues() { return {Command("-stack-list-variables", "--all-values")}; }

void Snapshot::requireCurrent(const Context& context) const {
  if (!isCurrent(context)) throw Error::stale();
}

std::vector<Reply> Snapshot::ask(const Context& context, const std::vector<Query>& queries) {
  requireCurrent(context);
  std::vector<Reply> replies;
  bool barred = false;
  for (const Query& query : queries) {
    const std::string text = query.key();
    const Key key{context.thread, context.frame, text};
    if (!answers_.contains(key)) {
      if (!std::exchange(barred, true)) allowChanges(false);
      use(query.style);
      remember(key, query, gdb_.send(query.command.inFrame(context.thread, context.frame)));
    }
    replies.push_back(answers_.at(key));
    if (query.recurring && isTop(context) && askedTexts_.insert(text).second)
      asked_.push_back(query);
  }
  if (barred) allowChanges(true);
  return replies;
}

Query Snapshot::variableObject(const Context& context, const std::string& expression,
                               bool recurring, Style style) const {
  // The top frame's are made before it is known which thread will stop.
  std::string name = fmt::format("v{:x}{}", std::hash<std::string>()(expression), style.tag());
  if (!isTop(context)) name += fmt::format("_{}_{}", context.thread, context.frame);
  return {Command("-var-create", name).word("*").argument(expression), name, recurring, style};
}

Reply Snapshot::change(const Context& context, const Command& command) {
  requireCurrent(context);
  Reply reply = gdb_.send(command.inFrame(context.thread, context.frame));
  drop();
  return reply;
}

void Snapshot::select(const Context& context) {
  drop();
  gdb_.send(Command("-thread-select").argument(context.thread));
  gdb_.send(Command("-stack-select-frame").argument(context.frame));
}

void Snapshot::drop() {
  answers_.clear();
  for (const std::string& name : std::exchange(variableObjects_, {})) {
    gdb_.send(Command("-var-delete", name));
  }
}

void Snapshot::learn() {
  habits_ = std::exchange(asked_, {});
  askedTexts_.clear();
}

Reply Snapshot::resume(const Command& command) {
  drop();
  Reply reply = gdb_.send(command);
  refresh();
  return reply;
}

void Snapshot::refresh() {
  drop();
  current_ = false;
  std::vector<Query> queries = {threads(), frames(0, topFrames - 1), frameInfo(), localTypes(),
                                localValues()};
  queries.insert(queries.end(), habits_.begin(), habits_.end());
  std::set<std::string> sent;
  allowChanges(false);
  for (const Query& query : queries) {
    if (!sent.insert(query.key()).second) continue;
    use(query.style);
    coming_.emplace_back(query, gdb_.send(query.command));
  }
  allowChanges(true);
}

Task<bool> Snapshot::arrive() {
  const Reply threadList = coming_.front().second;
  co_await threadList.arrival();
  thread_ = threadList.results()["current-thread-id"].integer().value_or(0);
  ++stop_;
  current_ = true;
  for (const auto& [query, reply] : std::exchange(coming_, {})) {
    remember({thread_, 0, query.key()}, query, reply);
  }
  co_return thread_ != 0;
}

void Snapshot::stay() {
  // The answers may be about the thread that was to step, not the one that had stopped.
  for (const auto& [query, reply] : std::exchange(coming_, {})) remember({}, query, reply);
  drop();
  current_ = true;
}

void Snapshot::use(Style style) {
  if (style.hex != style_.hex) gdb_.send(Command::set("output-radix", style.hex ? "0x10" : "0xa"));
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

void Snapshot::allowChanges(bool allowed) {
  if (allowed) use({});
  // GDB before 9 lacks the second, but a call also needs to write to the stack.
  gdb_.send(Command::set("may-write-memory", allowed ? "on" : "off"));
  gdb_.send(Command::set("may-call-functions", allowed ? "on" : "off"));
}

void Snapshot::remember(const Key& key, const Query& query, const Reply& reply) {
  answers_.emplace(key, reply);
  if (!query.creates.empty()) variableObjects_.push_back(query.creates);
}

bool Snapshot::isTop(const Context& context) const {
  return context.thread == thread_ && context.frame == 0;
}

}  // namespace cudap::debugger
