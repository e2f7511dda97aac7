#include "server/board/board.hpp"

#include <fmt/core.h>

#include "scripts/debugger.hpp"
#include "server/board/files.hpp"
#include "server/board/launcher.hpp"
#include "server/board/probe.hpp"
#include "server/board/script.hpp"
#include "transport/local_machine.hpp"
#include "transport/shell.hpp"
#include "transport/ssh_machine.hpp"

namespace cudap::board {

Board::Board(const Executor& executor, Log& log, const Hooks& hooks)
    : executor_(executor),
      log_(log),
      notice_(hooks.notice),
      guard_(executor, hooks.lost),
      terminal_(executor, hooks.output) {}

Task<Prepared> Board::prepare(const config::Launch& launch, transport::Prompter* prompter) {
  co_await connect(launch, prompter);
  const Layout layout = co_await probe(*machine_, launch);
  log_.write("run", fmt::format("program {}, debugger {}, server {}", layout.program,
                                layout.debugger, layout.server.empty() ? "none" : layout.server));

  // The guard comes first, so that there is never anything that it does not know of.
  co_await guard_.start(*machine_, launch.stopSignal, /*heartbeats=*/launch.board.has_value());
  Prepared prepared;
  prepared.program = layout.program;
  const transport::Command debugger = scriptCommand(
      scripts::debugger, "debugger", {guard_.token(), guard_.folder(), layout.debugger});
  prepared.debugger = co_await machine_->start(debugger);
  if (deploys(launch)) co_await deploy(launch.program, layout.program, layout.programSha256);

  const std::string terminal = co_await terminal_.open(*machine_, guard_.token());
  const std::string launcher =
      co_await addRunFile("launch.sh", launcherScript(launch, layout, terminal, guard_.token()));
  prepared.wrapper = "/bin/sh " + launcher;
  if (!layout.server.empty()) {
    // Never on a port: gdbserver would listen on every interface, with no login.
    prepared.serverCommand =
        fmt::format("echo $$ >{}; exec {} --once --multi --wrapper {} -- -", guard_.serverIdFile(),
                    transport::shellQuote(layout.server), prepared.wrapper);
  }
  if (!launch.initCommands.empty()) {
    std::string script;
    for (const std::string& command : launch.initCommands) script += command + '\n';
    prepared.initScript = co_await addRunFile("initCommands", script);
  }
  co_return prepared;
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
  co_await remote->connect(destination, prompter);
}

Task<> Board::deploy(std::string localPath, std::string boardPath, std::string boardSha256) {
  if (!boardSha256.empty()) {
    const std::string localSha256 = co_await sha256Of(localPath);
    if (localSha256 == boardSha256) co_return;
  }
  notice_(fmt::format("Uploading the program to {}", boardPath));
  co_await uploadProgram(*machine_, guard_.token(), localPath, boardPath);
}

Task<std::string> Board::addRunFile(std::string name, std::string text) {
  std::string path = guard_.folder() + "/" + name;
  co_await writePrivateFile(*machine_, guard_.token(), std::move(text), path);
  co_return path;
}

Task<> Board::release() {
  if (!machine_) co_return;
  co_await guard_.finish();
  co_await terminal_.drain();
  machine_->close();
}

}  // namespace cudap::board
