#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mi/record.hpp"

// Reads gdb's MI results into structs. A missing field reads as empty or zero.
namespace cudap::mi {

struct Frame {
  int level = 0;
  std::uint64_t address = 0;
  /// This is empty if gdb knows no symbol.
  std::string function;
  /// This is the path at build time. It is empty without debug information.
  std::string file;
  int line = 0;
  std::string library;
};
Frame frameOf(const Value& fields);
std::vector<Frame> framesOf(const Value& results);

struct Stop {
  std::string reason;
  std::string signal;
  std::string signalMeaning;
  /// The number of the breakpoint, watchpoint or catchpoint that was hit.
  std::optional<int> breakpoint;
  int exitCode = 0;
  /// Whether the focus is on a GPU thread.
  bool onDevice = false;
  /// The name, such as "$1", that gdb has given the value that the function returned.
  std::string returned = {};
  /// These are a watchpoint's values. There is no old value if nothing was changed.
  std::string oldValue = {};
  std::string newValue = {};
  /// These locate a device exception. The thread may have run past it.
  std::string faultFile = {};
  int faultLine = 0;
  std::uint64_t faultAddress = 0;

  /// Whether the signal stands for a device exception or a failed CUDA call.
  [[nodiscard]] bool isCudaSignal() const { return signal.starts_with("CUDA"); }
  [[nodiscard]] bool isDeviceException() const { return signal.starts_with("CUDA_EXCEPTION"); }
  /// Whether gdb believes that a step over, into or out is complete.
  [[nodiscard]] bool endsStep() const {
    return reason == "end-stepping-range" || reason == "function-finished";
  }
};
Stop stopOf(const Value& results);

struct Breakpoint {
  int number = 0;
  /// Whether some location is enabled and has an address.
  bool resolved = false;
  /// The line and the file are those of the first such location.
  int line = 0;
  std::string file = {};
  bool enabled = true;
  /// The address of a location that gdb has turned off because the condition makes no sense there.
  std::optional<std::uint64_t> badConditionAt = {};
  /// Whether a location is turned off for another reason, as cuda-gdb does in a kernel's host stub.
  bool hasDisabledLocation = false;
  /// The hits so far, and how many of the next gdb will ignore.
  int hits = 0;
  int ignoreCount = 0;
  std::string condition = {};
  /// The addresses of all its enabled locations.
  std::vector<std::uint64_t> addresses = {};
};
/// Locations past `lastLine` do not count.
Breakpoint breakpointOf(const Value& results, int lastLine = std::numeric_limits<int>::max());

struct Local {
  std::string name;
  std::string type;
  /// With --simple-values, an array, a struct or a union has no value.
  std::optional<std::string> value;
};
std::vector<Local> localsOf(const Value& results);

struct VariableObject {
  /// The name by which commands refer to it.
  std::string name;
  /// The member's name or the element's index.
  std::string label;
  std::string type;
  std::string value;
  int childCount = 0;
  /// Whether its children come from a pretty printer, whose hint may be "string", "array" or "map".
  bool dynamic = false;
  std::string hint = {};
};
VariableObject variableObjectOf(const Value& fields);
std::vector<VariableObject> childrenOf(const Value& results);

std::vector<std::string> sourceFilesOf(const Value& results);

/// Returns the global and static variables of one source file, without values.
std::vector<Local> globalsOf(const Value& results, const std::string& file);

struct LineEntry {
  std::uint64_t address = 0;
  int line = 0;
};
std::vector<LineEntry> lineTableOf(const Value& results);

struct MemoryBlock {
  std::uint64_t address = 0;
  std::string bytes;
};
/// Returns the readable bytes from the first one up to the next gap.
MemoryBlock memoryOf(const Value& results);

struct Instruction {
  std::uint64_t address = 0;
  /// The bytes are in hex, separated by spaces.
  std::string bytes;
  std::string text;
  std::string function;
  /// The file is empty without debug information, or if the command did not ask for lines.
  std::string file;
  int line = 0;
};
std::vector<Instruction> instructionsOf(const Value& results);

/// Returns the results as gdb wrote them, but without escapes.
std::string textOf(const Value& results);

}  // namespace cudap::mi
