// The part of UserBreakpoints that handles a stop: which hits count, and which breakpoints end.
#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "mi/errors.hpp"
#include "server/debugger/breakpoints/conditions.hpp"
#include "server/debugger/breakpoints/user_breakpoints.hpp"
#include "server/debugger/breakpoints/watched_frame.hpp"
#include "server/debugger/cuda/thread_search.hpp"
#include "server/debugger/variables/expressions/rewriter.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

std::string conditionFailure(std::string_view cause) {
  return fmt::format("A breakpoint's condition failed: {}", cause);
}

}  // namespace

bool UserBreakpoints::Instance::isCountedByCudap() const {
  return entry.spec.logMessage.empty() && mayNeedRewrite(entry.spec.condition);
}

void UserBreakpoints::onResume() {
  hitSinceResume_.clear();
  resumedAt_ = Clock::now();
}

void UserBreakpoints::countHits(Instance& instance, const mi::Breakpoint& state) {
  const BreakpointSpec& spec = instance.entry.spec;
  if (!spec.logMessage.empty()) return;
  const std::optional<HitCondition> wanted =
      instance.isCountedByCudap() ? std::nullopt : HitCondition::parse(spec.hitCondition);
  if (std::exchange(instance.hits, state.hits) < state.hits &&
      (!wanted || wanted->matches(state.hits)))
    hitSinceResume_.push_back(instance.number);
  // With an ignore count, the hits in between cost no round trip. A counter in the condition would
  // grow with each GPU thread that the condition is tested for.
  if (wanted && wanted->ignoreCountAfter(state.hits) != state.ignoreCount) {
    gdb_.send(mi::Command("-break-after")
                  .argument(instance.number)
                  .argument(wanted->ignoreCountAfter(state.hits)));
  }
}

bool UserBreakpoints::onStreamRecord(const mi::Record& record) {
  if (record.kind != mi::Record::Kind::Log) return false;
  awaitsConditionError_ =
      awaitsConditionError_ || mi::containsMessage(record.text, mi::Message::ConditionFailed);
  if (!awaitsConditionError_) return false;
  // The cause is on the next line, which may be in this record or in the next.
  const std::string_view cause =
      trimmed(linesOf(record.text).empty() ? "" : linesOf(record.text).back());
  if (cause.empty() || mi::containsMessage(cause, mi::Message::ConditionFailed)) return true;
  awaitsConditionError_ = false;
  const bool mayBeRewritten = std::ranges::any_of(
      instances_, [](const auto& item) { return item.second.isCountedByCudap(); });
  if (mayBeRewritten) {
    conditionErrors_.emplace(cause);
  } else {
    sink_.notice(conditionFailure(cause));
  }
  return true;
}

Task<> UserBreakpoints::recoverDroppedHit(StopEvent& event) {
  if (cache_.top().gpu || event.stack.frames.empty()) co_return;
  co_await printSkippedLogpoints(event);
  for (const int number : breakpointsAfterLogpoint(event.stack.frames.front())) {
    const Instance* instance = findByNumber(number);
    if (instance == nullptr) continue;
    const std::string condition(trimmed(instance->entry.spec.condition));
    std::optional<bool> holds = true;
    if (!condition.empty()) holds = co_await rewriteCondition(event, number, condition);
    if (holds.value_or(true)) hitSinceResume_.push_back(number);
  }
  if (hitSinceResume_.empty()) co_return;
  event.internal = false;
  event.stop.reason = "breakpoint-hit";
  event.stop.breakpoint = hitSinceResume_.front();
}

Task<> UserBreakpoints::printSkippedLogpoints(StopEvent& event) {
  std::set<int> numbers;
  for (const auto& [id, instance] : instances_) {
    if (instance.entry.status.state == Breakpoint::State::Verified &&
        !instance.entry.spec.logMessage.empty() &&
        logpoints_.wasSkipped(id, event.stack.frames.front().address))
      numbers.insert(instance.number);
  }
  for (const int number : numbers) {
    const Instance* instance = findByNumber(number);
    if (instance == nullptr) continue;
    const int id = instance->entry.status.id;
    std::optional<bool> holds = true;
    if (!instance->conditionInGdb.empty())
      holds = co_await rewriteCondition(event, number, instance->entry.spec.condition);
    if (holds.value_or(true)) co_await logpoints_.printSkippedHit(id);
  }
}

std::vector<int> UserBreakpoints::breakpointsAfterLogpoint(const mi::Frame& frame) const {
  int logpoint = std::numeric_limits<int>::max();
  std::vector<int> found;
  for (const auto& [id, instance] : instances_) {
    const BreakpointTable::Entry& entry = instance.entry;
    if (entry.group.kind > BreakpointKind::Function || instance.builtFile != frame.file ||
        entry.status.line != frame.line || entry.status.state != Breakpoint::State::Verified)
      continue;
    if (!entry.spec.logMessage.empty()) {
      logpoint = std::min(logpoint, instance.number);
    } else if (trimmed(entry.spec.hitCondition).empty()) {
      found.push_back(instance.number);
    }
  }
  std::erase_if(found, [&](int number) { return number < logpoint; });
  return found;
}

