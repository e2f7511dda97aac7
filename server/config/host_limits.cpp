#include "server/config/host_limits.hpp"

#include <fmt/core.h>

#include "server/support/error.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::config {
namespace {

/// `cause` has a field for the system's name.
void refuseUnlessLinux(bool wanted, fmt::format_string<const char*> cause, const char* fix) {
  using transport::System;
  if (!wanted || transport::hostSystem == System::Linux) return;
  const auto systemName = [] {
    return transport::hostSystem == System::Windows ? "Windows" : "macOS";
  };
  throw Error(Error::Kind::Configuration, fmt::format(cause, systemName()), fix);
}

}  // namespace

void requireBoardUnlessLinux(bool hasBoard) {
  refuseUnlessLinux(!hasBoard,
                    "With no \"board\" the program would run on this machine, but cudap debugs "
                    "only on Linux, and this is {}.",
                    "Name a board, such as \"nvidia@orin.local\".");
}

void refuseWhatNeedsLinux(const Launch& launch) {
  // A child's session uses the board of its parent's.
  requireBoardUnlessLinux(launch.board || !launch.parentSession.empty());
  refuseUnlessLinux(launch.debugsFromHost(),
                    "The debugger cannot run on this machine, since there is no cuda-gdb for {}.",
                    "Set \"debuggerOn\" to \"board\".");
  refuseUnlessLinux(
      launch.mode == Mode::Launch && launch.build.sync.empty() && !launch.build.command.empty(),
      "Without \"build.sync\" the build would run on this machine, which cudap cannot do on {}.",
      "Set \"build.sync\" to build on the board, or build in your editor's \"preLaunchTask\".");
}

}  // namespace cudap::config
