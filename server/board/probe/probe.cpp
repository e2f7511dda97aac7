#include "server/board/probe/probe.hpp"

#include <filesystem>

#include <fmt/ranges.h>

#include "scripts/facts.hpp"
#include "scripts/probe.hpp"
#include "server/board/binary/binaries.hpp"
#include "server/board/probe/launch_probe.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "transport/shell.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

struct LocalProgram {
  std::uintmax_t size = 0;
  checks::Binary binary;
};

Task<LocalProgram> readLocalProgram(const HostPath& path) {
  return runBlocking<LocalProgram>([path] {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) {
      throw Error(Error::Kind::Configuration,
                  fmt::format("Cannot read the program {}: {}.", path, error.message()),
                  "Set \"program\" to an executable file.");
    }
    elf::LocalByteSource file(path);
    return LocalProgram{size, {path.name(), readElf(file)}};
  });
}

/// With `libraries`, the program only hosts the user's code, so those are checked in its place.
bool checksProgram(const config::Launch& launch, int processId) {
  return launch.mode != config::Mode::CoreDump && launch.libraries.empty() &&
         (processId != 0 || !programOnBoard(launch).empty());
}

const char* purposeName(ProbePurpose purpose) {
  return purpose == ProbePurpose::Launch ? "launch" : "doctor";
}

BoardPath withoutDots(const BoardPath& path) {
  BoardPath result(path.root());
  for (const std::string& name : path.names()) {
    if (name != ".") result = result / name;
  }
  return result;
}

using ProbeVariables = std::map<std::string, std::string>;

Task<ScriptValues> runProbeScript(transport::Machine& machine, ProbeVariables variables,
                                  std::vector<std::string> arguments) {
  std::string input;
  for (const auto& [name, value] : variables)
    input += fmt::format("{}={}\n", name, transport::shellQuote(value));
  // Short variables go in an argument, since reading input takes `cat`, which a container may lack.
  constexpr std::size_t maxArgumentSize = 8000;
  arguments.insert(arguments.begin(),
                   input.size() <= maxArgumentSize ? std::exchange(input, {}) : "");
  const transport::Command command =
      commonScriptCommand(std::string(scripts::facts) + scripts::probe, "probe", arguments);
  // The limit is long enough for doctor's slow checks.
  const transport::CommandResult result =
      co_await transport::run(machine, command, std::chrono::minutes(2), input);
  ScriptValues values = parseScriptValues(result.output);
  if (values.contains("complete")) co_return values;
  throw Error(Error::Kind::Board,
              fmt::format("The board did not run cudap's probe: {}.",
                          trimmed(result.output).substr(0, 1000)),
              "The account needs a login shell that can start /bin/sh, and no forced command.");
}

std::string valueInEnv(const config::Launch& launch, const char* name) {
  const auto found = launch.env.find(name);
  return found == launch.env.end() ? "" : found->second.value_or("");
}

ProbeVariables variablesFor(const config::Launch& launch, const AttachTarget& process) {
  const bool launches = launch.mode == config::Mode::Launch;
  return {{"tools", launch.debugsFromHost() ? "server" : "both"},
          {"uses_server", launch.usesServer() ? "yes" : ""},
          {"folder", projectFolder(launch)},
          {"debugger", launch.debuggerPath},
          {"server", launch.serverPath},
          {"program", programOnBoard(launch)},
          {"cwd", launches ? launch.cwd : ""},
          {"project_cwd", launches && !launch.cwd.empty() ? launch.projectCwd.path.string() : ""},
          {"makes_cwd", launch.projectCwd.existsHere ? "yes" : ""},
          {"input", inputOf(launch).local ? "" : inputOf(launch).path},
          {"pid", process.id != 0 ? std::to_string(process.id) : ""},
          {"held", process.held},
          {"gpu_dump", launch.gpuCoreFile.local ? "" : launch.gpuCoreFile.path},
          {"own_library_path", valueInEnv(launch, "LD_LIBRARY_PATH")},
          {"own_path", valueInEnv(launch, "PATH")},
          {"libraries", launches ? fmt::format("{}", fmt::join(launch.libraries, "\n")) : ""},
          {"library_roots",
           fmt::format("{}:{}:{}:{}", valueInEnv(launch, "LD_LIBRARY_PATH"),
                       valueInEnv(launch, "PYTHONPATH"), valueInEnv(launch, "GST_PLUGIN_PATH"),
                       valueInEnv(launch, "VIRTUAL_ENV"))},
          {"seeks_display",
           launches && launch.isRemote() && !launch.env.contains("DISPLAY") ? "yes" : ""},
          {"in_container", launch.container ? "yes" : ""}};
}

}  // namespace

Task<checks::ProbeResult> runProbe(transport::Machine& machine, const config::Launch& launch,
                                   ProbePurpose purpose, AttachTarget process,
                                   ScriptValues overrides) {
  ProbeVariables variables = variablesFor(launch, process);
  variables["purpose"] = purposeName(purpose);
  std::optional<checks::Binary> localCopy;
  if (deploys(launch)) {
    LocalProgram program = co_await readLocalProgram(launch.program);
    variables["local_size"] = std::to_string(program.size);
    localCopy = std::move(program.binary);
  }
  Binaries binaries;
  if (checksProgram(launch, process.id)) binaries.addProgram(std::move(localCopy));

  ScriptValues values = co_await runProbeScript(machine, variables, binaries.probeArguments());
  if (values.contains("program")) values["program"] = withoutDots(values["program"]);
  for (const auto& [name, value] : overrides) {
    if (!value.empty()) values[name] = value;
  }
  binaries.addProbeOutput(values);
  if (purpose == ProbePurpose::Doctor) co_await binaries.fetchMissingRanges(machine);
  // A process that is running has found its libraries.
  checks::ProbeResult result{launch, std::move(values),
                             binaries.all(/*withLoaderErrors=*/process.id == 0)};
  co_return result;
}

Task<checks::ProbeResult> probeLocalDebugger(transport::Machine& local,
                                             const config::Launch& launch, ProbePurpose purpose) {
  const ProbeVariables variables = {{"purpose", purposeName(purpose)},
                                    {"tools", "gdb"},
                                    {"folder", fs::current_path().string()},
                                    {"debugger", launch.debuggerPath}};
  const std::vector<std::string> noProgram;
  ScriptValues values = co_await runProbeScript(local, variables, noProgram);
  checks::ProbeResult result{launch, std::move(values)};
  co_return result;
}

}  // namespace cudap::board
