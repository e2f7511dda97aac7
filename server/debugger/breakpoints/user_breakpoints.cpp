#include "server/debugger/breakpoints/user_breakpoints.hpp"

#include <algorithm>
#include <limits>

#include <fmt/ranges.h>

#include "mi/errors.hpp"
#include "server/debugger/breakpoints/watched_frame.hpp"
#include "server/debugger/cuda/device_code.hpp"
#include "server/debugger/execution/other_threads_hits.hpp"
#include "server/debugger/threads/frame_names.hpp"
#include "server/support/async/when_all.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;
using State = Breakpoint::State;
using Change = Breakpoint::Change;

constexpr const char* lineNotLoaded =
    "No code for this line is loaded yet. If it never is, build the file with -g (kernels: -G) or "
    "set \"sourceMap\".";
constexpr const char* functionNotLoaded =
    "No function of this name is loaded yet. If none ever is, check its spelling and namespace.";
constexpr const char* kernelNotLoaded =
    "This is the GPU's code, so it is set when the program loads that, at its first launch at the "
    "latest.";

constexpr std::size_t manyBreakpoints = 100;

/// While a module loads, its functions are at offsets from 0, where no condition is valid yet.
constexpr std::uint64_t lowestGpuAddress = 1 << 24;

int closingLineFor(int line, const std::vector<LineRange>& deviceCode) {
  for (const LineRange& range : deviceCode) {
    if (range.first <= line && line <= range.last) return range.last;
  }
  return 0;
}

bool saysNoSuchFile(const std::string& warnings) {
  return mi::containsMessage(warnings, mi::Message::NoSourceFile) ||
         mi::containsMessage(warnings, mi::Message::NoSymbolTable);
}

Breakpoint withState(Breakpoint status, State state, std::string message = {}) {
  status.state = state;
  status.message = std::move(message);
  return status;
}

}  // namespace

bool UserBreakpoints::Instance::isForGpu() const {
  return closingLine != 0 || entry.namesKernel || namesBuiltIn(entry.spec.condition);
}

int UserBreakpoints::Instance::lastLine() const {
  // The host's stub of a function is on the line of its closing brace.
  return closingLine == 0 ? std::numeric_limits<int>::max()
                          : std::max(closingLine - 1, entry.spec.line);
}

UserBreakpoints::Instance* UserBreakpoints::findById(int id) {
  const auto found = instances_.find(id);
  return found == instances_.end() ? nullptr : &found->second;
}

UserBreakpoints::Instance* UserBreakpoints::findByNumber(int number) {
  for (auto& [id, instance] : instances_) {
    if (instance.number == number) return &instance;
  }
  return nullptr;
}

void UserBreakpoints::resetForRestart() {
  for (const Breakpoint& erased : table_.resetForRestart())
    sink_.breakpointChanged(erased, Change::Removed);
}

Task<> UserBreakpoints::activate() {
  const ScopeExit lock = co_await syncing_.lock();
  active_ = true;
  std::vector<int> ids;
  std::vector<Task<>> syncs;
  for (const Group& group : table_.groups()) {
    std::ranges::copy(table_.idsOf(group), std::back_inserter(ids));
    syncs.push_back(syncGroup(group));
  }
  co_await whenAll(std::move(syncs));
  for (const int id : ids) {
    if (const auto* entry = table_.find(id))
      sink_.breakpointChanged(entry->status, Change::Changed);
  }
}

bool UserBreakpoints::isInSync(const Group& group) const {
  for (const auto& [id, instance] : instances_) {
    if (instance.entry.group == group && !table_.isCurrent(instance.entry)) return false;
  }
  return std::ranges::all_of(table_.idsOf(group), [this](int id) {
    return instances_.contains(id) || table_.find(id)->rejected;
  });
}

Task<> UserBreakpoints::sync(Group group) {
  const ScopeExit lock = co_await syncing_.lock();
  insertions_.clear();
  co_await syncGroup(std::move(group));
}

