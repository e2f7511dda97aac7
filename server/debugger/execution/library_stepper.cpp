#include "server/debugger/execution/library_stepper.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace cudap::debugger {
namespace {

using mi::Command;

/// Each line that is stepped in a library costs a round trip, and it may be in a long loop.
constexpr int maxStopsInLibrary = 100;

bool anyCaused(const std::map<std::uint64_t, InternalBreakpoint>& breakpoints,
               const mi::Stop& stop) {
  return std::ranges::any_of(breakpoints,
                             [&](const auto& item) { return item.second.caused(stop); });
}

/// gdb splits the arguments of `skip` as a shell would.
std::string skipOfFile(const std::string& path) {
  std::string entry = "-file ";
  for (const char c : path) entry.append(contains(" \t'\"\\", {&c, 1}) ? "\\" : "").push_back(c);
  return entry;
}

}  // namespace

Task<> LibraryStepper::beginLine(const ResumeRequest& request) {
  const std::vector<mi::Frame> top(1, request.origin.frames.front());
  const std::set<std::string> files = co_await breakAtWaysIn(request, top);
  std::vector<std::string> entries;
  for (const std::string& file : files) {
    if (file.find_first_of("\r\n") == std::string::npos) entries.push_back(skipOfFile(file));
  }
  skips_.set(entries);
}

Task<std::set<std::string>> LibraryStepper::breakAtWaysIn(const ResumeRequest& request,
                                                          std::vector<mi::Frame> frames) {
  const Context top = cache_.top(request.thread);
  const WaysIn ways =
      co_await indexes_.waysFrom(top, std::move(frames), request.origin.frames.front().address);
  const auto breakAt = [&](Breakpoints& breakpoints, std::uint64_t address) {
    if (breakpoints.contains(address)) return;
    breakpoints[address] = internals_.track(cache_.sendOnHost(breakInThread(top.thread, address)));
  };
  for (const std::uint64_t entry : ways.entries) breakAt(atEntries_, entry);
  for (const auto& [start, end] : ways.indirectCallers) {
    if (stopsInLibrary_ > maxStopsInLibrary) break;
    indirectCallers_[start] = end;
    breakAt(atIndirectCallers_, start);
  }
  co_return ways.libraryFiles;
}

bool LibraryStepper::explains(const ResumeRequest& request, const StopEvent& event) const {
  if (reachedEntry(event.stop) || anyCaused(atIndirectCallers_, event.stop)) return true;
  const bool hasReturned = !event.stack.hasSource() && event.stack.cfa > request.origin.cfa;
  return request.userCodeOnly && event.stop.endsStep() && event.thread == request.thread &&
         (event.stack.inLibrary || hasReturned);
}

bool LibraryStepper::reachedEntry(const mi::Stop& stop) const {
  return anyCaused(atEntries_, stop);
}

void LibraryStepper::dropEntry(const mi::Stop& stop) {
  // The empty handle stays, so that the step does not set the breakpoint again.
  for (auto& [address, breakpoint] : atEntries_) {
    if (breakpoint.caused(stop)) internals_.remove(breakpoint);
  }
}

bool LibraryStepper::isInIndirectCaller(std::uint64_t address) const {
  const auto next = indirectCallers_.upper_bound(address);
  return next != indirectCallers_.begin() && address < std::prev(next)->second;
}

Task<std::optional<Command>> LibraryStepper::nextCommand(const ResumeRequest& request,
                                                         mi::Stop stop, StackState here) {
  const std::vector<mi::Frame>& frames = here.frames;
  const auto users =
      std::ranges::find_if(frames, [](const mi::Frame& frame) { return !frame.file.empty(); });
  const bool stepsInto = request.kind == ResumeKind::StepInto;
  if (++stopsInLibrary_ > maxStopsInLibrary) {
    remove(atIndirectCallers_);
    indirectCallers_.clear();
  }
  if (stepsInto) {
    const std::vector<mi::Frame> onTheWay(frames.begin(), users + (users == frames.end() ? 0 : 1));
    co_await breakAtWaysIn(request, onTheWay);
  }

  // Only a step finds what a pointer leads to, and the user's lines within inlined code.
  const std::uint64_t address = frames.front().address;
  const bool isInlined = reachedEntry(stop) || (users != frames.end() && users->address == address);
  if (isInIndirectCaller(address)) skips_.clear();
  if (stepsInto && here.inLibrary && stopsInLibrary_ <= maxStopsInLibrary &&
      (isInlined || isInIndirectCaller(address)))
    co_return Command("-exec-step").inFrame(request.thread, 0);

  const auto target = std::find_if(frames.begin() + 1, frames.end(), [&](const mi::Frame& frame) {
    return !frame.file.empty() || isInIndirectCaller(frame.address);
  });
  // gdb only guesses the callers of a function with no name.
  const auto isNameless = [](const mi::Frame& frame) { return frame.function.empty(); };
  if (target == frames.end() || std::any_of(frames.begin(), target, isNameless))
    co_return std::nullopt;
  // gdb leaves an inlined function by stepping, so the calls above that must return first.
  const auto inlined = std::find_if(frames.begin(), target, [&](const mi::Frame& frame) {
    return frame.address == target->address;
  });
  const int level = (inlined == frames.begin() ? target : inlined)->level - 1;
  co_return Command("-exec-finish").inFrame(request.thread, level);
}

void LibraryStepper::remove(Breakpoints& breakpoints) {
  for (auto& [address, breakpoint] : std::exchange(breakpoints, {}))
    internals_.removeLater(breakpoint);
}

void LibraryStepper::end() {
  remove(atEntries_);
  remove(atIndirectCallers_);
  skips_.clear();
}

}  // namespace cudap::debugger
