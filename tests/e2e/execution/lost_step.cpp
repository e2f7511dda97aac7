#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

const char* const overCudaFree = "step over this line";

void checkOneStepOverCudaFree(Rig& rig, Client& client) {
  rig.runTo("stray.cu", overCudaFree);
  const Stop stop = client.resume("next");
  CHECK(stop.reason == "step");
  CHECK(stop.top.name == "main");
  CHECK(stop.top.line == lineOf("stray.cu", "the step must end here"));
  CHECK(client.locals(stop.top).named("status").value.starts_with("cudaErrorInsufficientDriver ("));
  // A gdb on the host first stops to fetch the driver library. That ends gdb's own step before the
  // longjmp, so no stray stop follows.
  CHECK(resumesIn(client) == (rig.setup == Setup::OnHost
                                  ? ""
                                  : "Resumed a stray stop in _dl_catch_exception (libc.so.6).\n"));

  // No internal breakpoint is left to stop at, and none was shown to the editor.
  client.request("continue", {{"threadId", stop.thread}});
  CHECK(client.awaitExit() == 0);
  CHECK(client.pendingEvents("stopped") == 0);
  CHECK(client.pendingEvents("breakpoint") == 0);
  CHECK(client.output() == "status 35\n");
}

void checkRecoveredTo(Client& client, const Stop& stop, const std::string& mark) {
  CHECK(stop.reason == "step");
  CHECK(stop.top.line == lineOf("stray_calls.c", mark));
  CHECK_HAS(client.output("console"), "Resumed a stray stop");
}

}  // namespace

TEST_ON_BOARD_AND_HOST("lost step: next over cudaFree ends on the next line") {
  checkOneStepOverCudaFree(rig, client);
}

TEST_ON(CudaGdbServer, "lost step: next over cudaFree ends on the next line - cuda-gdbserver") {
  checkOneStepOverCudaFree(rig, client);
}

TEST_ON(CudaGdb, "lost step: without autoResume it ends in _dl_catch_exception") {
  rig.runTo("stray.cu", overCudaFree, {{"autoResume", false}});
  const Stop stop = client.resume("next");
  CHECK(stop.reason == "step");
  CHECK(stop.top.name == "_dl_catch_exception (libc.so.6)");
  CHECK(stop.top.path.empty());
}

TEST_ON_BOARD_AND_HOST(
    "lost step: twice on one line with arguments on the stack it ends on the next line") {
  rig.runTo("stray_calls.c", "@two-calls");
  const Stop stop = client.resume("next");
  checkRecoveredTo(client, stop, "@into");
  CHECK(client.locals(stop.top).named("sum").value == "29");
}

TEST_ON_BOARD_AND_HOST("lost step: a step into a call with no source ends on the next line") {
  rig.runTo("stray_calls.c", "@into");
  checkRecoveredTo(client, client.resume("stepIn"), "@after-into");
}

TEST_ON_BOARD_AND_HOST("lost step: under recursion it ends in the frame that stepped") {
  rig.runTo("stray_calls.c", "@recurse");
  client.setBreakpoints(programSource("stray_calls.c"), {});
  const Stop stop = client.resume("next");
  checkRecoveredTo(client, stop, "@after-recursion");
  CHECK(client.locals(stop.top).named("depth").value == "3");
}

TEST_ON_BOARD_AND_HOST("lost step: a step out ends in the caller") {
  rig.runTo("stray_calls.c", "@inner");
  checkRecoveredTo(client, client.resume("stepOut"), "@call-inner");
}

TEST_ON_BOARD_AND_HOST("lost step: a breakpoint on the way back is shown") {
  rig.runTo("stray_calls.c", "@after-into");
  client.setBreakpoints(programSource("stray_calls.c"),
                        {lineOf("stray_calls.c", "@after-recursion")});
  const Stop stop = client.resume("next");
  CHECK(stop.reason == "breakpoint");
  CHECK(client.locals(stop.top).named("depth").value == "1");
  CHECK_HAS(client.output("console"), "Resumed a stray stop");

  client.setBreakpoints(programSource("stray_calls.c"), {});
  client.request("continue", {{"threadId", stop.thread}});
  CHECK(client.awaitExit() == 0);
}

TEST_ON_BOARD_AND_HOST("lost step: by instruction it ends after the call") {
  rig.runTo("stray_calls.c", "@into");
  const unsigned long call = std::stoul(client.evaluate("(long) $pc").value);
  CHECK(client.resume("next", "instruction").reason == "step");
  CHECK(std::stoul(client.evaluate("(long) $pc").value) == call + (platform().arm64() ? 4 : 5));
  CHECK_HAS(resumesIn(client), "Resumed a stray stop");
}

TEST_ON_BOARD_AND_HOST("lost step: a longjmp out of the stepped frame ends it at the setjmp") {
  rig.runTo("stray_calls.c", "@leave");
  checkRecoveredTo(client, client.resume("next"), "@setjmp");
}

TEST_ON_BOARD_AND_HOST("lost step: other threads that run the same code do not end it") {
  const Stop first = rig.runTo("stray_calls.c", "@shared");
  client.setBreakpoints(programSource("stray_calls.c"), {});
  for (const char* mark : {"@after-shared", "@loop", "@shared", "@after-shared"}) {
    const Stop stop = client.resume("next");
    CHECK(stop.thread == first.thread);
    checkRecoveredTo(client, stop, mark);
  }
}

TEST_ON_BOARD_AND_HOST("lost step: a tail call and an inlined function are stepped over") {
  rig.runTo("optimised.c", "@tail-call");
  Stop stop = client.resume("stepIn");
  CHECK(stop.top.name == "main");
  for (int steps = 0; steps < 5 && stop.top.line != lineOf("optimised.c", "@after-inlined");
       ++steps) {
    stop = client.resume("next");
    CHECK(stop.top.name == "main");
  }
  CHECK(stop.top.line == lineOf("optimised.c", "@after-inlined"));
  CHECK_HAS(resumesIn(client), "Resumed a stray stop");
}

TEST_ON(CudaGdb, "lost step: a step out through a tail call shows what was returned - cuda-gdb") {
  rig.runTo("optimised.c", "@tail-call");
  const Stop stop = client.resume("stepOut");
  CHECK_HAS(resumesIn(client), "Resumed a stray stop");
  CHECK(client.locals(stop.top).named("(returned)").value == "0");
}

TEST_ON_BOARD_AND_HOST("step into the CUDA runtime goes on to the next line") {
  rig.runTo("stray.cu", overCudaFree);
  CHECK(client.resume("stepIn").top.line == lineOf("stray.cu", "the step must end here"));
}

TEST_ON_BOARD_AND_HOST("a step out of a callback does not end in the library that called it") {
  rig.runTo("stray_calls.c", "@compare");
  client.setBreakpoints(programSource("stray_calls.c"), {});
  client.resume("next");
  CHECK(client.resume("next").top.line == lineOf("stray_calls.c", "@after-sort"));
}

TEST_ON_BOARD_AND_HOST("a step out of a function does not end in its next call") {
  rig.runTo("lifetimes.cpp", "@again-end", {{"args", {"again"}}});
  client.setBreakpoints(programSource("lifetimes.cpp"), {});
  const Frame top = client.resume("next").top;
  CHECK(top.name == "main");
  CHECK_HAS(resumesIn(client), "stray");
}

}  // namespace cudap::test