Task<> UserBreakpoints::syncGroup(Group group) {
  const std::vector<int> wanted = table_.idsOf(group);
  std::vector<LineRange> deviceCode;
  if (group.kind == BreakpointKind::Line && !wanted.empty() &&
      table_.find(wanted.front())->status.source.reference == 0)
    deviceCode = co_await sources_.deviceCodeOf(group.path);
  // Through its server, cuda-gdb 11.8 crashes on a location in host code while the GPU has the
  // focus. Another request can move the focus during any wait.
  if (group.kind == BreakpointKind::Line || group.kind == BreakpointKind::Function)
    cache_.leaveGpu();
  for (auto next = instances_.begin(); next != instances_.end();) {
    Instance& instance = next->second;
    const bool inserted = instance.number != 0 || instance.enablesGpuEvent;
    if (instance.entry.group != group || (inserted && table_.isCurrent(instance.entry))) {
      ++next;
      continue;
    }
    removeFromGdb(instance);
    next = instances_.erase(next);
  }
  std::vector<int> ids = addInstances(group, deviceCode);
  if (ids.empty()) co_return;
  // By default, gdb takes every breakpoint out of the program at each stop.
  if (instances_.size() > manyBreakpoints && !std::exchange(keepsInserted_, true)) {
    gdb_.send(Command::set("breakpoint always-inserted", "on"));
    gdb_.markNotReusable();
  }
  const bool onBoard = instances_.at(ids.front()).entry.status.source.reference != 0;
  if (group.kind == BreakpointKind::Exception) {
    for (const int id : ids) co_await enableGpuEvent(id);
  }
  const std::string builtPath =
      onBoard ? group.path : launch_.sourceMap.toBuilt(group.path).string();
  const bool unknownFile = co_await insert(ids, builtPath);
  if (!unknownFile || group.kind != BreakpointKind::Line) co_return;

  const std::optional<std::string> otherName = co_await builtNameOf(group.path);
  if (!otherName) co_return;
  cache_.leaveGpu();
  ids = table_.idsOf(group);
  for (const int id : ids) {
    Instance* instance = findById(id);
    if (instance != nullptr && instance->entry.status.state == State::Pending)
      removeFromGdb(*instance);
  }
  co_await insert(ids, *otherName);
}

std::vector<int> UserBreakpoints::addInstances(const Group& group,
                                               const std::vector<LineRange>& deviceCode) {
  std::vector<int> ids = table_.idsOf(group);
  std::erase_if(ids,
                [this](int id) { return instances_.contains(id) || table_.find(id)->rejected; });
  for (const int id : ids) {
    Instance& instance = instances_[id];
    instance.entry = *table_.find(id);
    instance.entry.status.state = State::Pending;
    instance.closingLine = closingLineFor(instance.entry.spec.line, deviceCode);
  }
  return ids;
}

Task<> UserBreakpoints::enableGpuEvent(int id) {
  const Instance* asked = findById(id);
  if (asked == nullptr || !GpuEvents::isGpuEvent(asked->entry.spec.location)) co_return;
  const Reply reply = gpuEvents_.enable(asked->entry.spec.location);
  co_await reply.arrival();
  Instance* instance = findById(id);
  if (instance == nullptr) co_return;
  instance->enablesGpuEvent = reply.ok();
  Breakpoint& status = instance->entry.status;
  status = reply.ok() ? withState(status, State::Verified)
                      : withState(status, State::Failed, "Only cuda-gdb can stop for this.");
  table_.update(instance->entry);
}

Task<bool> UserBreakpoints::insert(std::vector<int> ids, std::string builtPath) {
  std::vector<std::pair<int, BreakpointRequest>> requests;
  for (const int id : ids) {
    const Instance* instance = findById(id);
    if (instance == nullptr || instance->entry.status.state != State::Pending) continue;
    BreakpointRequest request(gdb_, internals_, instance->entry.group.kind, instance->entry.spec,
                              builtPath, instance->isForGpu());
    insertions_.push_back(request.send(logpoints_, id));
    requests.emplace_back(id, std::move(request));
  }
  bool unknownFile = false;
  for (auto& [id, request] : requests) {
    BreakpointRequest::Result result = co_await request.result();
    unknownFile = unknownFile || (result.error.empty() && saysNoSuchFile(result.warnings));
    if (Instance* instance = findById(id)) {
      takeResult(*instance, result);
      if (instance->entry.group.kind != BreakpointKind::Line)
        co_await locateSource(id, result.state.file);
    } else {
      request.undo(result);
    }
  }
  co_return unknownFile;
}

