#pragma once

#include <string>

#include "server/board/agent/agent_client.hpp"
#include "server/board/files/progress_meter.hpp"
#include "server/support/path.hpp"

// These copy one file to or from the board, where it appears whole or not at all. The project's own
// files go through deploy/, which also keeps records of them.
namespace cudap::board {

/// This is the fix for a failure to write on the board.
inline constexpr const char* makeRoomOnBoard =
    "Free some space there, or set \"boardDir\" to a folder that you can write to.";

Task<> upload(AgentClient& agent, HostPath localPath, BoardPath boardPath, unsigned mode,
              ProgressHook progress);

/// Returns false if the board has no such file to read.
Task<bool> download(AgentClient& agent, BoardPath boardPath, HostPath localPath,
                    ProgressHook progress);

}  // namespace cudap::board
