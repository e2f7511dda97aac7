#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "server/agent/protocol/fields.hpp"

// These start processes, and read about them in /proc.
namespace cudap::agent {

struct ProcessStatus {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
  /// This is the letter that `ps` shows for the main thread.
  char state = 'X';
  /// Both are in clock ticks. The start tells a process from a later owner of its id.
  std::int64_t startTime = 0;
  std::int64_t cpuTime = 0;
  std::string name;
};

std::string procPath(pid_t id, const std::string& name);
std::optional<ProcessStatus> statusOf(pid_t id);
/// Returns the value of a line of /proc/ID/status, such as "TracerPid".
std::string statusField(pid_t id, const std::string& name);
/// Returns the ids that are names in the folder, which is /proc or a process's `task`.
std::vector<pid_t> idsIn(const std::string& folder);
/// Whether a thread of the process is in none of these states.
bool hasThreadOutside(pid_t id, std::string_view states);
inline bool isAlive(pid_t id) { return id > 0 && hasThreadOutside(id, "ZX"); }
/// Returns the live descendants, each after its parent.
std::vector<ProcessStatus> descendantsOf(pid_t ancestor);

struct Mapping {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  /// These are four letters such as "r-xp".
  std::string permissions;
  std::uint64_t offset = 0;
  std::uint64_t inode = 0;
  std::string path;
};
/// Returns a thread of the process that still has its memory, since the main thread may have ended.
pid_t liveThreadOf(pid_t id);
std::vector<Mapping> mappingsOf(pid_t id);

/// Whether the file may be set-user-ID or have capabilities, which a traced process does not get.
bool gainsPrivileges(const std::string& program);

/// Returns a wait status as a shell gives it, which is 128 plus the number of a deadly signal.
int shellStatusOf(int waitStatus);
/// Gives each signal its default action, and unblocks all.
void resetSignals();
/// Makes this process that command, which is looked up on PATH. If that fails, it says why and
/// exits with a shell's status.
[[noreturn]] void execute(const Fields& argv);
/// Returns the id of a child that runs the function and then exits.
pid_t forkChild(const std::function<void()>& body);

/// cuda-gdb and its server each use a folder that is named by their process id.
std::string cudaFolderOf(pid_t id);
/// Works like `forkChild`, but avoids the ids whose `cudaFolderOf` another account has left behind.
/// With such an id, cuda-gdb and its server fail at the program's first stop.
pid_t forkDebugger(const std::function<void()>& body);

}  // namespace cudap::agent
