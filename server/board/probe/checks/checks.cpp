#include "server/board/probe/checks/checks.hpp"

#include <fmt/core.h>

namespace cudap::board::checks {
namespace {

Finding refusal(const char* id, std::string text, std::string fix) {
  return {id, Finding::Status::Failure, std::move(text), std::move(fix), Finding::AtLaunch::Refuse};
}

/// Refuses a path that lies in a folder which the account may not enter. It would seem not to
/// exist.
Finding closedFolder(const ProbeResult& probe, const char* id, const std::string& what,
                     const std::string& subject) {
  return refusal(id,
                 fmt::format("The {} {} cannot be used, since the account may not enter {} on {}.",
                             subject, probe[what], probe[what + ".closed"], probe.machineName()),
                 "Change that folder's permissions, or choose another path.");
}

void checkWorkingFolder(const ProbeResult& probe, Findings& findings) {
  // The probe runs as the user even if the program runs as root.
  if (probe.has("cwd.closed")) {
    if (!probe.launch.sudo)
      findings.push_back(closedFolder(probe, "paths", "cwd", "working folder"));
  } else if (probe["cwd.is"] != "folder" && probe["cwd"] != probe["folder"]) {
    findings.push_back(refusal(
        "paths",
        fmt::format("The working folder {} {} on {}.", probe["cwd"],
                    probe.has("cwd.is") ? "is a file" : "does not exist", probe.machineName()),
        fmt::format("Set \"cwd\" to a folder on {}, or leave it out.", probe.machineName())));
  }
}

void requireReadable(const ProbeResult& probe, const std::string& what, const char* attribute,
                     Findings& findings) {
  if (probe[what].empty() || probe.has(what + ".is")) return;
  if (probe.has(what + ".closed"))
    return findings.push_back(closedFolder(probe, "paths", what, fmt::format("\"{}\"", attribute)));
  findings.push_back(refusal(
      "paths",
      fmt::format("The \"{}\" is not on this machine, and there is no file {} to read on {}.",
                  attribute, probe[what], probe.machineName()),
      "Correct the path."));
}

void checkProgramPath(const ProbeResult& probe, Findings& findings) {
  const config::Launch& launch = probe.launch;
  if (probe.has("process.owner")) {
    if (!probe["process.owner"].empty()) return;
    findings.push_back(
        refusal("program", fmt::format("There is no such process on {}.", probe.machineName()),
                "\"processId\" must be its id there. Leave it out to choose from a list, or use "
                "\"processName\"."));
  } else if (probe.has("upload")) {
    if (probe["program.is"] != "folder") return;
    findings.push_back(refusal(
        "program",
        fmt::format("The program cannot be uploaded as {}, which is a folder.", probe["program"]),
        "Set \"boardProgram\" to a file name, or \"boardDir\" to another folder."));
  } else if (probe.has("program")) {
    const char* attribute = launch.boardProgram.empty() ? "program" : "boardProgram";
    if (auto finding = checkExecutable(probe, "program", attribute, probe.machineName()))
      findings.push_back(*finding);
  }
}

}  // namespace

bool ProbeResult::usesCuda() const {
  return std::ranges::any_of(binaries, [](const Binary& binary) {
    const auto library = binary.elf.libraries.lower_bound("libcuda");
    return !binary.elf.device.modules.empty() ||
           (library != binary.elf.libraries.end() && library->first.starts_with("libcuda"));
  });
}

bool ProbeResult::needsGpu() const {
  return usesCuda() || has("for.gpu") || (binaries.empty() && hasGpu());
}

Finding ProbeResult::forGpu(Finding finding) const {
  if (!usesCuda()) finding.atLaunch = Finding::AtLaunch::Silent;
  if (!needsGpu()) finding.status = std::min(finding.status, Finding::Status::Warning);
  return finding;
}

std::optional<Finding> checkExecutable(const ProbeResult& probe, const std::string& what,
                                       const char* attribute, const char* machineName) {
  const std::string kind = probe[what + ".is"];
  if (kind == "executable") return std::nullopt;
  if (probe.has(what + ".closed")) return closedFolder(probe, what.c_str(), what, what);
  if (kind == "file") {
    return refusal(
        what.c_str(),
        fmt::format("The {} {} on {} is not executable.", what, probe[what], machineName),
        "Run `chmod +x` on it.");
  }
  return refusal(
      what.c_str(), fmt::format("There is no {} {} on {}.", what, probe[what], machineName),
      fmt::format("Correct \"{}\"; an absolute path or one that starts with ~/ is safest.",
                  attribute));
}

void checkPaths(const ProbeResult& probe, Findings& findings) {
  if (probe["folder.is"] != "folder") {
    findings.push_back(refusal("paths",
                               fmt::format("Cannot make the folder {} on {}: {}.", probe["folder"],
                                           probe.machineName(), probe["folder.error"]),
                               "Set \"boardDir\" to a folder that you can write to."));
  }
  checkWorkingFolder(probe, findings);
  const bool launches = probe.launch.mode == config::Mode::Launch;
  requireReadable(probe, "input", launches ? "stdin" : "coreFile", findings);
  requireReadable(probe, "gpu_dump", "gpuCoreFile", findings);
  checkProgramPath(probe, findings);
}

Findings checkAll(const ProbeResult& probe) {
  // A dump is read wherever it is, with no GPU and no run of the program.
  const bool runs = probe.launch.mode != config::Mode::CoreDump;
  const bool debugs = !probe.launch.noDebug;
  Findings findings;
  checkBoard(probe, findings);
  if (debugs && probe.has("debugger")) {
    checkDebugger(probe, probe.launch.debugsFromHost() ? "this machine" : probe.machineName(),
                  findings);
  }
  if (debugs) checkServer(probe, findings);
  if (debugs && runs) checkContainer(probe, findings);
  if (runs) checkDriver(probe, findings);
  if (debugs && runs) checkJetsonGpu(probe, findings);
  const std::size_t firstPath = findings.size();
  checkPaths(probe, findings);
  const config::Launch& launch = probe.launch;
  // Doctor runs before a launch has copied or built anything, so a missing path may be no fault.
  for (std::size_t i = firstPath; i < findings.size() && probe.has("before.project"); ++i) {
    if (probe["folder.is"] == "folder")
      findings[i] = {findings[i].id, Finding::Status::Warning, findings[i].text,
                     "Launch once, since \"build\" or \"deploy\" may make it."};
  }
  if (!launch.libraries.empty() && launch.mode == config::Mode::Launch && probe.binaries.empty()) {
    findings.push_back(
        {"libraries", Finding::Status::Warning,
         "No file was found that matches \"libraries\", so none was checked.",
         "cudap looks in \"boardDir\", LD_LIBRARY_PATH, PYTHONPATH, GST_PLUGIN_PATH and the "
         "virtual environment. Give a pattern that starts with / for any other place."});
  }
  for (const Binary& binary : probe.binaries) {
    if (runs) checkBinary(probe, binary, findings);
  }
  return findings;
}

}  // namespace cudap::board::checks
