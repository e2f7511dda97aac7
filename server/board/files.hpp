#pragma once

#include <string>

#include "transport/machine.hpp"

// Files appear on the board whole or not at all. `token` is the guard's, so that it can end a
// transfer that a dead link left hanging.
namespace cudap::board {

/// In hex, as sha256sum prints it.
Task<std::string> sha256Of(std::string localPath);

Task<> uploadProgram(transport::Machine& machine, std::string token, std::string localPath,
                     std::string boardPath);

/// Only its owner can read it.
Task<> writePrivateFile(transport::Machine& machine, std::string token, std::string text,
                        std::string boardPath);

}  // namespace cudap::board
