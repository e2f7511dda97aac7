#pragma once

#include <cstdint>
#include <optional>

#include "server/debugger/gdb.hpp"
#include "server/debugger/gpu/model.hpp"

namespace cudap::debugger {

/// A frame of a host thread or a GPU thread, at one stop.
struct Context {
  std::uint64_t stop = 0;
  /// For a GPU thread, any of the host's.
  int thread = 0;
  int frame = 0;
  std::optional<GpuThread> gpu = {};

  [[nodiscard]] bool sameThread(const Context& other) const {
    return gpu == other.gpu && (gpu || thread == other.thread);
  }
};

/// Sends commands in a context.
///
/// MI has no option that names a GPU thread, and many commands disturb the focus: in 12.1,
/// listing the threads leaves it on the GPU but with the host's frames. So nothing is assumed of
/// gdb's selection once any other command has been sent.
class Selection {
 public:
  explicit Selection(Gdb& gdb) : gdb_(gdb) {}

  /// Where the context cannot be had, the reply is that failure, and never another's answer.
  Reply send(const Context& context, const mi::Command& command);
  /// Makes it the context of commands that name none.
  void select(const Context& context);
  /// For commands that would otherwise read the GPU's memory.
  void leaveGpu(int hostThread);
  /// After a stop, or a command that may have moved the focus.
  void setMayBeOnGpu(bool may) { mayBeOnGpu_ = may; }

 private:
  Gdb& gdb_;
  bool mayBeOnGpu_ = false;
  /// The GPU context of the latest commands, how many had been sent by then, and what selected it.
  Context last_;
  std::uint64_t lastSent_ = 0;
  Reply selected_;
};

}  // namespace cudap::debugger
