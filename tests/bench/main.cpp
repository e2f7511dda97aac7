// `./dev bench [PART...]`. docs/status.md has the method.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "bench/parts.hpp"

int main(int count, char** arguments) try {
  using namespace cudap::test;
  using Part = std::pair<std::string_view, void (*)(const Bench&)>;
  constexpr std::array<Part, 12> parts = {{{"peers", comparePeers},
                                           {"requests", timeRequests},
                                           {"formatters", timeFormatters},
                                           {"kernel", timeKernelSteps},
                                           {"upload", compareUpload},
                                           {"rebuild", compareRebuild},
                                           {"reconnect", timeReconnect},
                                           {"footprint", measureFootprint},
                                           {"growth", measureGrowth},
                                           {"load", measureLoad},
                                           {"applications", timeApplications},
                                           {"projects", timeLargeProjects}}};
  const std::vector<std::string_view> wanted(arguments + 1, arguments + count);
  for (const std::string_view name : wanted) {
    if (std::ranges::count(parts, name, &Part::first) == 0)
      throw std::runtime_error(
          fmt::format("it has no part \"{}\"; docs/development.md lists them", name));
  }

  const Board board({.cuda = true, .sshdConfig = "Subsystem sftp internal-sftp"});
  // The greeting would break the peers' streams.
  fs::remove(board.home() / ".bashrc");
  // The board can see this folder, since GDB's DAP server wants to read the source.
  const Scratch folder;
  const Workload workload(folder.path(), {});
  Scoreboard scores;
  for (const auto& [name, measure] : parts) {
    if (wanted.empty() || std::ranges::count(wanted, name) > 0) measure({board, workload, scores});
  }
  return scores.print() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "The benchmark failed: %s\n", error.what());
  return 1;
}
