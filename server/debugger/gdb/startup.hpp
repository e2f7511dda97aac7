#pragma once

#include <optional>
#include <vector>

#include "mi/results.hpp"
#include "server/config/launch.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/gdb/client.hpp"
#include "server/debugger/gdb/launcher_settings.hpp"
#include "server/debugger/gdb/settings.hpp"
#include "server/debugger/target.hpp"
#include "server/debugger/target_control.hpp"

namespace cudap::debugger {

/// Sends the settings that every run starts with, and does not wait.
void sendInitialSettings(GdbClient& gdb, Settings& settings);

/// The commands that give gdb the user's settings and the program. The constructor sends them, so
/// the caller can add more to the same round trip before it awaits `finish`.
class StartupCommands {
 public:
  StartupCommands(GdbClient& gdb, Settings& settings, const config::Launch& launch,
                  Program program);

  /// Throws if a command failed that the run needs.
  Task<GdbFeatures> finish(EventSink& sink);
  /// After `finish`, this returns the release that gdb's banner names.
  [[nodiscard]] std::string release() const;

 private:
  Settings& settings_;
  const config::Launch& launch_;
  Program program_;
  Reply python_;
  Reply globals_;
  Reply major_;
  Reply version_;
  Reply cuda_;
  std::vector<Reply> printers_;
  std::optional<Reply> init_;
  Reply loaded_;
  std::vector<Reply> setup_;
  std::optional<LauncherSettings> launcher_;
  Reply symbols_;
};

/// Throws an Error with `what`, gdb's message and the fix, unless the command succeeded.
void requireSuccess(const Reply& reply, const std::string& what, const std::string& fix);

/// Throws with gdb's message unless the whole attach worked, the GPU's part too.
Task<> attachNatively(GdbClient& gdb, RunningProcess process);

/// Attaches to a new fork that has its parent's driver, as if that had just been loaded.
Task<> attachToFork(GdbClient& gdb, RunningProcess process);

/// Defines a gdb command that runs these, and returns the call of it. Unlike its parts, such a
/// command returns only when all their work is done.
mi::Command defineAttachCommand(GdbClient& gdb, const std::vector<std::string>& commands);
/// Returns gdb's reply if the attach failed.
Task<std::optional<Reply>> tryAttach(GdbClient& gdb, mi::Command attach, bool mayNotAnswer);
/// Returns `text` followed by what gdb said of the failure.
std::string attachFailureText(const Reply& failed, std::string text = {});
/// `fix` is used unless the cause is a lack of permission.
Error attachError(const RunningProcess& process, const std::string& cause, std::string fix = {});

/// Runs a process that the launch prefix holds until it has become the program.
Task<> runToExec(GdbClient& gdb, TargetControl& targetControl);

struct CoreDump {
  /// This is what ended the program, as far as the dump tells.
  mi::Stop why;
  std::optional<GpuThread> focus;
  /// With a host core beside the GPU's, 12.9 and 13.2 do not know `threadIdx` and the like.
  bool knowsBuiltIns = true;
};
Task<CoreDump> loadCoreDump(GdbClient& gdb, EventSink& sink, CoreFiles files);

}  // namespace cudap::debugger
