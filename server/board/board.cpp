#include "server/board/board.hpp"

#include <fmt/core.h>

#include "scripts/debugger.hpp"
#include "server/board/files.hpp"
#include "server/board/launcher.hpp"
#include "server/board/script.hpp"
#include "server/common/error.hpp"
#include "transport/local_machine.hpp"
#include "transport/shell.hpp"
#include "transport/ssh_machine.hpp"

namespace cudap::board {
namespace {

using transport::shellQuote;

Task<std::shared_ptr<transport::Process>> startGuarded(transport::Machine& machine,
                                                       const Guard& guard,
                                                       const std::string& shellLine) {
  return machine.start(
      scriptCommand(scripts::debugger, "debugger", {guard.token(), guard.folder(), shellLine}));
}

/// Returns the file's path.
Task<std::string> addRunFile(transport::Machine& machine, const Guard& guard, std::string name,
                             std::string text) {
  std::string path = guard.folder() + "/" + name;
  co_await writePrivateFile(machine, guard.token(), std::move(text), path);
  co_return path;
}

/// Never on a port: gdbserver would listen on every interface, with no login.
std::string serverLine(const Guard& guard, const std::string& server, const std::string& wrapper) {
  return fmt::format("echo $$ >{}; exec {} --once --multi --wrapper {} -- -", guard.serverIdFile(),
                     shellQuote(server), wrapper);
}

}  // namespace

Board::Board(const Executor& executor, Log& log, const Hooks& hooks)
    : executor_(executor),
      log_(log),
      notice_(hooks.notice),
      guard_(executor, hooks.lost),
      terminal_(executor, hooks.output),
      host_(executor, hooks.lost),
      libraries_(hooks.notice) {}

Task<Prepared> Board::prepare(const config::Launch& launch, transport::Prompter* prompter) {
  const bool onHost = launch.debugsFromHost();
  co_await connect(launch, prompter);
  Layout layout = co_await probe(*machine_, launch);
  if (onHost) layout.debugger = co_await findDebuggerHere(host_.machine(), launch);
  log_.write("run", fmt::format("program {}, debugger {}, server {}", layout.program,
                                layout.debugger, layout.server.empty() ? "none" : layout.server));

  // Guards come first, so that there is never anything that they do not know of.
  const Guard::Duty duty{launch.stopSignal, /*heartbeats=*/launch.board.has_value(),
                         /*serverOnly=*/onHost};
  co_await guard_.start(*machine_, duty);
  if (onHost) co_await host_.start();
  transport::Machine& gdbMachine = onHost ? host_.machine() : *machine_;
  const Guard& gdbGuard = onHost ? host_.guard() : guard_;

  Prepared prepared;
  prepared.program = layout.program;
  const std::string gdbLine =
      fmt::format("exec {} -nx -q {} --interpreter=mi2", shellQuote(layout.debugger),
                  transport::shellJoin(launch.debuggerArgs));
  prepared.debugger = co_await startGuarded(gdbMachine, gdbGuard, gdbLine);
  if (deploys(launch)) co_await deploy(launch.program, layout.program, layout.programSha256);

  const std::string terminal = co_await terminal_.open(*machine_, guard_.token());
  const std::string launcher = co_await addRunFile(
      *machine_, guard_, "launch.sh", launcherScript(launch, layout, terminal, guard_.token()));
  prepared.wrapper = "/bin/sh " + launcher;
  if (!layout.server.empty())
    prepared.serverCommand = serverLine(guard_, layout.server, prepared.wrapper);
  prepared.serverName = layout.server;
  if (!layout.serverRelease.empty()) prepared.serverName += " (" + layout.serverRelease + ")";
  if (onHost) co_await reachFromHost(launch, layout, prepared);

  if (!launch.initCommands.empty()) {
    std::string script;
    for (const std::string& command : launch.initCommands) script += command + '\n';
    prepared.initScript = co_await addRunFile(gdbMachine, gdbGuard, "initCommands", script);
  }
  co_return prepared;
}

Task<> Board::reachFromHost(const config::Launch& launch, const Layout& layout,
                            Prepared& prepared) {
  // The server's output is the remote protocol, so nothing else may get into it.
  const std::string line =
      R"(printf '\ncudap:server=ready\n'; )" + prepared.serverCommand + " 2>/dev/null";
  const auto server = co_await startGuarded(*machine_, guard_, line);
  co_await awaitAnswer(*server, "server");
  prepared.serverCommand = co_await host_.bridgeTo(server);

  prepared.sysroot = host_.guard().folder() + "/sysroot";
  prepared.cwd = prepared.sysroot + layout.cwd;
  co_await libraries_.open(*machine_, guard_.token(), prepared.sysroot, layout.cwd);
  prepared.program = launch.program.empty() ? prepared.sysroot + layout.program : launch.program;
  const std::vector<std::string> program(1, layout.program);
  if (launch.program.empty()) co_await libraries_.provide(program);
}

Task<> Board::connect(const config::Launch& launch, transport::Prompter* prompter) {
  if (!launch.board) {
    machine_ = std::make_shared<transport::LocalMachine>();
    co_return;
  }
  const auto remote = std::make_shared<transport::SshMachine>(
      executor_, [this](std::string_view text) { log_.write("ssh", text); });
  machine_ = remote;
  const transport::ssh::Destination destination{launch.board->host, launch.board->user,
                                                launch.board->port, launch.sshConfig,
                                                launch.identityFile};
  credentials_.emplace(launch.passwordCommand, prompter);
  try {
    co_await remote->connect(destination, *credentials_);
  } catch (const transport::Error&) {
    if (!credentials_->declined()) throw;
    throw Error(Error::Kind::Cancelled, "The login was cancelled.");
  }
}

Task<> Board::deploy(std::string localPath, std::string boardPath, std::string boardSha256) {
  if (!boardSha256.empty()) {
    const std::string localSha256 = co_await sha256Of(localPath);
    if (localSha256 == boardSha256) co_return;
  }
  notice_(fmt::format("Uploading {} to the board.", boardPath.substr(boardPath.rfind('/') + 1)));
  co_await uploadProgram(*machine_, guard_.token(), localPath, boardPath);
}

Task<> Board::release() {
  if (!machine_) co_return;
  if (credentials_) credentials_->close();
  co_await guard_.finish();
  co_await terminal_.drain();
  machine_->close();
  co_await host_.release();
}

}  // namespace cudap::board
