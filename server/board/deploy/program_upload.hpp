#pragma once

#include <string>

#include "server/board/deploy/file_session.hpp"

namespace cudap::board {

/// Puts the local program at `boardPath`, and first backs up a file there that is not cudap's.
/// `localStamp` must change whenever the program does. Returns the stamp of the board's copy, or an
/// empty string if another run's program is there and must stay.
Task<std::string> uploadProgram(FileSession& session, HostPath localPath, std::string localStamp,
                                BoardPath boardPath, ProgressHook progress);

/// Returns the mode for the program's copy: the local mode, made executable for whoever can read
/// it.
unsigned programMode(const HostPath& localPath);

}  // namespace cudap::board
