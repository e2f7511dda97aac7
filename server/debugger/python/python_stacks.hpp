#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mi/results.hpp"
#include "server/debugger/gdb/stop_cache.hpp"
#include "server/debugger/modules/sources.hpp"
#include "server/debugger/python/cpython.hpp"
#include "server/debugger/target.hpp"

namespace cudap::debugger {

/// A frame as the editor gets it. A Python frame has the level of the native frame that runs it.
struct ShownFrame : mi::Frame {
  enum class Kind { Native, Interpreter, Python, PythonLibrary };
  Kind kind = Kind::Native;

  [[nodiscard]] bool isPython() const { return kind >= Kind::Python; }
};

/// Finds the Python frames of a thread that runs under CPython.
///
/// A command in gdb's own language walks the frames, and their names and lines are then read from
/// memory. All of that is prefetched, so a step under the same Python frames costs no round trip.
class PythonStacks {
 public:
  PythonStacks(GdbClient& gdb, StopCache& cache, const Modules& modules, Sources& sources)
      : gdb_(gdb), cache_(cache), modules_(modules), sources_(sources) {}

  void setProgram(const Program& program);
  /// Whether a stack with these top frames may have Python frames. This asks gdb nothing.
  [[nodiscard]] bool mayBeUnder(const std::vector<mi::Frame>& topFrames, bool isWhole) const;
  /// Returns the whole stack with its Python frames put in, or as it is if they cannot be read.
  /// `kernelId` is the thread's.
  Task<std::vector<ShownFrame>> interleave(Context top, int kernelId,
                                           std::vector<mi::Frame> native);

  void onAsyncRecord(const mi::Record& record);

 private:
  struct PythonFrame {
    ShownFrame shown;
    bool isEntry;
  };

  /// Returns null if the version is unknown, and otherwise defines the command.
  Task<const cpython::Layout*> identify(Context top);
  Task<std::vector<PythonFrame>> read(Context top, int kernelId);
  /// Replaces each `file` by the path under which `Sources` has found it.
  Task<> locateScripts(std::vector<PythonFrame>& frames);
  /// Returns the paths that the file may have, best first.
  [[nodiscard]] std::vector<std::string> pathsFor(const std::string& file) const;

  GdbClient& gdb_;
  StopCache& cache_;
  const Modules& modules_;
  Sources& sources_;
  std::string cwd_;
  config::SourceMap copies_;
  /// This is the result of `identify`, until the process loads another program.
  std::optional<const cpython::Layout*> layout_;
};

}  // namespace cudap::debugger
