#include "server/board/probe.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/ranges.h>

#include "scripts/facts.hpp"
#include "scripts/probe.hpp"
#include "server/board/binaries.hpp"
#include "server/board/container.hpp"
#include "server/board/environment.hpp"
#include "server/common/error.hpp"
#include "server/common/text.hpp"
#include "transport/crypto.hpp"
#include "transport/host.hpp"
#include "transport/shell.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

std::string programOnBoard(const config::Launch& launch) {
  if (!launch.boardProgram.empty()) return launch.boardProgram;
  return deploys(launch) ? "./" + fs::path(launch.program).filename().string() : launch.program;
}

std::string localSize(const std::string& program) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(program, error);
  if (!error) return std::to_string(size);
  throw Error(Error::Kind::Configuration,
              fmt::format("Cannot read the program {}: {}.", program, error.message()),
              "Set \"program\" to an executable file.");
}

std::string attachAdvice(const checks::Evidence& evidence) {
  if (evidence["process.tracer"] != "0") {
    return fmt::format("Process {} is debugging it already; end that first.",
                       evidence["process.tracer"]);
  }
  if (evidence.launch.container && !evidence.mayTrace())
    return "The container needs `--cap-add=SYS_PTRACE`.";
  if (evidence["process.owner"] != evidence["user"] && evidence["user"] != "0") {
    return fmt::format(
        "It belongs to another user (uid {}); log in as that user, or set \"sudo\": true.",
        evidence["process.owner"]);
  }
  if (!evidence["ptrace_scope"].empty() && evidence["ptrace_scope"] != "0") {
    return fmt::format(
        "kernel.yama.ptrace_scope is {} on {}. Run `sudo sysctl kernel.yama.ptrace_scope=0` "
        "there, set \"sudo\": true, or have the program call prctl(PR_SET_PTRACER, "
        "PR_SET_PTRACER_ANY).",
        evidence["ptrace_scope"], evidence.place());
  }
  return "The process forbids it, as one does that is set-user-ID, has capabilities or has "
         "turned PR_SET_DUMPABLE off. Set \"sudo\": true, or launch it from cudap.";
}

std::string withoutDots(const fs::path& path) {
  fs::path result;
  for (const fs::path& part : path) {
    if (part != ".") result /= part;
  }
  return result;
}

/// Throws the first finding that stops a launch, and returns those that it should mention.
std::vector<std::string> warningsUnlessRefused(const checks::Findings& findings) {
  std::vector<std::string> warnings;
  for (const checks::Finding& finding : findings) {
    if (finding.atLaunch == checks::Finding::AtLaunch::Refuse)
      throw Error(Error::Kind::Board, finding.text, finding.fix);
    if (finding.atLaunch == checks::Finding::AtLaunch::Notice)
      warnings.push_back(finding.text + " " + finding.fix);
  }
  return warnings;
}

using ProbeVariables = std::map<std::string, std::string>;

Task<Answers> ask(transport::Machine& machine, ProbeVariables variables,
                  std::vector<std::string> arguments) {
  std::string input;
  for (const auto& [name, value] : variables)
    input += fmt::format("{}={}\n", name, transport::shellQuote(value));
  // sshd takes input only a round trip after the command.
  constexpr std::size_t longestArgument = 8000;
  arguments.insert(arguments.begin(),
                   input.size() <= longestArgument ? std::exchange(input, {}) : "");
  const transport::Command command =
      projectCommand(std::string(scripts::facts) + scripts::probe, "probe", arguments);
  // Long enough to hash a large program on an SD card.
  const transport::Outcome outcome =
      co_await transport::run(machine, command, std::chrono::minutes(2), input);
  Answers answers = answersIn(outcome.output);
  if (answers.contains("complete")) co_return answers;
  throw Error(Error::Kind::Board,
              fmt::format("The board did not run cudap's probe: {}.",
                          trimmed(outcome.output).substr(0, 1000)),
              "The account needs a login shell that can start /bin/sh, and no forced command.");
}

std::string valueInEnv(const config::Launch& launch, const char* name) {
  const auto found = launch.env.find(name);
  return found == launch.env.end() ? "" : found->second.value_or("");
}

/// `asker` is as in probe.sh.
Task<Answers> askBoard(transport::Machine& machine, const config::Launch& launch, const char* asker,
                       Attachee process, const Binaries& binaries) {
  const bool launches = launch.mode == config::Mode::Launch;
  const ProbeVariables named = {
      {"asker", asker},
      {"wanted", launch.debugsFromHost() ? "server" : "both"},
      {"folder", projectFolder(launch)},
      {"debugger", launch.debuggerPath},
      {"server", launch.serverPath},
      {"program", programOnBoard(launch)},
      {"local_size", deploys(launch) ? localSize(launch.program) : ""},
      {"cwd", launches ? launch.cwd : ""},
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
  Answers answers = co_await ask(machine, named, binaries.arguments());
  if (answers.contains("program")) answers["program"] = withoutDots(answers["program"]);
  co_return answers;
}

Task<Answers> askHere(transport::Machine& here, const config::Launch& launch, const char* asker) {
  return ask(here,
             {{"asker", asker},
              {"wanted", "gdb"},
              {"folder", fs::current_path()},
              {"debugger", launch.debuggerPath}},
             {});
}

bool hasDebugKernels(const checks::Binary& binary) {
  return std::ranges::any_of(binary.elf.device.modules, [](const checks::Module& module) {
    return std::ranges::any_of(module, &checks::Image::debug);
  });
}

Task<> trySudo(transport::Machine& asRoot) {
  transport::Command command;
  command.argv = {"true"};
  co_await transport::run(asRoot, command, std::chrono::seconds(30));
}

Task<> trySetup(transport::Machine& machine, config::Launch& launch) {
  config::Environment provided =
      co_await environmentAfter(machine, "doctor", projectFolder(launch), launch.setup);
  launch.env.merge(provided);
}

Task<> tryStep(const char* id, const char* success, Task<> step, checks::Findings& findings) {
  findings.push_back({id, checks::Finding::Status::Ok, success});
  try {
    co_await std::move(step);
  } catch (const transport::Cancelled&) {
    throw;
  } catch (const std::runtime_error& error) {
    findings.back() = {id, checks::Finding::Status::Failure, error.what()};
  }
}

void addOutside(Answers& answers, const Answers& outside) {
  for (const auto& [name, value] : outside) {
    if (!value.empty()) answers[name] = value;
  }
}

/// Those whose debug information and GPU code matter, but for `libraries`, which the probe finds.
std::vector<Binaries::File> filesToCheck(const config::Launch& launch, int processId) {
  if (launch.mode == config::Mode::CoreDump || !launch.libraries.empty() ||
      (processId == 0 && programOnBoard(launch).empty()))
    return {};
  return {{deploys(launch) ? launch.program : "", ""}};
}

}  // namespace

