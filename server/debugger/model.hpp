#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transport/async.hpp"

// What the debugger tells its users, free of MI and of DAP. Lines count from 1, and paths are on
// this machine.
namespace cudap::debugger {

enum class Motion { Continue, StepOver, StepInto, StepOut };

enum class Granularity { Line, Instruction };

struct Stop {
  enum class Reason { Entry, Breakpoint, Step, Pause, Fault };
  Reason reason = Reason::Fault;
  int thread = 0;
  std::string description;
  std::vector<int> breakpoints;
};

struct Thread {
  int id = 0;
  std::string name;
};

struct Frame {
  int id = 0;
  std::string name;
  /// Empty without debug information.
  std::string path;
  int line = 0;
};

struct Stack {
  std::vector<Frame> frames;
  /// Known once the outermost frame has been seen.
  std::optional<int> depth;
};

struct Variable {
  std::string name;
  std::string value;
  std::string type;
  /// A handle to its members or elements; 0 if it has none.
  int children = 0;
  /// For an array.
  std::optional<int> length;
};

/// Which children are wanted.
struct Page {
  bool members = true;
  bool elements = true;
  int start = 0;
  /// 0 for all.
  int count = 0;
};

/// Why an expression is evaluated, which decides what it may do.
enum class Purpose { Hover, Watch, Console };

struct Breakpoint {
  enum class State { Placed, Pending, Failed };
  int id = 0;
  State state = State::Pending;
  std::string path;
  int line = 0;
  /// Why it is not placed.
  std::string message;

  bool operator==(const Breakpoint&) const = default;
};

/// Hears what the user should see.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void stopped(const Stop& stop) = 0;
  virtual void threadStarted(int id) = 0;
  virtual void threadExited(int id) = 0;
  virtual void breakpointChanged(const Breakpoint& breakpoint) = 0;
  /// One line for the console.
  virtual void notice(const std::string& text) = 0;
};

/// What the debugger needs from whoever owns the program's machine.
class Supervisor {
 public:
  virtual ~Supervisor() = default;
  virtual void programStarted(int pid) = 0;
  /// Must send the program SIGSTOP.
  virtual void interruptProgram() = 0;
  /// gdb owes an answer and has said nothing for a while. Repeated while that lasts.
  virtual void debuggerSilent() = 0;
  /// For a gdb that is not on the board: must put these files of the board into its sysroot.
  virtual Task<> provideLibraries(std::vector<std::string> paths) = 0;
  virtual void programEnded(int exitCode) = 0;
  /// Debugging cannot go on.
  virtual void debuggerFailed(const std::string& cause) = 0;
};

}  // namespace cudap::debugger
