#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

constexpr const char* workers = "workers.cpp";

/// Returns a stop of the main thread at the breakpoint, which the other two keep hitting.
Stop stopInCallback(Rig& rig, const Json& breakpoint, const Json& more = Json::object()) {
  rig.runTo(workers, "@busy", more);
  rig.client.set("setBreakpoints", {breakpoint}, {{"path", programSource(workers)}});
  Stop stop = rig.client.resume("continue");
  while (stop.thread != 1) stop = rig.client.resume("continue");
  return stop;
}

}  // namespace

TEST_EVERYWHERE("a step stays in its thread, and other threads' hits are counted") {
  rig.runTo(workers, "@busy");
  client.set("setBreakpoints", {onLine(workers, "@callback", {{"condition", "id != 0"}})},
             {{"path", programSource(workers)}});
  const int thread = client.resume("continue").thread;
  const std::string counted = " of the breakpoint by other threads, to finish the step.\n";
  for (int step = 0; step < 12 || occurrences(client.output("console"), counted) == 0; ++step) {
    REQUIRE(step < 300);
    CHECK(client.resume("next").thread == thread);
  }
  CHECK_HAS(client.gdb("info breakpoints"), "stop only if id != 0");
  CHECK(client.resume("continue").reason == "breakpoint");
}

TEST_ON(CudaGdb, "a Step Out among other threads' hits shows what was returned") {
  stopInCallback(rig, onLine(workers, "@callback"));
  client.resume("next");
  REQUIRE(client.resume("stepIn").top.line == lineOf(workers, "@busy"));
  const Stop stop = client.resume("stepOut");
  CHECK(stop.thread == 1);
  CHECK(client.locals(stop.top).named("(returned)").value == "3000000");
}

TEST_ON(CudaGdb, "during a step, another breakpoint still stops another thread") {
  stopInCallback(rig, onLine(workers, "@callback"));
  client.resume("next");
  client.set("setBreakpoints",
             {onLine(workers, "@callback"), onLine(workers, "@third", {{"condition", "id != 0"}})},
             {{"path", programSource(workers)}});
  const Stop stop = client.resume("next");
  CHECK(stop.thread != 1);
  CHECK(stop.top.line == lineOf(workers, "@third"));
}

TEST_ON(CudaGdb, "without stayInThread, another thread's hit ends a step") {
  stopInCallback(rig, onLine(workers, "@callback"), {{"stayInThread", false}});
  Stop stop = client.resume("next");
  if (stop.thread == 1) stop = client.resume("next");
  CHECK(stop.thread != 1);
  CHECK(stop.reason == "breakpoint");
}

TEST_EVERYWHERE("a Step Out shows what was returned, whatever its type") {
  rig.runTo(workers, "@results");
  for (const char* wanted : {"{x = 1.5, turns = 2}", "\"left\"", "size=2 {1, 2}", "{1, 2, 3}",
                             "size=1 {[1] = 2}", "0.25"}) {
    Stop stop = client.resume("stepIn");
    if (stop.top.name == "main") client.resume("stepIn");
    stop = client.resume("stepOut");
    CHECK(client.locals(stop.top).named("(returned)").value == wanted);
  }
  // A tuple's formatter needs an address, which the returned one lacks but the next one has.
  if (client.resume("stepIn").top.name == "main") client.resume("stepIn");
  CHECK_HAS(client.locals(client.resume("stepOut").top).named("(returned)").value, "{");
  CHECK(client.locals(client.resume("next").top).named("kept").value == "(1, 2)");
}

}  // namespace cudap::test
