#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/debugger/modules/model.hpp"
#include "server/elf/byte_source.hpp"
#include "server/support/async/task.hpp"
#include "server/support/error.hpp"

namespace cudap::debugger {

/// What the debugger needs done outside gdb, on the program's machine, and what it tells its owner.
class TargetControl {
 public:
  virtual ~TargetControl() = default;

  /// Sends the program SIGSTOP.
  virtual void sendSigstop() = 0;
  /// Sends the program SIGSTOP unless all its threads are stopped, and returns whether it did.
  virtual Task<bool> sendSigstopIfRunning() = 0;
  /// Sends the program SIGCONT.
  virtual void sendSigcont() = 0;
  /// Breaks off gdb's current command, and returns once the signal for that has been sent.
  virtual Task<> interruptDebugger() = 0;
  /// Returns the last lines of the debug server's standard error.
  virtual Task<std::string> serverErrors() = 0;
  /// Copies these files of the board into the sysroot of a gdb that runs on the host.
  virtual Task<> provideLibraries(std::vector<std::string> paths) = 0;
  /// Returns those of the files that can be read on the board.
  virtual Task<std::vector<FileStatus>> findOnBoard(std::vector<std::string> paths) = 0;
  virtual Task<std::string> readFromBoard(std::string path) = 0;
  /// Returns nothing if the file cannot be read, and fewer bytes for a range past its end.
  virtual Task<std::vector<std::string>> readRangesFromBoard(std::string path,
                                                             std::vector<elf::Range> ranges) = 0;
  /// Returns the end of what the program has written to cudap's terminal. Output travels apart from
  /// gdb's records, so this waits a moment until it `isEnough`.
  virtual Task<std::string> lastOutput(std::function<bool(std::string_view)> isEnough) = 0;
  /// This grows while the board cannot be reached, which is then no reason to blame gdb or a file.
  [[nodiscard]] virtual int missedPings() const { return 0; }

  virtual void programStarted(int pid) = 0;
  virtual void programEnded(int exitCode) = 0;
  /// gdb owes an answer and has said nothing for a while. This is repeated while that lasts.
  virtual void debuggerSilent() = 0;
  /// cuda-gdb cannot debug the GPU, and another debugger may be why.
  virtual void gpuRefused() = 0;
  /// Debugging cannot go on.
  virtual void debuggerFailed(const std::string& cause) = 0;
};

/// Returns the cause for `debuggerFailed` when gdb no longer has the program, as when its server
/// has ended.
inline Error programLost(const std::string& gdbMessage = {}) {
  return {Error::Kind::Debugger,
          "The debugger lost the program" + (gdbMessage.empty() ? "." : ": " + gdbMessage)};
}

}  // namespace cudap::debugger