Task<> UserBreakpoints::locateSource(int id, std::string builtPath) {
  const std::vector<std::string> paths(1, builtPath);
  co_await sources_.locateOnHost(paths);
  Instance* instance = findById(id);
  if (instance == nullptr) co_return;
  instance->entry.status.source = sources_.of(builtPath);
  table_.update(instance->entry);
}

void UserBreakpoints::takeResult(Instance& instance, const BreakpointRequest::Result& result) {
  BreakpointTable::Entry& entry = instance.entry;
  if (!result.error.empty()) {
    entry.status = withState(entry.status, State::Failed, result.error);
    table_.update(entry);
    return;
  }
  instance.poll = result.poll;
  takeState(instance,
            instance.closingLine == 0 ? result.state
                                      : mi::breakpointOf(result.results, instance.lastLine()),
            result.warnings);
  if (!entry.spec.logMessage.empty()) reloads_.enable();
  if (entry.group.kind != BreakpointKind::Data) return;
  if (const std::optional<WatchedFrame> frame = WatchedFrame::fromDataId(entry.spec.location))
    instance.atReturn = internals_.insert(frame->breakAtReturn());
}

void UserBreakpoints::removeFromGdb(Instance& instance) {
  instance.poll.remove(internals_);
  internals_.remove(instance.atReturn);
  if (std::exchange(instance.enablesGpuEvent, false))
    gpuEvents_.disable(instance.entry.spec.location);
  if (const int number = std::exchange(instance.number, 0); number != 0)
    gdb_.send(Command("-break-delete").argument(number));
}

void UserBreakpoints::clearGdb() {
  gdb_.send(Command::console("delete"));
  for (const char* event : {"api", "launch"}) gpuEvents_.disable(event);
}

Task<std::optional<std::string>> UserBreakpoints::builtNameOf(std::string path) {
  const Reply files = gdb_.send(Command("-file-list-exec-source-files"));
  co_await files.arrival();
  co_return co_await sources_.findBuiltPath(path, mi::sourceFilesOf(files.results()));
}

bool UserBreakpoints::takeState(Instance& instance, const mi::Breakpoint& state,
                                const std::string& warnings) {
  BreakpointTable::Entry& entry = instance.entry;
  const BreakpointKind kind = entry.group.kind;
  instance.number = state.number;
  instance.builtFile = state.file;
  if (!contains(state.condition, OtherThreadsHits::counter))
    instance.conditionInGdb = state.condition;
  countHits(instance, state);
  if (kind == BreakpointKind::Function && state.hasDisabledLocation) entry.namesKernel = true;
  Breakpoint& status = entry.status;
  status.line = state.resolved && state.line > 0 ? state.line : entry.spec.line;
  if (kind != BreakpointKind::Line) status.source = sources_.of(state.file);
  if (!state.enabled) {
    status = withState(status, State::Failed, "It was disabled in the debug console.");
  } else if (state.resolved || kind >= BreakpointKind::Data) {
    status = withState(status, State::Verified);
    instance.wasVerified = true;
  } else if (status.state != State::Failed) {
    // A failure stays as it is, since gdb gives the cause only the first time.
    status = unresolvedStatus(instance, state, warnings);
  }
  if (!entry.spec.logMessage.empty())
    logpoints_.update(status.id, state.addresses,
                      /*muted=*/instance.closingLine != 0 && status.state != State::Verified);
  return table_.update(entry);
}

