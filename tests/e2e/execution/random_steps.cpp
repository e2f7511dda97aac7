#include <sstream>

#include "e2e/fixture.hpp"
#include "support/random.hpp"

namespace cudap::test {
namespace {

Stop enter(Rig& rig, const std::string& source, const char* disturb, bool justMyCode) {
  Stop stop =
      rig.runTo(source, "@start", {{"env", {{"DISTURB", disturb}}}, {"justMyCode", justMyCode}});
  rig.client.setBreakpoints(programSource(source), {});
  return stop;
}

/// Describes a stop for comparison. The stack pointer gives the call depth, and `work` the
/// progress.
std::string describe(Client& client, const Stop& stop) {
  return stop.reason + " in thread " + std::to_string(stop.thread) + " at line " +
         std::to_string(stop.top.line) + " " + client.evaluate("$pc").value + " " +
         client.evaluate("(outermost - (char*) $sp) * 1000000 + work").value;
}

std::string resultAt(Client& client, const Stop& stop) {
  const Variables locals = client.locals(stop.top);
  return !locals.empty() && locals.front().name == "(returned)" ? locals.front().value : "none";
}

int countResumes(Client& client) {
  std::istringstream lines(resumesIn(client));
  int count = 0;
  for (std::string line; std::getline(lines, line);) {
    count += line.ends_with(" times).") ? std::stoi(line.substr(line.rfind('(') + 1)) : 1;
  }
  return count;
}

/// Presses keys as a user without `justMyCode` would, to get past the library's lines.
Stop stepPastLibrary(Client& client, const std::string& command, const Stop& from) {
  const auto isInLibrary = [&](const Stop& stop) { return stop.top.path != from.top.path; };
  const std::string depth = client.evaluate("$sp").value;
  Stop stop = client.resume(command);
  if (!isInLibrary(stop)) return stop;
  if (command == "stepIn") {
    while (isInLibrary(stop) ||
           (stop.top.line == from.top.line && client.evaluate("$sp").value == depth))
      stop = client.resume("stepIn");
    return stop;
  }
  while (isInLibrary(stop)) stop = client.resume("stepOut");
  const bool isMidLine =
      client.gdb("info line *$pc").find("starts at address " + client.gdb("output/x $pc")) ==
      std::string::npos;
  return command == "next" && isMidLine ? client.resume("next") : stop;
}

}  // namespace

TEST_ON_BOARD_AND_HOST("random steps end where they would with no stray stop") {
  // On the host, each recovery takes many round trips.
  const int stepCount = rig.setup == Setup::OnHost ? 100 : 500;
  Rig undisturbed(rig.setup);
  Stop stop = enter(undisturbed, "maze.c", "0", /*justMyCode=*/false);
  enter(rig, "maze.c", "1", /*justMyCode=*/false);
  std::mt19937 random = seededRandom(20);

  for (int step = 0; step < stepCount; ++step) {
    const auto roll = random() % 20;
    std::string command = roll < 7 ? "next" : "stepIn";
    const std::string granularity = roll % 7 == 0 ? "instruction" : "line";
    // Inside the library the two runs differ on purpose.
    if (stop.top.path.empty() || (roll >= 18 && stop.top.name != "main")) command = "stepOut";
    const int from = stop.top.line;
    INFO("step ", step, ": ", command, " by ", granularity, " from line ", from);

    for (Client* each : {&undisturbed.client, &client})
      each->send(command, {{"threadId", 1}, {"granularity", granularity}});
    stop = undisturbed.client.awaitStop();
    const Stop disturbed = client.awaitStop();
    REQUIRE(describe(client, disturbed) == describe(undisturbed.client, stop));
    if (command == "stepOut")
      REQUIRE(resultAt(client, disturbed) == resultAt(undisturbed.client, stop));
  }
  CHECK(countResumes(undisturbed.client) == 0);
  undisturbed.finish();
  MESSAGE(countResumes(client), " stray stops in ", stepCount, " steps");
  CHECK(countResumes(client) >= stepCount / 5);
  CHECK(client.pendingEvents("breakpoint") == 0);
}

TEST_ON(CudaGdb, "random steps with justMyCode end where others do with the library left out") {
  Rig undisturbed(rig.setup);
  Stop stop = enter(undisturbed, "library_maze.cpp", "0", /*justMyCode=*/false);
  enter(rig, "library_maze.cpp", "1", /*justMyCode=*/true);
  std::mt19937 random = seededRandom(21);
  for (int step = 0; step < 150; ++step) {
    const auto roll = random() % 10;
    const std::string command = roll < 3                               ? "next"
                                : roll == 9 && stop.top.name != "main" ? "stepOut"
                                                                       : "stepIn";
    const int from = stop.top.line;
    INFO("step ", step, ": ", command, " from line ", from);
    stop = stepPastLibrary(undisturbed.client, command, stop);
    REQUIRE(describe(client, client.resume(command)) == describe(undisturbed.client, stop));
  }
  undisturbed.finish();
  CHECK(countResumes(client) >= 20);
}

}  // namespace cudap::test
