#include "server/board/probe.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "scripts/facts.hpp"
#include "scripts/probe.hpp"
#include "server/board/binaries.hpp"
#include "server/board/script.hpp"
#include "server/common/error.hpp"
#include "server/common/text.hpp"
#include "transport/crypto.hpp"
#include "transport/host.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

std::string projectFolder(const config::Launch& launch) {
  if (!launch.boardDir.empty()) return launch.boardDir;
  if (launch.program.empty() && launch.boardProgram.empty()) return "~";
  const fs::path program = launch.program.empty() ? launch.boardProgram : launch.program;
  if (!launch.board) return launch.program.empty() ? fs::current_path() : program.parent_path();
  // People share boards and accounts, and many programs are called "app".
  const std::string origin =
      transport::Sha256().add(transport::hostName()).add(program.string()).finish();
  return fmt::format("~/.cache/cudap/{}-{}", program.filename().string(),
                     transport::toHex(origin).substr(0, 8));
}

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
  if (evidence["process.owner"] != evidence["user"] && evidence["user"] != "0") {
    return fmt::format("It belongs to another user (uid {}); log in as that user or as root.",
                       evidence["process.owner"]);
  }
  if (!evidence["ptrace_scope"].empty() && evidence["ptrace_scope"] != "0") {
    return fmt::format(
        "kernel.yama.ptrace_scope is {} on {}. Run `sudo sysctl kernel.yama.ptrace_scope=0` "
        "there, or have the program call prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY).",
        evidence["ptrace_scope"], evidence.place());
  }
  return "The process forbids it, as one does that is set-user-ID, has capabilities or has "
         "turned PR_SET_DUMPABLE off. Log in as root, or launch it from cudap.";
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

Task<Answers> ask(transport::Machine& machine, std::vector<std::string> arguments) {
  const std::string script = std::string(scripts::facts) + scripts::probe;
  const transport::Command command = scriptCommand(script.c_str(), "probe", arguments);
  // Long enough to hash a large program on an SD card.
  const transport::Outcome outcome =
      co_await transport::run(machine, command, std::chrono::minutes(2));
  Answers answers = answersIn(outcome.output);
  if (answers.contains("complete")) co_return answers;
  throw Error(Error::Kind::Board,
              fmt::format("The board did not run cudap's probe: {}.",
                          trimmed(outcome.output).substr(0, 1000)),
              "The account needs a login shell that can start /bin/sh, and no forced command.");
}

/// `asker` is as in probe.sh.
Task<Answers> askBoard(transport::Machine& machine, const config::Launch& launch, const char* asker,
                       int processId, const Binaries& binaries) {
  const auto libraryPath = launch.env.find("LD_LIBRARY_PATH");
  std::vector<std::string> arguments = {
      asker,
      launch.debugsFromHost() ? "server" : "both",
      projectFolder(launch),
      launch.debuggerPath,
      launch.serverPath,
      programOnBoard(launch),
      deploys(launch) ? localSize(launch.program) : "",
      launch.mode == config::Mode::Launch ? launch.cwd : "",
      inputOf(launch).local ? "" : inputOf(launch).path,
      processId != 0 ? std::to_string(processId) : "",
      launch.gpuCoreFile.local ? "" : launch.gpuCoreFile.path,
      libraryPath == launch.env.end() ? "" : libraryPath->second.value_or("")};
  std::ranges::copy(binaries.arguments(), std::back_inserter(arguments));
  Answers answers = co_await ask(machine, arguments);
  if (answers.contains("program")) answers["program"] = withoutDots(answers["program"]);
  co_return answers;
}

Task<Answers> askHere(transport::Machine& here, const config::Launch& launch, const char* asker) {
  return ask(here, {asker, "gdb", fs::current_path(), launch.debuggerPath});
}

bool hasDebugKernels(const checks::Binary& binary) {
  return std::ranges::any_of(binary.elf.device.modules, [](const checks::Module& module) {
    return std::ranges::any_of(module, &checks::Image::debug);
  });
}

/// Those whose debug information and GPU code matter.
std::vector<Binaries::File> filesToCheck(const config::Launch& launch, int processId) {
  if (launch.mode == config::Mode::CoreDump || (processId == 0 && programOnBoard(launch).empty()))
    return {};
  return {{deploys(launch) ? launch.program : "", ""}};
}

}  // namespace

bool deploys(const config::Launch& launch) {
  return !launch.program.empty() && (launch.board || !launch.boardProgram.empty());
}

const config::EitherPath& inputOf(const config::Launch& launch) {
  return launch.mode == config::Mode::Launch ? launch.input : launch.coreFile;
}

Task<Layout> probe(transport::Machine& machine, const config::Launch& launch, int processId) {
  Binaries binaries(filesToCheck(launch, processId));
  const Answers answers = co_await askBoard(machine, launch, "launch", processId, binaries);
  binaries.take(answers);
  // A process that runs has found its libraries.
  const checks::Evidence evidence{launch, answers, binaries.all(/*withComplaints=*/processId == 0)};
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
                   std::ranges::any_of(evidence.binaries, hasDebugKernels)};
}

Task<checks::Findings> examine(transport::Machine& machine, transport::Machine& here,
                               const config::Launch& launch) {
  Binaries binaries(filesToCheck(launch, launch.processId));
  Answers answers = co_await askBoard(machine, launch, "doctor", launch.processId, binaries);
  binaries.take(answers);
  co_await binaries.fetchTheRest(machine);
  if (launch.debugsFromHost()) {
    Answers own = co_await askHere(here, launch, "doctor");
    answers.merge(own);
  }
  const checks::Evidence evidence{launch, answers, binaries.all(launch.processId == 0)};
  co_return checks::checkAll(evidence);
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
