#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

const char* const overCudaFree = "step over this line";

void checkOneStepOverCudaFree(Rig& rig, Client& client) {
  rig.runTo("stray.cu", overCudaFree);
  const std::string before = client.output("console");
  const Stop stop = client.move("next");
  CHECK(stop.reason == "step");
  CHECK(stop.top.name == "main");
  CHECK(stop.top.line == lineOf("stray.cu", "the step must end here"));
  CHECK(client.locals(stop.top).named("status").value == "cudaErrorInsufficientDriver");
  CHECK(client.output("console").substr(before.size()) ==
        "Resumed a stray stop in _dl_catch_exception (libc.so.6).\n");

  // No hidden breakpoint is left to stop at, or was ever shown.
  client.request("continue", {{"threadId", stop.thread}});
  CHECK(client.awaitExit() == 0);
  CHECK(client.untaken("stopped") == 0);
  CHECK(client.untaken("breakpoint") == 0);
  CHECK(client.output() == "status 35\n");
}

Stop runCallsTo(Rig& rig, const std::string& mark) {
  fs::copy(builtProgram("libopaque.so"), rig.board.home() / "lib");
  return rig.runTo("stray_calls.c", mark);
}

void checkRecoveredTo(Client& client, const Stop& stop, const std::string& mark) {
  CHECK(stop.reason == "step");
  CHECK(stop.top.line == lineOf("stray_calls.c", mark));
  CHECK_HAS(client.output("console"), "Resumed a stray stop");
}

}  // namespace

TEST_ON(CudaGdb, "lost step: next over cudaFree ends on the next line") {
  checkOneStepOverCudaFree(rig, client);
}

TEST_ON(CudaGdbAlone, "lost step: the same with no server") {
  checkOneStepOverCudaFree(rig, client);
}

TEST_ON(CudaGdb, "lost step: without autoResume it ends in _dl_catch_exception") {
  rig.runTo("stray.cu", overCudaFree, {{"autoResume", false}});
  const Stop stop = client.move("next");
  CHECK(stop.reason == "step");
  CHECK(stop.top.name == "_dl_catch_exception (libc.so.6)");
  CHECK(stop.top.path.empty());
}

TEST_ON(CudaGdb, "lost step: twice on one line with arguments on the stack") {
  runCallsTo(rig, "@two-calls");
  const Stop stop = client.move("next");
  checkRecoveredTo(client, stop, "@into");
  CHECK(client.locals(stop.top).named("sum").value == "29");
}

TEST_ON(CudaGdb, "lost step: step into a call with no source") {
  runCallsTo(rig, "@into");
  checkRecoveredTo(client, client.move("stepIn"), "@after-into");
}

TEST_ON(CudaGdb, "lost step: under recursion it ends in the frame that stepped") {
  runCallsTo(rig, "@recurse");
  client.setBreakpoints(programSource("stray_calls.c"), {});
  const Stop stop = client.move("next");
  checkRecoveredTo(client, stop, "@after-recursion");
  CHECK(client.locals(stop.top).named("depth").value == "3");
}

TEST_ON(CudaGdb, "lost step: step out") {
  runCallsTo(rig, "@inner");
  checkRecoveredTo(client, client.move("stepOut"), "@call-inner");
}

TEST_ON(CudaGdb, "lost step: a breakpoint on the way back is shown") {
  runCallsTo(rig, "@after-into");
  client.setBreakpoints(programSource("stray_calls.c"),
                        {lineOf("stray_calls.c", "@after-recursion")});
  const Stop stop = client.move("next");
  CHECK(stop.reason == "breakpoint");
  CHECK(client.locals(stop.top).named("depth").value == "1");
  CHECK_HAS(client.output("console"), "Resumed a stray stop");

  client.setBreakpoints(programSource("stray_calls.c"), {});
  client.request("continue", {{"threadId", stop.thread}});
  CHECK(client.awaitExit() == 0);
}

}  // namespace cudap::test
