#include "server/config/nsight.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

namespace cudap::config {
namespace {

constexpr const char* group = "From Nsight";

void ignore(const Value& value, Launch& launch, const char* why) {
  if (!value.present()) return;
  launch.warnings.push_back(fmt::format("\"{}\" has no effect: {}.", value.path(), why));
}

void unsupported(const Value& value, Launch& launch) {
  ignore(value, launch, "cudap has nothing like it");
}

void ignoreAllBut(const Value& object, Launch& launch, const std::vector<std::string>& used,
                  const char* why) {
  for (const std::string& key : object.keys()) {
    if (std::ranges::find(used, key) == used.end()) ignore(object[key], launch, why);
  }
}

/// This is the reader of each attribute that `reconcileWithNsight` reads.
void readByReconcile(const Value& /*value*/, Launch& /*launch*/) {}

void readServer(const Value& value, Launch& launch) {
  // The usual name is not on a board's PATH, and cudap finds that server by itself.
  if (value.present() && launch.serverPath.empty() && value.boardPath() != "cuda-gdbserver") {
    launch.serverPath = value.boardPath();
  }
}

void readEnvironment(const Value& value, Launch& launch) {
  for (const Value& variable : value.elements()) {
    const std::string name = variable["name"].variableName();
    launch.env.emplace(name, variable["value"].optionalWord());
    // A library that is meant for the program, such as a sanitizer, can break gdb.
    if (name != "LD_PRELOAD") launch.debuggerEnv.emplace(name, variable["value"].optionalWord());
  }
}

void readSetupCommands(const Value& value, Launch& launch) {
  for (const Value& command : value.elements()) {
    const Value mayFail = command["ignoreFailures"];
    launch.setupCommands.push_back(
        {command["text"].string(), mayFail.present() && mayFail.boolean()});
  }
}

void readPreRunCommands(const Value& value, Launch& launch) {
  for (const std::string& command : value.lines()) launch.setupCommands.push_back({command});
}

/// Sets a folder in which gdb looks for the libraries of a program on another machine.
void setLibraryFolder(const Value& value, Launch& launch, const std::string& setting) {
  if (launch.board) return ignore(value, launch, "cudap reads the board's own libraries");
  if (value.present()) launch.initCommands.push_back("set " + setting + " " + value.boardPath());
}

std::optional<BoardAddress> addressIn(const Value& target) {
  if (target["host"].present()) return target["host"].boardAddress();
  if (target["parameters"].present()) {
    BoardAddress address = target["parameters"].elements().front().boardAddress();
    address.port.reset();  // That port is the debug server's, and not sshd's.
    return address;
  }
  if (target["connectCommands"].present()) {
    target["connectCommands"].refuse(
        "cannot be honoured, and nothing else names the board",
        "Set \"board\" to its SSH address, as in \"nvidia@orin.local\".");
  }
  return std::nullopt;
}

void readBoard(const Value& target, const Value& autostart, Launch& launch) {
  BoardAddress address = addressIn(target).value_or(BoardAddress{"", "localhost", {}});
  const bool here = address.host == "localhost" || address.host == "127.0.0.1";
  if (here && !autostart.present()) return;
  if (autostart["sshUsername"].present()) {
    address.user = autostart["sshUsername"].boardAddress().host;
  }
  if (autostart["sshPort"].present()) address.port = autostart["sshPort"].port();
  launch.board = address;
}

void readAutostart(const Value& autostart, const std::string& mode, Launch& launch) {
  std::vector<std::string> used = {"mode", "sshUsername", "sshPort", "sshKeyPath"};
  if (launch.identityFile.empty() && autostart["sshKeyPath"].present()) {
    launch.identityFile = autostart["sshKeyPath"].localFile("Name a private key, or leave it out.");
  }
  if (mode == "linux-remote" && launch.boardProgram.empty()) {
    const Value program = autostart["remoteExecutable"];
    if (!program.present()) {
      program.refuse("is missing",
                     R"(Name the program on the board, or use "linux-remote-upload".)");
    }
    // The board's file must not be overwritten, so its symbols are used too.
    launch.boardProgram = program.boardPath();
    launch.program.clear();
    used.emplace_back("remoteExecutable");
  }
  if (mode != "linux-remote" && launch.boardDir.empty() &&
      autostart["remoteUploadPath"].present()) {
    launch.boardDir = autostart["remoteUploadPath"].boardPath();
    used.emplace_back("remoteUploadPath");
  }
  ignoreAllBut(autostart, launch, used, "this mode does not use it");
}

/// Nsight's remote configurations name folders and a debugger on this machine.
void readLocalPaths(const Value& configuration, Launch& launch) {
  std::error_code unreadable;
  if (HostPath(launch.cwd).isAbsolute() && std::filesystem::is_directory(launch.cwd, unreadable)) {
    launch.warnings.push_back(fmt::format(
        "The working folder {} is on this machine, so it has no effect, as in Nsight. To name one "
        "on the board, replace \"target\" with \"board\".",
        std::exchange(launch.cwd, {})));
  }
  if (!launch.debuggerPath.empty() && !configuration["debuggerOn"].present()) {
    launch.debuggerOnHost = true;
    launch.warnings.emplace_back(
        "The debugger runs on this machine, as in Nsight. Remove its path to run it on the board, "
        "which is much faster.");
  }
}

void readRemote(const Value& configuration, Launch& launch) {
  const Value target = configuration["target"];
  const Value autostart = configuration["autostart"];
  std::string mode;
  if (autostart["mode"].present()) {
    const std::vector<std::string> modes = {"local", "linux-remote", "linux-remote-upload"};
    mode = modes[autostart["mode"].choice(modes)];
  }
  readServer(target["server"], launch);
  ignoreAllBut(target, launch, {"host", "server"},
               "cudap starts the server itself, on a pipe and not on a port");
  if (mode == "local") return;

  if (!launch.board) {
    readBoard(target, autostart, launch);
    if (launch.board) readLocalPaths(configuration, launch);
  }
  readAutostart(autostart, mode, launch);
}

constexpr auto nsightTable = std::to_array<Attribute>({
    {"target", group, types::object,
     "`host` becomes `board`, and `server` becomes `serverPath`. cudap always logs in and starts "
     "the server itself, so `port` and the rest only get a warning.",
     readByReconcile},
    {"autostart", group, types::object,
     "`sshUsername`, `sshPort` and `sshKeyPath` are for the login. The `mode` `linux-remote` "
     "debugs `remoteExecutable` with its own symbols; `linux-remote-upload`, or none, uploads "
     "`program`, to `remoteUploadPath` if given; `local` uses this machine. QNX is refused.",
     readByReconcile},
    {"server", group, types::boardPath, "Becomes `serverPath`.", readServer},
    {"miDebuggerPath", group, types::localPath,
     "Becomes `debuggerPath`, and wins over it. With `target`, either one implies "
     "`\"debuggerOn\": \"host\"`.",
     [](const Value& value, Launch& launch) { launch.debuggerPath = value.boardPath(); }},
    {"miDebuggerArgs", group, types::words, "More arguments for the debugger.",
     [](const Value& value, Launch& launch) { launch.debuggerArgs = value.arguments(); }},
    {"environment", group, types::array,
     "`{ \"name\": …, \"value\": … }` pairs, added to `env`. The debugger gets them too, "
     "all but `LD_PRELOAD`.",
     readEnvironment},
    {"setupCommands", group, types::array,
     "`{ \"text\": …, \"ignoreFailures\": … }`: console or MI commands, run once the program is "
     "loaded. The MI commands among `initCommands` go first.",
     readSetupCommands},
    {"preRunCommands", group, types::words, "Run after `setupCommands`, before the program starts.",
     readPreRunCommands},
    {"sysroot", group, types::localPath,
     "Used only with no board: cudap reads a board's own libraries.", readByReconcile},
    {"additionalSOLibSearchPath", group, types::localPath,
     "gdb's `solib-search-path`. Used only with no board.", readByReconcile},
    {"verboseLogging", group, types::boolean, "`logFile` alone turns the log on.",
     [](const Value& value, Launch& launch) {
       if (value.boolean() && launch.logFile.empty())
         ignore(value, launch, "set \"logFile\" for a log");
     }},
    {"imageAndSymbols", group, types::any, "Gets a warning.", unsupported},
    {"executableUploadPath", group, types::any, "Gets a warning.", unsupported},
    {"testMode", group, types::any, "Gets a warning.", unsupported},
});

}  // namespace

std::span<const Attribute> nsightAttributes() { return nsightTable; }

void reconcileWithNsight(const Value& configuration, Launch& launch) {
  if (configuration["target"].present() || configuration["autostart"].present()) {
    readRemote(configuration, launch);
  }
  setLibraryFolder(configuration["sysroot"], launch, "sysroot");
  setLibraryFolder(configuration["additionalSOLibSearchPath"], launch, "solib-search-path");

  // Nsight takes MI among its initCommands, which a script cannot hold.
  std::vector<SetupCommand> mi;
  std::erase_if(launch.initCommands, [&](const std::string& command) {
    const bool isMi = command.starts_with('-');
    if (isMi) mi.push_back({command});
    return isMi;
  });
  launch.setupCommands.insert(launch.setupCommands.begin(), mi.begin(), mi.end());
}

}  // namespace cudap::config
