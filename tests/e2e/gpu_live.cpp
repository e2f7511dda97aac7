// What needs a running kernel. Each scenario runs twice: on scripted MI, and, marked "gpu", on this
// machine's GPU if it has one.
#include <iostream>

#include <fmt/core.h>

#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

fs::path liveSource() { return sourcePath("tests/gpu/live.cu"); }
int liveLine(const std::string& mark) { return lineWith(liveSource(), "// @" + mark); }

/// A client, and the configuration for live.cu.
struct Live {
  Client& client;
  Json configuration;

  std::vector<Breakpoint> start(const std::vector<Json>& breakpoints,
                                const Json& more = Json::object(),
                                const std::vector<std::string>& filters = {}) {
    configuration.update(more);
    client.launch(configuration);
    std::vector<Breakpoint> placed =
        client.set("setBreakpoints", breakpoints, {{"path", liveSource()}});
    client.request("setExceptionBreakpoints", {{"filters", filters}});
    client.request("configurationDone");
    return placed;
  }
  int finish() {
    client.request("continue", {{"threadId", 1}});
    return client.awaitExit();
  }
};

Json scriptedLaunch(const Rig& rig) {
  const fs::path gdb = rig.board.home() / "scripted/cuda-gdb";
  writeFile(gdb,
            fmt::format("#!/bin/sh\nexec '{}' '{}'\n",
                        sourcePath("tests/gpu/scripted_gdb.py").string(), liveSource().string()),
            true);
  return rig.configuration("talk", {{"debuggerPath", gdb}});
}

void onScript(void (*scenario)(Live)) {
  runOrSkip([&] {
    Rig rig(Setup::Local);
    scenario({rig.client, scriptedLaunch(rig)});
    rig.finish();
  });
}

void onGpu(void (*scenario)(Live)) {
  if (!fs::exists("/dev/nvidiactl") && !fs::exists("/dev/nvhost-gpu")) {
    std::cout << "SKIPPED: it needs a GPU\n";
    return;
  }
  const Scratch scratch;
  run({"sh", "-c", R"(PATH=$PATH:/usr/local/cuda/bin nvcc -g -G -arch=all-major "$0" -o "$1")",
       liveSource(), scratch / "live"});
  Client client;
  scenario({client, {{"program", scratch / "live"}}});
  client.request("disconnect");
  CHECK(client.awaitEnd() == 0);
}

#define CUDAP_LIVE(name, body)                     \
  static void body(Live live);                     \
  TEST_CASE("scripted: " name) { onScript(body); } \
  TEST_CASE("gpu: " name) { onGpu(body); }         \
  static void body(Live live)
#define TEST_LIVE(name) CUDAP_LIVE(name, DOCTEST_ANONYMOUS(scenario))

}  // namespace

TEST_LIVE(
    "a kernel breakpoint is pending on its own line and then stops the thread that its condition "
    "names") {
  Client& client = live.client;
  const std::vector<Breakpoint> placed =
      live.start({{{"line", liveLine("call")}, {"condition", "threadIdx.x == 3"}},
                  {{"line", liveLine("never")}}});
  CHECK_FALSE(placed.at(0).verified);
  const Stop stop = client.awaitStop();
  CHECK(stop.reason == "breakpoint");
  CHECK(stop.breakpoints == std::vector{placed.at(0).id});
  CHECK(stop.top.line == liveLine("call"));
  CHECK(client.locals(stop.top).named("i").value == "3");
  Breakpoint latest = placed.at(0);
  while (client.untaken("breakpoint") > 0) {
    const Breakpoint changed = client.event("breakpoint").at("breakpoint");
    CHECK(changed.line == liveLine(changed.id == latest.id ? "call" : "never"));
    if (changed.id == latest.id) latest = changed;
  }
  CHECK(latest.verified);
  CHECK(live.finish() == 0);
  CHECK_HAS(client.output("console"),
            fmt::format("the GPU's code for live.cu:{} was never loaded", liveLine("never")));
}

TEST_LIVE("steps move the focused warp and the last one comes back to the host") {
  Client& client = live.client;
  live.start({{{"line", liveLine("call")}}});
  client.awaitStop();
  client.request("changeCudaFocus", {{"focus", {{"type", "software"}, {"threadIdx", {{"x", 7}}}}}});
  const int thread = client.awaitStop().thread;
  CHECK(client.stack(1).back().name == "main");
  CHECK(client.move("stepIn").top.line == liveLine("inner"));
  CHECK(client.move("next").top.line == liveLine("return"));
  Stop stop = client.move("stepOut");
  CHECK(stop.top.name == "count");
  CHECK(stop.thread == thread);
  CHECK(client.locals(stop.top).named("i").value == "7");
  for (int steps = 0; steps < 5 && stop.thread == thread; ++steps) stop = client.move("next");
  CHECK(stop.reason == "step");
  CHECK(stop.thread == 1);
  CHECK(stop.top.line == liveLine("wait"));
  CHECK_HAS(client.output("console"), "The step left the kernel");
  CHECK(live.finish() == 0);
}

TEST_LIVE("breakOnLaunch stops at a kernel's start and a step out of it comes back to the host") {
  live.start({}, {{"breakOnLaunch", true}});
  const Stop stop = live.client.awaitStop();
  CHECK(stop.description == "Kernel launch");
  CHECK(stop.top.name == "count");
  CHECK(live.client.move("stepOut").top.name == "main");
  CHECK(live.finish() == 0);
}

