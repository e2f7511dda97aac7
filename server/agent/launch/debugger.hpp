#pragma once

#include <string>

#include "server/agent/protocol/fields.hpp"
#include "server/agent/system/run_folder.hpp"

// These start gdb and its server, and connect the two.
namespace cudap::agent {

/// Makes this process gdb, or `cudap-agent server`. It gets the variables that cudap has stored
/// for it in the run's folder.
[[noreturn]] void becomeDebugger(const RunFolder& folder, const Fields& argv);

/// `cudap-agent server GPUS COMMAND...` runs gdb's server, and tells the watchdog when and how that
/// ends. If GPUS is "hidden", the server sees none of them, but the program does.
int runServer(const RunFolder& folder, bool hideGpus, const Fields& argv);

/// `cudap-agent connect SOCKET` joins its input and output to the socket. A gdb on cudap's machine
/// reaches its server that way, since GDB 7.12 cannot open a socket itself.
int relayToSocket(const std::string& path);

}  // namespace cudap::agent
