#pragma once

#include <string>

#include <sys/types.h>

#include "server/agent/protocol/launch_settings.hpp"
#include "server/agent/system/descriptor.hpp"

namespace cudap::agent {

/// Gets the stack of a program that crashes with no debugger.
///
/// A small process traces the program for its signals alone. At one that would dump core, it stops
/// the program and leaves, and gdb attaches. Ending that process at any time does the program no
/// harm, so a debugger can take its place.
class CrashStack {
 public:
  /// It does nothing unless the settings name a debugger that exists, and tracing leaves the
  /// program as it is.
  explicit CrashStack(const LaunchSettings& settings);

  /// The program's process calls this before its `exec`.
  void awaitTracer();
  /// Its parent calls this. It returns once the program has ended or is about to, and after a crash
  /// the file has gdb's backtrace.
  void watch(pid_t program, const std::string& file);

 private:
  void writeBacktrace(pid_t thread, const std::string& file) const;

  std::string debugger_;
  /// The program writes to the first once it may be traced, and waits for the second's end.
  Pipe ready_;
  Pipe traced_;
};

}  // namespace cudap::agent
