#pragma once

#include <string>
#include <vector>

#include "server/agent/system/descriptor.hpp"

namespace cudap::agent {

/// The private folder of one agent, /tmp/cudap-TOKEN. No path in it needs quoting, as gdbserver
/// requires.
///
///   cudap-agent     leads to the running agent, whose own file may be gone.
///   socket          takes new connections.
///   go              is the FIFO at which gdb waits for the watchdog.
///   forks           is the FIFO that takes the children which a gdb lets go.
///   follower        names the folder that has `forks` and `fork-hook`, if children are followed.
///
/// The rest lead to files in the agent's memory, so a full disk cannot keep them from being written
/// and the program's environment never reaches a disk.
///
///   launch          has the LaunchSettings.
///   initCommands    is a script for gdb.
///   terminal        has the path of the program's terminal.
///   program         has the LaunchRecord.
///   server          has the process id of gdb's server.
///   server-errors   gets its standard error.
///   stage           tells how far gdb is with a detach.
///   fork-hook       is the library that gdb preloads.
class RunFolder {
 public:
  explicit RunFolder(std::string path) : path_(std::move(path)) {}
  RunFolder(const RunFolder&) = delete;
  /// This removes the folder if `create` has made it.
  ~RunFolder();

  void create();
  void addMemoryFile(const char* name);

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  [[nodiscard]] std::string agent() const { return *this / "cudap-agent"; }
  [[nodiscard]] std::string token() const { return path_.substr(path_.rfind('-') + 1); }

 private:
  std::string path_;
  bool created_ = false;
  std::vector<Descriptor> memoryFiles_;
};

}  // namespace cudap::agent
