#include "server/debugger/threads/stacks.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include <fmt/core.h>

#include "mi/cli_output/stack.hpp"
#include "mi/results.hpp"
#include "server/debugger/threads/frame_names.hpp"

namespace cudap::debugger {

std::vector<Thread> Stacks::threads() const {
  std::vector<Thread> list;
  list.reserve(names_.size());
  for (const auto& [id, name] : names_) list.push_back({id, fmt::format("{} #{}", name, id)});
  return list;
}

Task<> Stacks::updateThreadNames() {
  if (!std::exchange(hasNewThreads_, false) && names_.size() > manyThreads &&
      !cache_.has(cache_.top(), queries::threads()))
    co_return;
  const Reply reply = cache_.ask(cache_.top(), queries::threads());
  co_await reply.success();
  for (const mi::Thread& thread : mi::threadsOf(reply.console())) {
    if (names_.contains(thread.id)) names_[thread.id] = thread.name;
  }
}

Context Stacks::topOf(int id) const {
  if (const std::optional<GpuThread> at = gpu_.find(id)) return cache_.top(*at);
  if (names_.contains(id)) return cache_.top(id);
  throw Error(Error::Kind::BadRequest, fmt::format("There is no thread {}.", id));
}

Context Stacks::firstShownFrame(Context top) const {
  if (!top.gpu) return top;
  const Reply stack = cache_.ask(top, queries::topFrames());
  for (const mi::Frame& frame : mi::framesOf(stack.results())) {
    top.frame = frame.level;
    if (!frame.file.empty() || !frame.function.starts_with("__assert")) break;
  }
  return top;
}

Task<Stack> Stacks::stack(int thread, int start, int count) {
  Context context = topOf(thread);

  // The top of the stack came with the stop, and is usually all of it.
  int fetchedEnd = queries::topFrameCount;
  Reply reply = cache_.ask(context, queries::frames(0, fetchedEnd - 1));
  co_await reply.success();
  std::vector<mi::Frame> frames = mi::framesOf(reply.results());
  while (cache_.isCurrent(context) && libraries_.loadSymbolsFor(frames)) {
    cache_.clear();
    reply = cache_.ask(context, queries::frames(0, fetchedEnd - 1));
    co_await reply.success();
    frames = mi::framesOf(reply.results());
  }
  int faultLevel = 0;
  if (reason_ == Stop::Reason::Exception) {
    // A library with debug information names the folder that it was built in, which is gone.
    co_await sources_.locate(filesOf(frames));
    const auto users = std::ranges::find_if(frames, [this](const mi::Frame& frame) {
      return !sources_.of(frame.file).path.empty() && !sources_.isLibrary(frame.file);
    });
    if (users != frames.end()) faultLevel = users->level;
  }
  const int hidden = firstShownFrame(context).frame;
  start = std::min(start, std::numeric_limits<int>::max() - maxFrames - hidden) + hidden;
  const int end = start + (count == 0 ? maxFrames : std::min(count, maxFrames));
  if (end > fetchedEnd && std::ssize(frames) == fetchedEnd) {
    fetchedEnd = end;
    reply = cache_.ask(context, queries::frames(start, end - 1));
    co_await reply.arrival();  // gdb refuses a start past the outermost frame.
    frames = mi::framesOf(reply.results());
  }

  std::vector<mi::Frame> wanted = frames;
  std::erase_if(wanted,
                [&](const mi::Frame& frame) { return frame.level < start || frame.level >= end; });
  co_await sources_.locate(filesOf(wanted));
  std::set<std::string> files;
  for (const mi::Frame& frame : wanted) {
    const std::optional<std::uint64_t> address =
        context.gpu ? std::nullopt : std::optional(frame.address);
    if (files.insert(frame.file).second)
      co_await sources_.checkAge(sources_.of(frame.file), address);
  }

  Stack stack;
  if (!frames.empty() && frames.back().level + 1 < fetchedEnd)
    stack.depth = frames.back().level + 1 - hidden;
  cache_.requireCurrent(context);
  for (const mi::Frame& frame : wanted) {
    context.frame = frame.level;
    const Source source = sources_.of(frame.file);
    std::string name = frameName(frame);
    if (source.path.empty() && !frame.file.empty())
      name += fmt::format(" ({}:{})", fileName(frame.file), frame.line);
    stack.frames.push_back({frames_.add(context), name, source, frame.line, frame.address,
                            isDeemphasized(context, frame), frame.level < faultLevel});
  }
  co_return stack;
}

bool Stacks::isDeemphasized(const Context& context, const mi::Frame& frame) const {
  const int selected = context.sameThread(selected_) ? selected_.frame : 0;
  // A breakpoint or a step in a library is where the user has asked to stop.
  const bool isChosen =
      selected > 0 || (reason_ != Stop::Reason::Exception && reason_ != Stop::Reason::Pause);
  if (frame.level == selected && isChosen) return false;
  return frame.level < selected || sources_.isLibrary(frame.file);
}

void Stacks::selectFrame(const Context& context) {
  selected_ = context;
  editorSelectedFrame_ = false;
}

Context Stacks::consoleContext(const Context& context) const {
  return !editorSelectedFrame_ && context.sameThread(selected_) && context.frame == 0 ? selected_
                                                                                      : context;
}

void Stacks::onScopesRequested(const Context& context) {
  if (context.sameThread(selected_) && context.frame == selected_.frame)
    editorSelectedFrame_ = true;
}

void Stacks::onStop(const Stop& stop) {
  reason_ = stop.reason;
  frames_.clear();
  selected_ = {};
  sources_.onStop();
}

void Stacks::endThreads() {
  for (const auto& [id, name] : std::exchange(names_, {})) sink_.threadExited(id);
}

void Stacks::onAsyncRecord(const mi::Record& record) {
  const int id = record.results["id"].integer().value_or(0);
  if (record.text == "thread-created" && !hidesHostThreads_) {
    names_[id] = "Thread";
    hasNewThreads_ = true;
    sink_.threadStarted(id);
  } else if (record.text == "thread-exited" && names_.erase(id) > 0) {
    sink_.threadExited(id);
  }
}

}  // namespace cudap::debugger