TEST_LIVE("case 23: a device exception stops on the faulting lane") {
  live.start({}, {{"args", {"fault"}}});
  const Stop stop = live.client.awaitStop();
  CHECK(stop.reason == "exception");
  CHECK(stop.top.line == liveLine("store"));
  CHECK_HAS(live.client.request("exceptionInfo", {{"threadId", stop.thread}}).at("description"),
            fmt::format("at live.cu:{} used memory that is not the program's", liveLine("store")));
  CHECK(live.client.locals(stop.top).named("i").value == "5");
}

TEST_LIVE("a device assert is explained and can be continued") {
  live.start({}, {{"args", {"assert"}}});
  const Stop stop = live.client.awaitStop();
  CHECK_HAS(live.client.request("exceptionInfo", {{"threadId", stop.thread}}).at("description"),
            fmt::format("thread (5,0,0) at live.cu:{} failed an assert", liveLine("assert")));
  CHECK(live.finish() == 1);
}

TEST_LIVE("the filters stop at a failed CUDA call and at a launch") {
  live.start({}, {{"args", {"api"}}}, {"cuda_api_error", "cuda_launch"});
  const Stop stop = live.client.awaitStop();
  CHECK(stop.reason == "exception");
  const std::string text =
      live.client.request("exceptionInfo", {{"threadId", stop.thread}}).at("description");
  CHECK_HAS(text, fmt::format("A CUDA call failed at live.cu:{}", liveLine("api")));
  CHECK_HAS(text, "cudaFree");
  CHECK(live.client.move("continue").description == "Kernel launch");
}

TEST_LIVE("a filter that is taken back leaves onAPIError in force") {
  live.configuration.update({{"args", {"api"}}, {"onAPIError", "ignore"}});
  live.client.launch(live.configuration);
  live.client.request("setExceptionBreakpoints", {{"filters", {"cuda_api_error", "cuda_launch"}}});
  live.client.request("setExceptionBreakpoints", {{"filters", Json::array()}});
  live.client.request("configurationDone");
  live.client.awaitExit();
  CHECK_HAS(live.client.output("console"), "API error detected: cudaFree");
}

TEST_WITH_PARTS("scripted: case 24: what keeps cuda-gdb from the GPU is told with its fix") {
  const Rig rig(Setup::Local);
  for (
      const auto& [said, fix] : std::map<std::string, std::string>{
          {"Could not find CUDA Debugger back-end. Please try upgrading", "libcudadebugger.so.1"},
          {"fatal: CUDBG_ERROR_INITIALIZATION_FAILURE (20): The CUDA driver initialization failed.",
           "usermod -aG debug"},
          {"fatal: One or more CUDA devices cannot be used for debugging.", "group `debug`"},
          {"fatal: CUDBG_ERROR_ALL_DEVICES_WATCHDOGGED (24)", "software_preemption"},
          {"fatal: Incompatible CUDA driver version.", "does not match the driver"},
          {"warning: CUDA ELF Image contains unknown ABI version: 8", "newer toolkit"},
          {"The CUDA driver could not allocate operating system resources for attaching", "TMPDIR"},
          {"The CUDA driver has hit an internal error.", "noexec"},
          {"An instance of cuda-gdb(pid 7) is already using device 0.", "another cuda-gdb"}}) {
    Client client(rig.clientEnvironment());
    Live{client, scriptedLaunch(rig)}.start({}, {{"args", {"say", said}}});
    CHECK(client.awaitExit() == 0);
    const std::string told = client.output("stderr");
    CHECK_HAS(told, fix);
    CHECK(told.rfind("The GPU cannot be debugged") == told.find("The GPU cannot be debugged"));
  }
}

TEST_ON(CudaGdb, "real cuda-gdb keeps breakpoints in the GPU's code pending on their own lines") {
  const fs::path source = sourcePath("tests/gpu/saxpy.cu");
  const std::vector<int> lines = {lineWith(source, "float product"),
                                  lineWith(source, "float scaled")};
  client.launch(rig.configuration("../gpu/saxpy"));
  const std::vector<Breakpoint> placed =
      client.set("setBreakpoints",
                 {{{"line", lines[0]}}, {{"line", lines[1]}, {"condition", "threadIdx.x == 3"}}},
                 {{"path", source}});
  for (std::size_t i = 0; i < lines.size(); ++i) {
    CHECK_FALSE(placed.at(i).verified);
    CHECK(placed.at(i).line == lines[i]);
    CHECK_HAS(placed.at(i).message, "This is the GPU's code");
  }
  CHECK_HAS(client.gdb("info breakpoints"), "stop only if threadIdx.x == 3");
  const Json filters =
      client.request("setExceptionBreakpoints", {{"filters", {"cuda_api_error", "cuda_launch"}}});
  for (const int i : {0, 1}) CHECK(filters.at("breakpoints").at(i).at("verified") == true);
  CHECK_HAS(client.gdb("show cuda api_failures"), "stop");
  client.request("configurationDone");
  client.awaitExit();
  CHECK_HAS(client.output("console"), "was never loaded");
}

TEST_CASE("gpu: a restart from within a kernel stops in it again") {
  onGpu([](Live live) {
    live.start({{{"line", liveLine("call")}, {"condition", "threadIdx.x == 3"}}});
    live.client.awaitStop();
    live.client.request("restart");
    CHECK(live.client.locals(live.client.awaitStop().top).named("i").value == "3");
    CHECK(live.finish() == 0);
  });
}

}  // namespace cudap::test
