#include "server/board/probe/launch_probe.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "server/board/probe/probe.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "transport/crypto.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

std::string attachAdvice(const checks::ProbeResult& probe) {
  if (probe["process.tracer"] != "0") {
    return fmt::format("Process {} is debugging it already; end that first.",
                       probe["process.tracer"]);
  }
  if (probe.launch.container && !probe.canPtrace())
    return "The container needs `--cap-add=SYS_PTRACE`.";
  if (probe["process.owner"] != probe["user"] && probe["user"] != "0") {
    return fmt::format(
        "It belongs to another user (uid {}); log in as that user, or set \"sudo\": true.",
        probe["process.owner"]);
  }
  if (!probe["ptrace_scope"].empty() && probe["ptrace_scope"] != "0") {
    return fmt::format(
        "kernel.yama.ptrace_scope is {} on {}. Run `sudo sysctl kernel.yama.ptrace_scope=0` "
        "there, set \"sudo\": true, or have the program call prctl(PR_SET_PTRACER, "
        "PR_SET_PTRACER_ANY).",
        probe["ptrace_scope"], probe.machineName());
  }
  return "The process forbids it, as one does that is set-user-ID, has capabilities or has "
         "turned PR_SET_DUMPABLE off. Set \"sudo\": true, or launch it from cudap.";
}

/// Throws the first finding that stops a launch, and returns those that it should mention.
std::vector<std::string> warningsOrThrow(const checks::Findings& findings) {
  std::vector<std::string> warnings;
  for (const checks::Finding& finding : findings) {
    if (finding.atLaunch == checks::Finding::AtLaunch::Refuse)
      throw Error(Error::Kind::Board, finding.text, finding.fix);
    if (finding.atLaunch == checks::Finding::AtLaunch::Notice)
      warnings.push_back(finding.text + " " + finding.fix);
  }
  return warnings;
}

bool hasDebugKernels(const checks::Binary& binary) {
  return std::ranges::any_of(binary.elf.device.modules, [](const GpuModule& module) {
    return std::ranges::any_of(module, &GpuImage::debug);
  });
}

}  // namespace

std::string projectFolder(const config::Launch& launch) {
  if (!launch.boardDir.empty()) return launch.boardDir;
  const HostPath& sources = launch.build.sync;
  const std::string& origin = !sources.empty()         ? sources.string()
                              : launch.program.empty() ? launch.boardProgram.string()
                                                       : launch.program.string();
  if (origin.empty()) return "~";
  if (!launch.isRemote()) {
    if (!sources.empty()) return sources;
    return launch.program.empty() ? HostPath(fs::current_path()) : launch.program.parent();
  }
  // People share boards and accounts, and many programs are called "app".
  const std::string hash = transport::Sha256().add(transport::hostName()).add(origin).finish();
  return fmt::format("~/.cache/cudap/{}-{}", BoardPath(origin).name(),
                     transport::toHex(hash).substr(0, 8));
}

bool deploys(const config::Launch& launch) {
  return !launch.program.empty() && (launch.isRemote() || !launch.boardProgram.empty());
}

std::string programOnBoard(const config::Launch& launch) {
  if (!launch.boardProgram.empty()) return launch.boardProgram;
  return deploys(launch) ? "./" + launch.program.name() : launch.program.string();
}

const config::LocalOrBoardPath& inputOf(const config::Launch& launch) {
  return launch.mode == config::Mode::Launch ? launch.input : launch.coreFile;
}

Task<BoardPaths> probeForLaunch(transport::Machine& machine, const config::Launch& launch,
                                AttachTarget process, ScriptValues containerHostFacts) {
  const checks::ProbeResult probe =
      co_await runProbe(machine, launch, ProbePurpose::Launch, process, containerHostFacts);
  config::Environment display;
  if (probe.has("display")) display["DISPLAY"] = probe["display"];
  if (!probe["display.key"].empty()) display["XAUTHORITY"] = probe["display.key"];
  std::string serverBanner = probe["server.banner"];
  std::ranges::replace(serverBanner, '|', '\n');
  co_return BoardPaths{probe["program"],
                       probe["cwd"],
                       probe["debugger"],
                       probe["server"],
                       releaseIn(serverBanner),
                       probe["input"],
                       probe["gpu_dump"],
                       attachAdvice(probe),
                       warningsOrThrow(checks::checkAll(probe)),
                       std::ranges::any_of(probe.binaries, hasDebugKernels),
                       probe["folder.real"],
                       display,
                       probe["process.driver"],
                       probe["server.spare"],
                       probe["home"]};
}

Task<std::string> findLocalDebugger(transport::Machine& local, const config::Launch& launch) {
  const checks::ProbeResult probe =
      co_await probeLocalDebugger(local, launch, ProbePurpose::Launch);
  checks::Findings findings;
  checks::checkDebugger(probe, "this machine", findings);
  warningsOrThrow(findings);
  co_return probe["debugger"];
}

}  // namespace cudap::board
