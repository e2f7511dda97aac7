#include "server/debugger/selection.hpp"

#include <algorithm>

#include "server/debugger/gpu/tables.hpp"

namespace cudap::debugger {

using mi::Command;

Reply Selection::send(const Context& context, const Command& command) {
  if (!context.gpu) {
    leaveGpu(context.thread);
    return gdb_.send(command.inFrame(context.thread, context.frame));
  }
  if (gdb_.sent() != lastSent_ || context.stop != last_.stop || context.gpu != last_.gpu ||
      context.frame != last_.frame) {
    select(context);
  }
  Reply reply = gdb_.send(command, selected_);
  lastSent_ = gdb_.sent();
  return reply;
}

void Selection::select(const Context& context) {
  // By way of the host, since a switch to the thread that has the focus does nothing.
  selected_ = gdb_.send(Command("-thread-select").argument(std::max(context.thread, 1)));
  if (context.gpu) selected_ = gdb_.send(focusSwitch(*context.gpu));
  selected_ = gdb_.send(Command("-stack-select-frame").argument(context.frame), selected_);
  mayBeOnGpu_ = context.gpu.has_value();
  last_ = context;
}

void Selection::leaveGpu(int hostThread) {
  if (std::exchange(mayBeOnGpu_, false)) gdb_.send(Command("-thread-select").argument(hostThread));
}

}  // namespace cudap::debugger
