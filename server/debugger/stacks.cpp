#include "server/debugger/stacks.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "mi/views.hpp"
#include "server/debugger/display.hpp"

namespace cudap::debugger {

std::vector<Thread> Stacks::threads() const {
  std::vector<Thread> list;
  list.reserve(names_.size());
  for (const auto& [id, name] : names_) list.push_back({id, fmt::format("{} #{}", name, id)});
  return list;
}

Task<> Stacks::readNames() {
  const Reply reply = snapshot_.ask(snapshot_.top(), {Snapshot::threads()}).front();
  co_await reply.success();
  for (const mi::Thread& thread : mi::threadsOf(reply.results())) {
    if (names_.contains(thread.id)) names_[thread.id] = thread.name;
  }
}

void Stacks::requireThread(int id) const {
  if (!names_.contains(id))
    throw Error(Error::Kind::BadRequest, fmt::format("There is no thread {}.", id));
}

Task<Stack> Stacks::stack(int thread, int start, int count) {
  requireThread(thread);
  Context context = snapshot_.top(thread);
  start = std::min(start, std::numeric_limits<int>::max() - mostFrames);
  const int end = start + (count == 0 ? mostFrames : std::min(count, mostFrames));

  // The top of the stack came with the stop, and is usually all of it.
  int fetchedEnd = Snapshot::topFrames;
  Reply reply = snapshot_.ask(context, {Snapshot::frames(0, fetchedEnd - 1)}).front();
  co_await reply.success();
  std::vector<mi::Frame> frames = mi::framesOf(reply.results());
  if (end > fetchedEnd && std::ssize(frames) == fetchedEnd) {
    fetchedEnd = end;
    reply = snapshot_.ask(context, {Snapshot::frames(start, end - 1)}).front();
    co_await reply.arrival();  // gdb refuses a start past the outermost frame.
    frames = mi::framesOf(reply.results());
  }

  Stack stack;
  if (!frames.empty() && frames.back().level + 1 < fetchedEnd)
    stack.depth = frames.back().level + 1;
  for (const mi::Frame& frame : frames) {
    if (frame.level < start || frame.level >= end) continue;
    context.frame = frame.level;
    stack.frames.push_back(
        {frames_.add(context), frameName(frame), sourceMap_.toLocal(frame.file), frame.line});
  }
  co_return stack;
}

void Stacks::handle(const mi::Record& record) {
  const int id = record.results["id"].integer().value_or(0);
  if (record.text == "thread-created") {
    names_[id] = "Thread";
    observer_.threadStarted(id);
  } else if (record.text == "thread-exited" && names_.erase(id) > 0) {
    observer_.threadExited(id);
  }
}

}  // namespace cudap::debugger
