#include "bench/contenders.hpp"

#include <array>
#include <csignal>

#include <fmt/core.h>

namespace cudap::test {
namespace {

std::string sshThrough(const Board& board, const Relay& relay) {
  return fmt::format("ssh -T -F {} -p {} board", board.sshConfig().string(), relay.port());
}

std::vector<std::string> commandOf(const Board& board, Contender contender, const Relay& relay) {
  const fs::path cdt = toolPath("cdt/node_modules/cdt-gdb-adapter/dist");
  switch (contender) {
    case Contender::Cudap:
    case Contender::CudapOnHost:
      return {"XDG_CACHE_HOME=" + (board.host() / "cache").string(), cudapPath()};
    case Contender::GdbDap:
      return {"sh", "-c",
              fmt::format("exec {} {} -q -i dap", sshThrough(board, relay),
                          toolPath("peer-gdb/bin/gdb").string())};
    case Contender::CdtOnBoard:
      return {"node", cdt / "debugAdapter.js"};
    default:
      return {"node", cdt / "debugTargetAdapter.js"};
  }
}

Json configurationOf(const Board& board, Contender contender, const Relay& relay,
                     const Json& more) {
  const std::string onBoard = board.home() / "workload";
  const std::string ssh = sshThrough(board, relay);
  if (contender == Contender::GdbDap) return {{"program", onBoard}};
  if (contender == Contender::CdtOnBoard) {
    const fs::path wrapper = board.host() / "remote-gdb";
    writeFile(wrapper, fmt::format("#!/bin/sh\nexec {} {} \"$@\"\n", ssh, cudaGdb().string()),
              true);
    return {{"program", onBoard}, {"gdb", wrapper}, {"cwd", board.home()}};
  }
  if (contender == Contender::Cudap || contender == Contender::CudapOnHost) {
    Json json = {{"board", fmt::format("board:{}", relay.port())},
                 {"sshConfig", board.sshConfig()}};
    if (contender == Contender::CudapOnHost)
      json.update({{"debuggerOn", "host"}, {"debuggerPath", cudaGdb()}});
    static int launches = 0;
    if (const char* log = std::getenv("CUDAP_TEST_LOG"))
      json["logFile"] = fmt::format("{}.{}", log, ++launches);
    json.update(more);
    return json;
  }
  // It uses ssh's own streams, since cuda-gdbserver on a port listens on every interface.
  std::vector<std::string> connect = {"-gdb-set remotetimeout 60",
                                      fmt::format("-target-select remote | {} {}server --once - {}",
                                                  ssh, cudaGdb().string(), onBoard)};
  if (contender == Contender::CdtWithSysroot)
    connect.insert(connect.begin(), "-gdb-set sysroot " + (board.host() / "sysroot").string());
  return {{"request", "attach"},
          {"program", more.at("program")},
          {"gdb", cudaGdb()},
          {"target", {{"connectCommands", connect}}}};
}

}  // namespace

fs::path cudaGdb() { return toolPath("cuda/bin/cuda-gdb"); }

const char* nameOf(Contender contender) {
  constexpr std::array names = {"cudap",
                                "cudap, cuda-gdb on the host",
                                "GDB's own DAP over ssh (no CUDA)",
                                "cdt-gdb-adapter, cuda-gdb on the board",
                                "cdt-gdb-adapter, local sysroot",
                                "cdt-gdb-adapter, cuda-gdb on the host"};
  return names.at(static_cast<std::size_t>(contender));
}

void provideForPeers(const Board& board, const Workload& workload) {
  fs::copy(workload.program, board.home());
  fs::create_directory(board.host() / "sysroot");
  run({"sh", "-c", R"(ldd "$0" | grep -o '/[^ ]*' | xargs cp -L --parents -t "$1")",
       workload.program, board.host() / "sysroot"});
}

Trial::Trial(const Board& board, Contender contender, Delay delay, const Json& configuration,
             long bytesPerSecond)
    : relay(board.port(), delay),
      client(commandOf(board, contender, relay), std::chrono::minutes(5)),
      board_(board) {
  relay.bytesPerSecond = bytesPerSecond;
  client.capabilities = {{"linesStartAt1", true},
                         {"columnsStartAt1", true},
                         {"pathFormat", "path"},
                         {"supportsVariableType", true}};
  client.initialize();
  const Json arguments = configurationOf(board, contender, relay, configuration);
  // GDB answers only after configurationDone.
  launch_ = client.send(arguments.value("request", "launch"), arguments);
  client.event("initialized");
}

Trial::~Trial() {
  try {
    client.request("disconnect", {{"terminateDebuggee", true}});
  } catch (const std::exception& error) {
    fmt::print(stderr, "An adapter did not end well: {}\n", error.what());
  }
  // The peers can leave the program, which would take a core from the next trial.
  for (const RunningProcess& process : board_.processes()) ::kill(process.pid, SIGKILL);
}

void Trial::runTo(const fs::path& source, int line) {
  client.request("setBreakpoints",
                 {{"source", {{"path", source}}}, {"breakpoints", {{{"line", line}}}}});
  client.request("configurationDone");
  if (client.response(launch_).at("success") != true)
    throw std::runtime_error(client.failureOf(launch_));
  view = viewNextStop(client);
  if (view.top.line != line) throw std::runtime_error("it stopped elsewhere");
}

std::unique_ptr<Trial> startWorkload(const Board& board, Contender contender, Delay delay,
                                     const Workload& workload) {
  auto trial =
      std::make_unique<Trial>(board, contender, delay, Json{{"program", workload.program}});
  trial->runTo(workload.source, workload.firstLine);
  if (std::ssize(trial->view.locals) != workload.size.locals)
    throw std::runtime_error("it does not show every local");
  return trial;
}

}  // namespace cudap::test
