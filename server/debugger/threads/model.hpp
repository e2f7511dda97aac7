#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/debugger/cuda/model.hpp"
#include "server/debugger/modules/model.hpp"

// What the debugger reports about threads, their stacks and their stops.
namespace cudap::debugger {

struct Thread {
  int id = 0;
  std::string name;
};

struct Frame {
  int id = 0;
  std::string name;
  Source source;
  int line = 0;
  std::uint64_t address = 0;
  /// Whether it is a library's, or the user has selected one of its callers in the console.
  bool deemphasized = false;
  /// Whether it is a library's frame between an exception and the user's code that has led to it.
  bool isAboveUsersFault = false;
};

struct Stack {
  std::vector<Frame> frames;
  /// The depth is known once the outermost frame has been fetched.
  std::optional<int> depth;
};

/// A signal, a C++ exception, a device exception or a failed CUDA call.
struct ExceptionInfo {
  std::string name;
  std::string description;
  bool signal = false;
};

struct Stop {
  enum class Reason {
    Entry,
    Breakpoint,
    FunctionBreakpoint,
    InstructionBreakpoint,
    DataBreakpoint,
    Step,
    Jump,
    Pause,
    Exception,
  };
  Reason reason = Reason::Exception;
  int thread = 0;
  std::string description;
  std::vector<int> breakpoints;
  /// This is set if a GPU thread has stopped.
  std::optional<GpuThread> gpu = {};
  /// Whether it is known only that some thread of that GPU thread's warp has raised the exception.
  bool wholeWarp = false;
  /// This explains a signal in a host thread.
  std::optional<ExceptionInfo> signal = {};
};

}  // namespace cudap::debugger
