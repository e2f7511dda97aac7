#include "server/tools/profile/profile.hpp"

#include <fstream>

#include <fmt/core.h>

#include "scripts/trace.hpp"
#include "server/board/script.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "server/tools/profile/gpu_totals.hpp"
#include "server/tools/profile/gpu_trace.hpp"
#include "server/tools/profile/timeline.hpp"
#include "server/tools/results.hpp"

namespace cudap::tools {
namespace {

/// Names the result files on this machine. A file is missing if the profiler did not produce it.
struct ProfileFiles {
  std::string stem;
  /// The path is empty if the profiler wrote no report.
  std::string report = {};

  [[nodiscard]] std::string trace() const { return stem + ".csv"; }
  [[nodiscard]] std::string errors() const { return stem + ".log"; }
  [[nodiscard]] std::string timeline() const { return stem + ".json"; }
};

std::vector<std::string> profilerCommand(const Profiler& profiler, const std::string& folder) {
  if (!profiler.nvprof) return {profiler.path, "profile", "--output", folder + "/report"};
  return {profiler.path, "--export-profile", folder + "/report.nvvp", "--log-file",
          folder + "/profiler.log"};
}

Task<> fetchProfile(ToolSession& session, const Profiler& profiler, ProfileFiles& files) {
  const std::vector<std::string> arguments = {profiler.nvprof ? "nvprof" : "nsys", profiler.path};
  const transport::CommandResult outcome =
      co_await session.runScript(scripts::trace, "trace", arguments);
  const std::string extension = board::parseScriptValues(outcome.output)["extension"];
  // The extension comes from the board and goes into a local file name, so it must have no slash.
  if (!extension.empty() && !contains(extension, "/")) {
    files.report = files.stem + "." + extension;
    co_await session.board().download(session.folder() + "/report." + extension, files.report);
  }
  co_await session.board().download(session.folder() + "/trace.csv", files.trace());
  co_await session.board().download(session.folder() + "/profiler.log", files.errors());
}

/// Returns the profiler's warnings and errors. The trace is searched too, since nvprof puts them
/// there.
std::string errorsIn(const ProfileFiles& files) {
  constexpr std::size_t longest = 4000;
  std::string errors;
  for (const std::string& path : {files.errors(), files.trace()}) {
    std::ifstream file(path);
    for (std::string line; errors.size() < longest && std::getline(file, line);) {
      const std::size_t start =
          std::min({line.find("Warning: "), line.find("Error: "), line.find("ERROR: ")});
      if (start != std::string::npos && !contains(errors, line.substr(start)))
        errors += line.substr(start, longest) + '\n';
    }
  }
  return errors;
}

GpuTotals writeTimeline(const ProfileFiles& files) {
  GpuTotals totals;
  std::ifstream csv(files.trace());
  std::ofstream json(files.timeline());
  Timeline timeline(json);
  readGpuTrace(csv, [&](const GpuWork& work) {
    totals.add(work);
    timeline.add(work);
  });
  timeline.finish();
  if (json) return totals;
  throw Error(Error::Kind::Configuration, fmt::format("Cannot write {}.", files.timeline()),
              "Check its folder's permissions and the free space.");
}

Task<> reportProfile(ToolSession& session, const ProfileFiles& files, int status) {
  const std::string errors = errorsIn(files);
  for (const std::string_view line : linesOf(errors)) session.printer().print(std::string(line));
  if (!files.report.empty())
    session.printer().print(fmt::format("The report is {}.", files.report));
  const GpuTotals totals = writeTimeline(files);
  std::remove(files.errors().c_str());
  if (totals.empty()) {
    for (const std::string& path : {files.trace(), files.timeline()}) std::remove(path.c_str());
    throw Error(Error::Kind::Board, "The profile is empty.",
                files.report.ends_with(".qdstrm")
                    ? "The board's nsys has no importer; open the report in Nsight Systems."
                    : whyProfileIsEmpty(errors, status));
  }
  co_await session.print(totals.tables());
  session.printer().print(fmt::format("Open {} in Perfetto for the timeline.", files.timeline()));
}

Task<int> takeProfile(ToolSession& session, config::Launch launch,
                      const InstrumentOptions& options) {
  co_await session.prepare(launch);
  const std::vector<std::string> names = {"nsys", "nvprof"};
  const NvidiaToolPaths found =
      co_await findInstruments(session, options.with, names, "an nsight-systems-* package");
  const Profiler profiler = chooseProfiler(found);
  if (profiler.needsRoot) {
    session.printer().print("nvprof needs root on a Jetson, so the program runs with sudo.");
    launch.sudo = true;
    co_await session.prepareAgain(launch);
  }
  if (session.board().paths().hasDeviceDebugCode) {
    session.printer().print(
        "This program was built with -G, which turns off the kernels' optimisation, so its times "
        "say little. Build it with -O2 -lineinfo.");
  }

  ProfileFiles files{resultStem(options.output, session.program())};
  std::vector<std::string> wrapper = profilerCommand(profiler, session.folder());
  wrapper.insert(wrapper.end(), options.options.begin(), options.options.end());
  session.printer().print(fmt::format("Profiling with {}.", profiler.path));
  const int status = co_await session.runInterruptibly(wrapper);
  co_await fetchProfile(session, profiler, files);
  co_await session.end();
  co_await reportProfile(session, files, status);
  co_return status;
}

}  // namespace

Profiler chooseProfiler(const NvidiaToolPaths& found) {
  // nvprof is preferred up to JetPack 4, whose nsys is meant to be driven from a PC. Later releases
  // prefer nsys, since nvprof cannot profile an Orin.
  constexpr int lastL4tForNvprof = 32;
  const bool old = found.l4t > 0 && found.l4t <= lastL4tForNvprof;
  const std::string& preferred = old ? found.paths.back() : found.paths.front();
  const std::string& other = old ? found.paths.front() : found.paths.back();
  Profiler profiler{preferred.empty() ? other : preferred};
  profiler.nvprof = contains(BoardPath(profiler.path).name(), "nvprof");
  profiler.needsRoot = profiler.nvprof && found.l4t > 0 && !found.root;
  return profiler;
}

std::string whyProfileIsEmpty(const std::string& errors, int status) {
  const auto says = [&](const char* words) { return contains(errors, words); };
  if (says("ERR_NVGPUCTRPERM") || says("rivilege") || says("ermission"))
    return "The account may not profile the GPU. Set \"sudo\" to true.";
  if (says("not supported on devices"))
    return "nvprof does not support this GPU. Install nsys on the board, or name it with --with.";
  if (says("unable to locate cuda driver"))
    return "The board has no CUDA driver. `cudap doctor` tells what is missing.";
  if (says("ERROR: "))
    return "The board's nsys could not list its own report; open that in Nsight Systems.";
  if (status != 0) {
    return fmt::format(
        "The run ended with status {}, before the GPU did any work or before that was recorded. "
        "Check with `cudap run` that the program works, and check the options behind `--`.",
        status);
  }
  if (says("not been started correctly")) {
    return "The program did not use CUDA, or may not be profiled. Check the results of its CUDA "
           "calls, and then set \"sudo\" to true.";
  }
  return "The program ran no kernel and made no copy that the profiler saw. Check the results of "
         "its CUDA calls, and have it call cudaDeviceSynchronize() before it exits. For CUDA "
         "graphs under nsys, add `-- --cuda-graph-trace=node`.";
}

int profile(const InstrumentOptions& options) {
  const config::Launch launch = loadLaunch(options.selector);
  return ToolSession::execute(
      [&](ToolSession& session) { return takeProfile(session, launch, options); });
}

}  // namespace cudap::tools
