#pragma once

#include <string>
#include <vector>

#include "server/config/launch.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/gdb/client.hpp"

namespace cudap::debugger {

/// Watches the settings for a program's start that cudap's launcher overrides. The configuration
/// has taken those that it could read, but a sourced file, a block or Python can set more.
class LauncherSettings {
 public:
  /// Construct this before the user's commands are sent.
  LauncherSettings(GdbClient& gdb, const config::Launch& launch);

  /// Call this after them. It asks for the values, and takes them out of gdb.
  void capture();
  /// Tells the user of each that has no effect. The replies to `capture` must have arrived.
  void report(EventSink& sink) const;

 private:
  GdbClient& gdb_;
  /// These are the variables whose values the launcher decides.
  config::Environment decided_;
  std::vector<Reply> variables_;
  std::vector<Reply> settings_;
};

}  // namespace cudap::debugger
