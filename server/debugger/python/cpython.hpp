#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reads CPython's objects from their bytes, as its 64-bit builds lay them out. Nothing here needs
// debug information.
namespace cudap::debugger::cpython {

/// The offsets of the members that lead from the interpreter to a line of Python.
struct Layout {
  /// This is 12 for Python 3.12.
  int minor;
  /// These are in `_PyRuntime`, in an interpreter's state and in a thread's.
  int interpreters, threads, threadId, topFrame;
  /// These are in a frame. The position is an index up to 3.10, and then a pointer.
  int caller, code, position;
  /// These are in a code object.
  int firstLine, file, name, lineTable;
  /// The characters of an ASCII string and of any other start here.
  int asciiText, otherText;
  /// From 3.11 on, `topFrame` leads to a record on the C stack that has the frame at this offset,
  /// the instructions are in the code object, and a byte of a frame marks a call from C.
  int frameInRecord = 0, instructions = 0, entryMark = 0;
};

/// Returns null for a version that cudap does not know.
const Layout* layoutOf(int minor);

/// Python 3.6 exports no variable with its interpreters. This finds that variable in the first
/// bytes of `PyInterpreterState_Head`, which only returns it, for x86-64 and aarch64.
std::optional<std::uint64_t> variableReturnedBy(std::uint64_t function, std::string_view code);

/// Returns the body of a gdb command that prints the Python frames of the thread whose id in the
/// kernel is its argument. `interpreters` is the address of the list's head.
std::vector<std::string> stackScript(const Layout& layout, std::uint64_t interpreters,
                                     std::uint64_t codeType);

/// The contents of a string or of a bytes object.
struct Buffer {
  std::uint64_t address = 0;
  std::int64_t size = 0;
  /// A character has 1, 2 or 4 bytes.
  int width = 1;
};

struct RawFrame {
  Buffer name;
  Buffer file;
  Buffer lineTable;
  int firstLine = 0;
  /// The current instruction's offset in bytes, which is negative before the first.
  std::int64_t offset = 0;
  /// Whether C code has called it. Other frames run in their caller's native frame.
  bool isEntry = true;
};
/// Reads what the script has printed. The innermost frame comes first.
std::vector<RawFrame> framesIn(const Layout& layout, std::string_view output);

std::string textOf(std::string_view bytes, int width);
int lineOf(const Layout& layout, const RawFrame& frame, std::string_view lineTable);

}  // namespace cudap::debugger::cpython