Breakpoint UserBreakpoints::unresolvedStatus(const Instance& instance, const mi::Breakpoint& state,
                                             const std::string& warnings) {
  const BreakpointTable::Entry& entry = instance.entry;
  const bool inLoadedKernel = instance.closingLine != 0 && state.badConditionAt >= lowestGpuAddress;
  if (state.badConditionAt && (!instance.isForGpu() || inLoadedKernel)) {
    const std::string_view cause =
        warnings.empty() ? "Check the names in it." : trimmed(linesOf(warnings).back());
    return withState(entry.status, State::Failed,
                     fmt::format("Its condition is not valid here. {}", cause));
  }
  if (instance.isForGpu()) return withState(entry.status, State::Pending, kernelNotLoaded);
  if (mi::containsMessage(warnings, mi::Message::NoCodeAtLine)) {
    return withState(entry.status, State::Failed,
                     fmt::format("The program has no code at or after line {} of this file. "
                                 "Rebuild it if the file has changed.",
                                 entry.spec.line));
  }
  return withState(entry.status, State::Pending,
                   entry.group.kind == BreakpointKind::Line ? lineNotLoaded : functionNotLoaded);
}

void UserBreakpoints::addWithoutNotification(const mi::Value& results) {
  for (const mi::Value& breakpoint : results.items) {
    if (const std::optional<int> number = breakpoint["number"].integer())
      withoutNotification_.insert(*number);
  }
}

std::set<int> UserBreakpoints::numbers() const {
  std::set<int> all = withoutNotification_;
  for (const auto& [id, instance] : instances_) {
    if (instance.number != 0) all.insert(instance.number);
  }
  return all;
}

void UserBreakpoints::onAsyncRecord(const mi::Record& record) {
  reloads_.onAsyncRecord(record);
  if (record.text == "breakpoint-created") {
    onCreated(mi::breakpointOf(record.results));
  } else if (record.text == "breakpoint-modified") {
    Instance* instance = findByNumber(mi::breakpointOf(record.results).number);
    if (instance != nullptr &&
        takeState(*instance, mi::breakpointOf(record.results, instance->lastLine()), ""))
      sink_.breakpointChanged(instance->entry.status, Change::Changed);
  } else if (record.text == "breakpoint-deleted") {
    const int number = record.results["id"].integer().value_or(0);
    withoutNotification_.erase(number);
    Instance* instance = findByNumber(number);
    if (instance == nullptr) return;
    instance->number = 0;
    const int id = instance->entry.status.id;
    // An edit that is waiting for gdb asks for a new breakpoint, so its entry stays.
    if (table_.isCurrent(instance->entry)) erase(id);
  }
}

void UserBreakpoints::onCreated(const mi::Breakpoint& state) {
  const auto isExecuting = [this](const Reply& reply) { return gdb_.isExecuting(reply); };
  if (!active_ || internals_.isInserting() || std::ranges::any_of(insertions_, isExecuting)) return;
  const int id = table_.add(sources_.of(state.file), state.line);
  Instance& instance = instances_[id];
  instance.entry = *table_.find(id);
  takeState(instance, state, "");
  sink_.breakpointChanged(instance.entry.status, Change::Added);
}

void UserBreakpoints::erase(int id) {
  if (auto erased = instances_.extract(id)) removeFromGdb(erased.mapped());
  sink_.breakpointChanged(table_.find(id)->status, Change::Removed);
  table_.erase(id);
}

void UserBreakpoints::reportUnresolved() const {
  std::vector<std::string> locations;
  for (const auto& [id, instance] : instances_) {
    const BreakpointTable::Entry& entry = instance.entry;
    if (instance.wasVerified || entry.status.state != State::Pending || !instance.isForGpu())
      continue;
    locations.push_back(entry.group.kind == BreakpointKind::Line
                            ? fmt::format("{}:{}", fileName(entry.group.path), entry.spec.line)
                            : entry.spec.location);
  }
  if (locations.empty()) return;
  sink_.notice(
      fmt::format("The program ended, and the GPU's code for {} was never loaded. Either that "
                  "kernel was not launched, or its launch failed (\"onAPIError\": \"stop\" shows "
                  "that), or it was built without -G or for another GPU, or the GPU cannot be "
                  "debugged. `cudap doctor` checks the last three.",
                  fmt::join(locations, ", ")));
}

}  // namespace cudap::debugger
