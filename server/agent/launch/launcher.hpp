#pragma once

#include <cstdint>
#include <string>

#include "server/agent/protocol/fields.hpp"
#include "server/agent/system/run_folder.hpp"

// These start the program with the run's LaunchSettings.
namespace cudap::agent {

/// What the process that becomes the program tells the watchdog.
struct LaunchRecord {
  /// This is 0 if no program has been launched.
  pid_t id = 0;
  std::int64_t startTime = 0;
  pid_t session = 0;
  std::string path = {};
  std::string fileIdentity = {};

  static LaunchRecord read(const RunFolder& folder);
  /// Whether the program's file is still the one that was launched.
  [[nodiscard]] bool fileIsUnchanged() const;
};

/// `cudap-agent launch` is the wrapper through which gdb or its server starts the program. It makes
/// exactly one exec, since gdb counts those.
[[noreturn]] void launchUnderDebugger(const RunFolder& folder);

/// `cudap-agent run STREAMS [WRAPPER...]` runs the program with no debugger, and ends as that does.
/// STREAMS has a letter each for input, output and errors: "t" for the terminal, "p" for the pipe
/// that is given, or "o" for the same as the output. WRAPPER goes in front of the program.
int runWithoutDebugger(const RunFolder& folder, const std::string& streams, const Fields& wrapper);

/// Opens the program's terminal, which becomes that of the caller's session if the caller leads it.
Descriptor takeControllingTerminal(const RunFolder& folder);

/// "NAME=VALUE" sets a variable of this process, and "NAME" unsets it.
void changeEnvironment(const Fields& entries);

}  // namespace cudap::agent
