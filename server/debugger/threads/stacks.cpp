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
    kernelIds_[thread.id] = thread.kernelId;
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
  const std::vector<mi::Frame> frames = co_await framesWithSymbols(context, queries::topFrameCount);
  int faultLevel = 0;
  if (reason_ == Stop::Reason::Exception) {
    // A library with debug information names the folder that it was built in, which is gone.
    co_await sources_.locate(filesOf(frames));
    const auto users = std::ranges::find_if(frames, [this](const mi::Frame& frame) {
      return !sources_.of(frame.file).path.empty() && !sources_.isLibrary(frame.file);
    });
    if (users != frames.end()) faultLevel = users->level;
  }
  count = count == 0 ? maxFrames : std::min(count, maxFrames);
  const bool underPython =
      !context.gpu && python_.mayBeUnder(frames, std::ssize(frames) < queries::topFrameCount);
  Task<Page> paging = underPython ? pageUnderPython(context, frames, start, count)
                                  : nativePage(context, frames, start, count);
  const Page page = co_await std::move(paging);

  co_await sources_.locate(filesOf(page.frames));
  std::set<std::string> files;
  for (const ShownFrame& frame : page.frames) {
    const std::optional<std::uint64_t> address =
        context.gpu ? std::nullopt : std::optional(frame.address);
    if (!frame.isPython() && files.insert(frame.file).second)
      co_await sources_.checkAge(sources_.of(frame.file), address);
  }

  Stack stack{{}, page.depth};
  cache_.requireCurrent(context);
  for (const ShownFrame& frame : page.frames) {
    context.frame = frame.level;
    const Source source = sources_.of(frame.file);
    std::string name = frameName(frame);
    if (source.path.empty() && !frame.file.empty())
      name += fmt::format(" ({}:{})", fileName(frame.file), frame.line);
    stack.frames.push_back({frames_.add(context), name, source, frame.line, frame.address,
                            isDeemphasized(context, frame),
                            frame.level < faultLevel && frame.kind != ShownFrame::Kind::Python});
    if (frame.isPython()) pythonFrames_.insert(stack.frames.back().id);
  }
  co_return stack;
}

Task<Stacks::Page> Stacks::nativePage(Context top, std::vector<mi::Frame> frames, int start,
                                      int count) {
  const int hidden = firstShownFrame(top).frame;
  start = std::min(start, std::numeric_limits<int>::max() - maxFrames - hidden) + hidden;
  const int end = start + count;
  int fetchedEnd = queries::topFrameCount;
  if (end > fetchedEnd && std::ssize(frames) == fetchedEnd) {
    fetchedEnd = end;
    const Reply reply = cache_.ask(top, queries::frames(start, end - 1));
    co_await reply.arrival();  // gdb refuses a start past the outermost frame.
    frames = mi::framesOf(reply.results());
  }
  Page page;
  for (const mi::Frame& frame : frames) {
    if (frame.level >= start && frame.level < end) page.frames.push_back({frame});
  }
  if (!frames.empty() && frames.back().level + 1 < fetchedEnd)
    page.depth = frames.back().level + 1 - hidden;
  co_return page;
}

/// The place of a frame in the page depends on all frames above it.
Task<Stacks::Page> Stacks::pageUnderPython(Context top, std::vector<mi::Frame> frames, int start,
                                           int count) {
  if (std::ssize(frames) == queries::topFrameCount)
    frames = co_await framesWithSymbols(top, maxFrames);
  if (kernelIds_[top.thread] == 0) co_await updateThreadNames();
  const std::vector<ShownFrame> all =
      co_await python_.interleave(top, kernelIds_[top.thread], frames);
  const auto first = all.begin() + std::min<std::ptrdiff_t>(start, std::ssize(all));
  const auto last = first + std::min<std::ptrdiff_t>(count, all.end() - first);
  const Page page{std::vector(first, last), static_cast<int>(all.size())};
  co_return page;
}

Task<std::vector<mi::Frame>> Stacks::framesWithSymbols(Context top, int count) {
  for (;;) {
    const Reply reply = cache_.ask(top, queries::frames(0, count - 1));
    co_await reply.success();
    std::vector<mi::Frame> frames = mi::framesOf(reply.results());
    if (!cache_.isCurrent(top) || !libraries_.loadSymbolsFor(frames)) co_return frames;
    cache_.clear();
  }
}

bool Stacks::isDeemphasized(const Context& context, const ShownFrame& frame) const {
  const int selected = context.sameThread(selected_) ? selected_.frame : 0;
  // A breakpoint or a step in a library is where the user has asked to stop.
  const bool isChosen =
      selected > 0 || (reason_ != Stop::Reason::Exception && reason_ != Stop::Reason::Pause);
  if (frame.level == selected && isChosen) return false;
  return frame.level < selected || sources_.isLibrary(frame.file) ||
         frame.kind == ShownFrame::Kind::Interpreter ||
         frame.kind == ShownFrame::Kind::PythonLibrary;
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
  pythonFrames_.clear();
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
    kernelIds_.erase(id);
    sink_.threadExited(id);
  }
}

}  // namespace cudap::debugger