std::string projectFolder(const config::Launch& launch) {
  if (!launch.boardDir.empty()) return launch.boardDir;
  const std::string& sources = launch.build.sync;
  const fs::path origin = !sources.empty()         ? sources
                          : launch.program.empty() ? launch.boardProgram
                                                   : launch.program;
  if (origin.empty()) return "~";
  if (!launch.isRemote()) {
    if (!sources.empty()) return sources;
    return launch.program.empty() ? fs::current_path() : origin.parent_path();
  }
  // People share boards and accounts, and many programs are called "app".
  const std::string hash =
      transport::Sha256().add(transport::hostName()).add(origin.string()).finish();
  return fmt::format("~/.cache/cudap/{}-{}", origin.filename().string(),
                     transport::toHex(hash).substr(0, 8));
}

bool deploys(const config::Launch& launch) {
  return !launch.program.empty() && (launch.isRemote() || !launch.boardProgram.empty());
}

const config::EitherPath& inputOf(const config::Launch& launch) {
  return launch.mode == config::Mode::Launch ? launch.input : launch.coreFile;
}

Task<Layout> probe(transport::Machine& machine, const config::Launch& launch, Attachee process,
                   Answers outside) {
  Binaries binaries(filesToCheck(launch, process.id));
  Answers answers = co_await askBoard(machine, launch, "launch", process, binaries);
  addOutside(answers, outside);
  binaries.take(answers);
  // A process that runs has found its libraries.
  const checks::Evidence evidence{launch, answers,
                                  binaries.all(/*withComplaints=*/process.id == 0)};
  config::Environment display;
  if (evidence.has("display")) display["DISPLAY"] = evidence["display"];
  if (!evidence["display.key"].empty()) display["XAUTHORITY"] = evidence["display.key"];
  std::string serverBanner = evidence["server.banner"];
  std::ranges::replace(serverBanner, '|', '\n');
  co_return Layout{evidence["program"],
                   evidence["cwd"],
                   evidence["debugger"],
                   launch.noDebug ? "" : evidence["server"],
                   releaseIn(serverBanner),
                   evidence["program.sha256"],
                   evidence["input"],
                   evidence["gpu_dump"],
                   attachAdvice(evidence),
                   warningsUnlessRefused(checks::checkAll(evidence)),
                   std::ranges::any_of(evidence.binaries, hasDebugKernels),
                   evidence["folder.real"],
                   display};
}

Task<checks::Findings> examine(Machines& machines, transport::Machine& here,
                               config::Launch launch) {
  machines.configure(launch);
  transport::Machine& machine = machines.user();
  Answers outside;
  if (launch.container) outside = co_await enterContainer(machines, launch);
  const bool makesFiles =
      launch.mode == config::Mode::Launch &&
      (!(launch.build.sync + launch.build.command).empty() || !launch.deploy.empty());
  if (makesFiles) outside["before.project"] = "yes";
  if (std::error_code absent; makesFiles && !fs::exists(launch.program, absent))
    launch.program.clear();

  checks::Findings findings;
  if (launch.sudo) co_await tryStep("sudo", "Commands run as root.", trySudo(machines), findings);
  if (!launch.setup.empty() && launch.mode == config::Mode::Launch) {
    co_await tryStep("setup", "It runs.", trySetup(machine, launch), findings);
    // What it reads may not have been copied or built yet.
    if (makesFiles)
      findings.back().status = std::min(findings.back().status, checks::Finding::Status::Warning);
  }

  Binaries binaries(filesToCheck(launch, launch.processId));
  const Attachee process{launch.processId};
  Answers answers = co_await askBoard(machine, launch, "doctor", process, binaries);
  addOutside(answers, outside);
  binaries.take(answers);
  co_await binaries.fetchTheRest(machine);
  if (launch.debugsFromHost()) {
    Answers own = co_await askHere(here, launch, "doctor");
    answers.merge(own);
  }
  const checks::Evidence evidence{launch, answers, binaries.all(launch.processId == 0)};
  std::ranges::copy(checks::checkAll(evidence), std::back_inserter(findings));
  co_return findings;
}

Task<std::string> findDebuggerHere(transport::Machine& here, const config::Launch& launch) {
  const Answers answers = co_await askHere(here, launch, "launch");
  const checks::Evidence evidence{launch, answers};
  checks::Findings findings;
  checks::checkDebugger(evidence, "this machine", findings);
  warningsUnlessRefused(findings);
  co_return evidence["debugger"];
}

}  // namespace cudap::board
