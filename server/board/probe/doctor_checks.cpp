#include "server/board/probe/doctor_checks.hpp"

#include <algorithm>
#include <filesystem>

#include "server/board/connection/container.hpp"
#include "server/board/probe/launch_probe.hpp"
#include "server/board/probe/probe.hpp"
#include "server/board/project/environment.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

Task<> trySudo(transport::Machine& asRoot) {
  transport::Command command;
  command.argv = {"true"};
  co_await transport::run(asRoot, command, std::chrono::seconds(30));
}

Task<> trySetup(transport::Machine& machine, config::Launch& launch,
                config::Environment& provided) {
  provided = co_await environmentAfter(machine, projectFolder(launch), launch.setup);
  launch.env.insert(provided.begin(), provided.end());
}

Task<> tryStep(const char* id, const char* success, Task<> step, checks::Findings& findings) {
  findings.push_back({id, checks::Finding::Status::Ok, success});
  try {
    co_await std::move(step);
  } catch (const Error& error) {
    if (error.isCancellation()) throw;
    findings.back() = {id, checks::Finding::Status::Failure, error.what()};
  }
}

}  // namespace

Task<DoctorResult> runDoctorChecks(TargetMachine& machines, transport::Machine& local,
                                   config::Launch launch, bool forGpu) {
  machines.configure(launch);
  transport::Machine& machine = machines.user();
  ScriptValues containerHostFacts;
  if (launch.container)
    containerHostFacts = co_await enterContainer(machine, machines.login(), launch);
  if (forGpu) containerHostFacts["for.gpu"] = "yes";
  const bool makesFiles =
      launch.mode == config::Mode::Launch &&
      (!launch.build.sync.empty() || !launch.build.command.empty() || !launch.deploy.empty());
  if (makesFiles) containerHostFacts["before.project"] = "yes";
  if (std::error_code absent; makesFiles && !fs::exists(launch.program, absent))
    launch.program.clear();

  checks::Findings findings;
  config::Environment fromSetup;
  if (launch.sudo) co_await tryStep("sudo", "Commands run as root.", trySudo(machines), findings);
  if (!launch.setup.empty() && launch.mode == config::Mode::Launch) {
    co_await tryStep("setup", "It runs.", trySetup(machine, launch, fromSetup), findings);
    // The files that `setup` reads may not have been copied or built yet.
    if (makesFiles)
      findings.back().status = std::min(findings.back().status, checks::Finding::Status::Warning);
  }

  const AttachTarget process{launch.processId};
  checks::ProbeResult probe =
      co_await runProbe(machine, launch, ProbePurpose::Doctor, process, containerHostFacts);
  if (launch.debugsFromHost()) {
    checks::ProbeResult debugger = co_await probeLocalDebugger(local, launch, ProbePurpose::Doctor);
    probe.facts.merge(debugger.facts);
  }
  std::ranges::copy(checks::checkAll(probe), std::back_inserter(findings));
  co_return DoctorResult{findings, probe.facts, fromSetup};
}

}  // namespace cudap::board
