#include "server/session/backends/gdb.hpp"

namespace cudap::session {

Task<std::shared_ptr<transport::Process>> GdbBackend::prepare(transport::Prompter* prompter) {
  co_await prepareProject();
  const std::string path = co_await locate(prompter);
  std::vector<std::string> argv = {path, "-nx", "-q"};
  argv.insert(argv.end(), launch_.debuggerArgs.begin(), launch_.debuggerArgs.end());
  argv.emplace_back("--interpreter=mi2");
  agent::Fields environment;
  for (const auto& [name, value] : launch_.debuggerEnv)
    environment.push_back(value ? name + "=" + *value : name);
  if (!environment.empty()) gdbAgent().store("debugger-environment", agent::pack(environment));
  const std::shared_ptr<transport::Process> gdb = gdbAgent().open(agent::Service::Debugger, argv);
  co_await provideTarget();
  std::string script;
  for (const std::string& command : launch_.initCommands) script += command + '\n';
  if (!script.empty()) initScript_ = gdbAgent().store("initCommands", script);
  printers_.clear();
  for (const config::PrinterFile& file : launch_.printers)
    printers_.push_back(gdbAgent().store(file.name, file.text));
  co_return gdb;
}

debugger::Program GdbBackend::program() const {
  return {.path = board_.launchesScript() ? board::Board::scriptShell : board_.paths().program,
          .initScript = initScript_,
          .printers = printers_,
          .debugFolders = board_.debugFolders(),
          .cwd = launch_.mode == config::Mode::CoreDump ? "" : board_.paths().cwd,
          .copies = board_.copies(),
          .isScriptShell = board_.launchesScript()};
}

}  // namespace cudap::session
