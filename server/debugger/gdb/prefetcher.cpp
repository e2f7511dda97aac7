#include "server/debugger/gdb/prefetcher.hpp"

#include <set>

namespace cudap::debugger {

using mi::Command;

void Prefetcher::commitPrefetchList() {
  prefetchList_ = cache_.takeRecurringQueries();
  if (prefetchList_.size() > budget)
    prefetchList_.erase(prefetchList_.begin() + budget, prefetchList_.end());
}

Reply Prefetcher::resume(const Command& command, const Options& options) {
  cache_.clear();
  if (options.resumeFrom) {
    selection_.select(cache_.top(*options.resumeFrom));
  } else {
    cache_.leaveGpu();
  }
  Reply reply = gdb_.send(command);
  sendQueries(options.focusAfter ? std::optional(focusSwitch(*options.focusAfter)) : std::nullopt,
              options.withValues);
  return reply;
}

Task<> Prefetcher::switchTo(Context top) {
  cache_.select(top);
  fetch();
  co_await awaitStop();
}

Task<> Prefetcher::switchToGpu() {
  co_await cache_.gpu().awaitKernels();
  if (cache_.gpu().kernels().empty()) co_return;
  cache_.select(cache_.top(cache_.top().thread));
  sendQueries(Command("-cuda-focus-switch", "device any"), /*withValues=*/true);
  co_await awaitStop();
}

void Prefetcher::sendQueries(const std::optional<Command>& focusSwitch, bool withValues) {
  cache_.endStop();
  const bool cuda = gdb_.features().cuda;
  if (cuda) inFlight_.gpu.queryFocus(gdb_, focusSwitch);
  for (const Query& query : {queries::topFrames(), queries::frameInfo()})
    inFlight_.stack.emplace_back(query, gdb_.send(query.command));
  // This is the last answer that the stop waits for.
  inFlight_.thread = gdb_.send(Command::evaluate("$_gthread"));
  // With the values last, the editor asks for the stack while gdb is still printing them. But the
  // list of threads can take the frames away from a GPU thread, so in a kernel they go first.
  inFlight_.valuesAfterThreads = cache_.gpu().kernels().empty();
  if (withValues && !inFlight_.valuesAfterThreads) sendValueQueries();
  if (cuda) inFlight_.gpu.queryTables(gdb_);
  if (listsThreads_)
    inFlight_.stack.emplace_back(queries::threads(), gdb_.send(queries::threads().command));
  if (withValues && inFlight_.valuesAfterThreads) sendValueQueries();
}

void Prefetcher::sendValueQueries() {
  std::vector<Query> batch = {
      queries::localTypes(),
      queries::localValues({settings_.wantsHex() ? Radix::Hex : Radix::Natural})};
  batch.insert(batch.end(), prefetchList_.begin(), prefetchList_.end());
  std::set<std::string> sent;
  ReadOnlyBatch readOnly(gdb_, settings_);
  for (const Query& query : batch) {
    const std::string key = query.key();
    if (queries::isAboutStack(key) || !sent.insert(key).second) continue;
    readOnly.use(query.style);
    inFlight_.values.emplace_back(query, gdb_.send(query.command));
  }
}

Task<bool> Prefetcher::awaitStop() {
  const Reply threadReply = inFlight_.thread;
  co_await threadReply.arrival();
  const InFlight answers = std::exchange(inFlight_, {});
  if (gdb_.features().cuda) cache_.gpu().update(answers.gpu, answers.stack.front().second);
  const bool onGpu = cache_.gpu().focus().has_value();
  selection_.setMayBeOnGpu(onGpu);
  const int thread = threadReply.results()["value"].integer().value_or(0);
  cache_.beginStop(thread);
  for (const auto& [query, reply] : answers.values) cache_.store(query, reply);
  if (onGpu && answers.valuesAfterThreads) cache_.clear();
  for (const auto& [query, reply] : answers.stack) cache_.store(query, reply);
  co_return thread != 0 || onGpu;
}

void Prefetcher::cancel() {
  // The answers may be about the thread that was to step. They pass through the cache only so that
  // their variable objects are deleted.
  for (const auto& [query, reply] : std::exchange(inFlight_, {}).values) cache_.store(query, reply);
  cache_.clear();
  cache_.restoreStop();
}

}  // namespace cudap::debugger