Task<> UserBreakpoints::checkHits(StopEvent& event) {
  ignoredHits_.clear();
  std::set<std::string> errors = std::exchange(conditionErrors_, {});
  const bool failed = !errors.empty();
  for (const int number : std::vector(hitSinceResume_)) {
    const Instance* hit = findByNumber(number);
    if (hit == nullptr || !hit->isCountedByCudap()) continue;
    const BreakpointSpec spec = hit->entry.spec;
    std::optional<bool> holds = true;
    if (failed || (!hit->isRewritten && mustAwaitRewrite(spec.condition, hit->isForGpu()))) {
      holds = co_await rewriteCondition(event, number, spec.condition);
      errors.clear();
    }
    Instance* instance = findByNumber(number);
    if (instance == nullptr || !holds) continue;
    const std::optional<HitCondition> wanted = HitCondition::parse(spec.hitCondition);
    if (!*holds || (wanted && !wanted->matches(++instance->trueHits))) ignoredHits_.insert(number);
  }
  for (const std::string& cause : errors) sink_.notice(conditionFailure(cause));
  // After a restart, the table's data breakpoints are those of another process.
  if (!gdb_.closed()) endWatchesOfGoneFrames(event);
  std::erase_if(hitSinceResume_, [this](int number) { return ignoredHits_.contains(number); });
}

Task<std::optional<bool>> UserBreakpoints::rewriteCondition(StopEvent& event, int number,
                                                            std::string condition) {
  const Context top = event.gpu ? cache_.top(*event.gpu) : cache_.top(event.thread);
  condition = asTruthValue(cache_.features().quoteNamesIfNeeded(condition));
  RewrittenExpression rewritten;
  try {
    rewritten = co_await rewriteIn(formatters_, top, condition, false);
    Instance* instance = findByNumber(number);
    if (instance != nullptr && rewritten.prelude.empty()) {
      instance->isRewritten = true;
      cache_.send(top, mi::Command::console(fmt::format(
                           "condition {}{} {}",
                           top.gpu && cache_.features().cudaRelease >= 1200 ? "-force " : "",
                           number, rewritten.checked)));
    }
    rewritten = co_await withResults(formatters_, top, rewritten, false);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::Expression) throw;
    sink_.notice(conditionFailure(error.what()));
    co_return std::nullopt;
  }
  const Reply value = cache_.send(top, mi::Command::console("output/d " + rewritten.checked));
  co_await value.arrival();
  if (top.gpu && value.console() == "0") {
    const std::optional<GpuThread> other = co_await findThreadWhere(cache_, top, rewritten.checked);
    if (other) event.gpu = other;
    co_return other.has_value();
  }
  if (value.ok()) co_return value.console() != "0";
  sink_.notice(conditionFailure(rewritten.explain(value.error())));
  co_return std::nullopt;
}

void UserBreakpoints::endWatchesOfGoneFrames(const StopEvent& event) {
  for (const int id : table_.idsOf({BreakpointKind::Data, ""})) {
    const std::optional<WatchedFrame> frame =
        WatchedFrame::fromDataId(table_.find(id)->spec.location);
    const Instance* instance = findById(id);
    const bool returned = instance != nullptr && instance->atReturn.caused(event.stop);
    if (!frame || (!returned && !frame->isGoneAt(event))) continue;
    if (instance != nullptr) ignoredHits_.insert(instance->number);
    erase(id);
    sink_.notice("A data breakpoint has ended, since its variable's function has returned.");
  }
}

bool UserBreakpoints::shouldIgnoreStop(StopEvent& event) {
  if (reloads_.onStop(event.stop)) return true;
  if (!event.stop.breakpoint) return false;
  const int named = *event.stop.breakpoint;
  const int line = event.stack.frames.empty() ? 0 : event.stack.frames.front().line;
  std::set<int> ignored = std::exchange(ignoredHits_, {});
  if (internals_.wasRemoved(named)) ignored.insert(named);
  for (auto& [id, instance] : instances_) {
    const bool moved = event.gpu ? line > instance.closingLine
                                 : instance.entry.status.state == Breakpoint::State::Pending;
    if (instance.closingLine != 0 && moved) ignored.insert(instance.number);
    if (instance.atReturn.caused(event.stop)) ignored.insert(named);
    if (instance.poll.number() != named) continue;
    ignored.insert(named);
    instance.poll.rearm(gdb_, Clock::now() - resumedAt_, event.gpu.has_value());
  }
  if (!ignored.contains(named)) return false;
  const auto other =
      std::ranges::find_if(hitSinceResume_, [&](int hit) { return !ignored.contains(hit); });
  if (other != hitSinceResume_.end()) event.stop.breakpoint = *other;
  return other == hitSinceResume_.end();
}

bool UserBreakpoints::mayIgnoreGpuHits() const {
  return std::ranges::any_of(instances_,
                             [](const auto& item) { return item.second.poll.number() != 0; });
}

std::optional<std::string> UserBreakpoints::hostConditionOf(int number) {
  const Instance* instance = findByNumber(number);
  if (instance == nullptr || instance->entry.group.kind >= BreakpointKind::Data ||
      instance->isForGpu() || instance->isCountedByCudap())
    return std::nullopt;
  return instance->conditionInGdb;
}

UserBreakpoints::Hit UserBreakpoints::hitOf(int number) const {
  const auto found =
      std::ranges::find(instances_, number, [](const auto& item) { return item.second.number; });
  if (found == instances_.end()) return {};
  const BreakpointTable::Entry& hitEntry = found->second.entry;
  Hit hit{
      hitEntry.group.kind, hitEntry.spec.location, {}, !trimmed(hitEntry.spec.condition).empty()};
  for (const auto& [id, instance] : instances_) {
    const BreakpointTable::Entry& entry = instance.entry;
    const bool sharesLine = hit.kind == BreakpointKind::Line && entry.group == hitEntry.group &&
                            entry.status.line == hitEntry.status.line &&
                            entry.spec == BreakpointSpec{entry.spec.line};
    if (sharesLine || id == found->first) hit.ids.push_back(id);
  }
  return hit;
}

}  // namespace cudap::debugger
