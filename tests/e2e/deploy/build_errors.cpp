#include "e2e/workspace.hpp"

namespace cudap::test {
namespace {

/// Takes the output events that have a source.
std::vector<Json> locatedOutput(Client& client) {
  std::vector<Json> located;
  while (client.pendingEvents("output") > 0) located.push_back(client.event("output"));
  return located;
}

}  // namespace

TEST_ON(CudaGdb, "each error of gcc and nvcc and CMake is an event with its source and line") {
  const Workspace workspace{rig};
  const fs::path& folder = workspace.folder;
  writeFile(folder / "src/host.c", "\nint a = absent;\n");
  writeFile(folder / "src/kernel.cu", "\n\nint b = missing;\n");
  writeFile(folder / "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.10)\nproject(app NONE)\n\nmisspelt()\n");
  client.initialize();
  const std::string error = client.expectError(
      "launch", workspace.building("echo 'Looking for threads - not found'; cc -c src/host.c; "
                                   "nvcc -cubin src/kernel.cu; cmake -B build"));
  CHECK_HAS(error, (folder / "src/host.c:2:9: error").string());

  const std::vector<Json> events = locatedOutput(client);
  REQUIRE(events.size() == 3);
  const std::vector<std::pair<std::string, int>> expected = {
      {"src/host.c", 2}, {"src/kernel.cu", 3}, {"CMakeLists.txt", 4}};
  for (std::size_t i = 0; i < events.size(); ++i) {
    CHECK(events[i].at("source").at("path") == (folder / expected[i].first).string());
    CHECK(events[i].at("line") == expected[i].second);
    CHECK(occurrences(events[i].at("output"), "\n") == 1);
  }
  CHECK(events[0].at("column") == 9);
  CHECK_FALSE(events[1].contains("column"));
}

TEST_ON(PlainGdb, "a build error counts lines and columns as the editor does") {
  const Workspace workspace{rig};
  writeFile(workspace.folder / "host.c", "\nint a = absent;\n");
  client.capabilities = {{"linesStartAt1", false}, {"columnsStartAt1", false}};
  client.initialize();
  client.expectError("launch", workspace.building("cc -c host.c"));
  const std::vector<Json> events = locatedOutput(client);
  REQUIRE(events.size() == 1);
  CHECK(events[0].at("line") == 1);
  CHECK(events[0].at("column") == 8);
}

}  // namespace cudap::test
