#pragma once

#include "server/config/launch.hpp"

// The agent, the probe and the debuggers run only on Linux. On another system, these throw an Error
// for whatever would run one of them on this machine.
namespace cudap::config {

void requireBoardUnlessLinux(bool hasBoard);
void refuseWhatNeedsLinux(const Launch& launch);

}  // namespace cudap::config
