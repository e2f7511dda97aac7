// Steps and pauses in a running kernel.
#include <fmt/core.h>

#include "e2e/live.hpp"

namespace cudap::test {
namespace {

Stop pauseKernel(Client& client) {
  client.request("pause", {{"threadId", 1}});
  Stop stop = client.awaitStop();
  CHECK(stop.reason == "pause");
  return stop;
}

/// Makes the simulator's warps run at different speeds, so that they reach a line one by one.
Json skewed() { return {{"env", {{"SIMGPU_SKEW", "7"}}}}; }

}  // namespace

TEST_LIVE("steps into and out of a call stay with the chosen thread") {
  needCuda12Cubins();
  live.start({onLiveLine("call", {{"condition", "i == 104"}})}, skewed());
  const int thread = client.awaitStop().thread;
  for (const auto& [command, mark] :
       std::vector<std::pair<std::string, std::string>>{{"stepIn", "callee"},
                                                        {"next", "return"},
                                                        {"stepOut", "call"},
                                                        {"next", "branch"},
                                                        {"next", "even"}}) {
    const Stop stop = client.resume(command);
    INFO(command, " to ", mark);
    CHECK(stop.reason == "step");
    CHECK(stop.top.line == liveLine(mark));
    CHECK(stop.thread == thread);
    CHECK(live.threadOf(stop) == "1:40");
    // 2 * (64 + 23 + 0.5)
    if (command == "stepOut") CHECK(client.locals(stop.top).named("(returned)").value == "175");
  }
  // Thread 41 waits in the other branch.
  live.focus(1, 41);
  Stop stop = client.resume("next");
  if (stop.top.line == liveLine("odd")) stop = client.resume("next");
  CHECK(stop.top.line == liveLine("for"));
  CHECK(live.threadOf(stop) == "1:41");
  CHECK(client.output("console").find("focus moved") == std::string::npos);
  CHECK(client.gdb("info skip").find("Not skipping") != std::string::npos);
  CHECK(occurrences(client.gdb("maint info breakpoints"), "watchpoint") == 0);
}

TEST_LIVE("a step over or out of a long call waits for the chosen thread") {
  needCuda12Cubins();
  live.start({onLiveLine("uneven", {{"condition", "threadIdx.x == 40"}})}, {{"args", {"uneven"}}});
  for (const bool out : {false, true}) {
    client.awaitStop();
    if (out) {
      CHECK(client.resume("stepIn").top.line == liveLine("summing"));
      CHECK(client.resume("stepOut").top.name == "uneven");
    }
    const Stop stop = client.resume("next");
    CHECK(stop.top.line == liveLine("summed"));
    CHECK(live.threadOf(stop) == "0:40");
    CHECK(client.locals(stop.top).named("sum").value == "1770");
    if (!out) client.request("restart");
  }
}

TEST_SIMULATED("another warp's hit of the same breakpoint does not end a step") {
  needCuda12Cubins();
  // The last warp has yet to reach the breakpoint when the one before it is there.
  live.start({onLiveLine("uneven", {{"condition", "threadIdx.x % 32 == 8 && threadIdx.x > 32"}})},
             {{"args", {"uneven"}}, {"env", {{"SIMGPU_SKEW", "7"}}}});
  CHECK(live.threadOf(client.awaitStop()) == "0:40");
  const Stop stop = client.resume("next");
  CHECK(stop.top.line == liveLine("summed"));
  CHECK(live.threadOf(stop) == "0:40");
  CHECK_HAS(client.output("console"), "Passed over another GPU thread's hit");
}

TEST_LIVE("a step off the kernel's end comes back to the host") {
  live.start({onLiveLine("printf")}, {{"args", {"greet"}}});
  Stop stop = client.awaitStop();
  live.setBreakpoints({});
  const int thread = stop.thread;
  for (int steps = 0; steps < 3 && stop.thread == thread; ++steps) stop = client.resume("next");
  CHECK(stop.reason == "step");
  CHECK(stop.top.name == "main");
  CHECK_HAS(client.output("console"), "The step left the kernel");
  CHECK(live.finish() == 0);
}

TEST_LIVE("a step into a launch stops in its kernel") {
  // cuda-gdb 12.2 can hold the host only after the launch, where the next line begins.
  const bool heldLate = debuggerIs("cuda-12.2");
  const std::string later = heldLate ? "copy" : "wait";
  live.start(
      {onLiveLine("launch"), onLiveLine(later), onLiveLine("first", {{"condition", "n < 0"}})});
  client.awaitStop();
  const Stop stop = client.resume("stepIn");
  CHECK(stop.reason == "step");
  CHECK(stop.top.line == liveLine("first"));
  if (!heldLate) CHECK(client.stack(1).back().line == liveLine("launch"));
  CHECK_HAS(client.gdb("show cuda break_on_launch"), "none");
  CHECK(client.resume("continue").top.line == liveLine(later));
  CHECK(live.finish() == 0);
}

TEST_LIVE("a step into a template's launch and out of its kernel comes back to the launch") {
  live.start({onLiveLine("template")}, {{"args", {"template"}}});
  client.awaitStop();
  CHECK(client.resume("stepIn").top.line == liveLine("fill"));
  CHECK(client.resume("stepOut").top.name == "main");
  CHECK(live.finish() == 0);
}

TEST_LIVE("a step into a launch that fails ends on the next line") {
  live.start({onLiveLine("refused")}, {{"args", {"too-wide"}}});
  client.awaitStop();
  CHECK(client.resume("stepIn").top.line == liveLine("wait"));
  CHECK_HAS(client.output("console"), "The launch started no kernel");
}

TEST_LIVE("pause ends a step that never would") {
  for (const auto& [mode, mark] :
       std::map<std::string, std::string>{{"hang", "hang"}, {"block", "poll"}}) {
    live.configuration.update({{"args", {mode, "masked"}}, {"stopSignal", "SIGTERM"}});
    if (mode == "block") {
      live.start({onLiveLine("block"), onLiveLine("hang")});
    } else {
      client.request("restart", {{"arguments", live.configuration}});
    }
    client.awaitStop();
    live.setBreakpoints({onLiveLine(mode == "block" ? "hang" : "never")});
    live.focus(0, 5);
    for (int round = 0; round < 2; ++round) {
      client.request("next",
                     {{"threadId", client.request("threads").at("threads").at(0).at("id")}});
      // The first pause comes once the step is in its endless part, and the second at once.
      if (round == 0)
        client.awaitOutput(fmt::format("Still stepping from live.cu:{}", liveLine(mode)),
                           "console");
      const Stop stop = pauseKernel(client);
      CHECK(stop.top.line == liveLine(mark));
      CHECK(live.threadOf(stop) == "0:5");
    }
  }
}

TEST_LIVE("pause shows the kernel although a logpoint or a false condition is in its loop") {
  needCuda12Cubins();
  live.start({onLiveLine("turn")}, {{"args", {"spin"}}});
  client.awaitStop();
  for (const Json& fields :
       {Json{{"condition", "turns < 0"}}, Json{{"logMessage", "turn {turns}"}}}) {
    live.setBreakpoints({onLiveLine("turn", fields)});
    for (int round = 0; round < 4; ++round) {
      client.request("continue", {{"threadId", 1}});
      // Each edit interrupts and resumes the kernel, so the pause comes while it is hitting the
      // line.
      live.setBreakpoints({onLiveLine("turn", fields), onLiveLine("spun")});
      live.setBreakpoints({onLiveLine("turn", fields)});
      CHECK(pauseKernel(client).top.name == "spin");
    }
  }
  live.setBreakpoints({});
  client.request("continue", {{"threadId", 1}});
  CHECK(pauseKernel(client).top.name == "spin");
  client.evaluate("*flag = 1", "repl");
  CHECK(live.finish() == 0);
  CHECK(client.pendingEvents("stopped") == 0);
}

TEST_LIVE("a kernel runs on through ignored hits from any warp") {
  live.start({onLiveLine("turn", {{"hitCondition", "%7"}})}, {{"args", {"spin"}}});
  client.awaitStop();
  for (int round = 0; round < 8; ++round) {
    live.focus(round % 2, round % 3 == 0 ? 0 : 32);
    CHECK(client.resume("continue").top.line == liveLine("turn"));
  }
}

TEST_SIMULATED("a kernel can be stepped with no cuobjdump and the user is told what to install") {
  // cuda-gdb looks beside itself and on PATH, so it gets a copy of its toolkit without that.
  const fs::path toolkit = fs::canonical(live.rig->debugger()).parent_path().parent_path();
  const fs::path bare = live.rig->board.home() / "bare";
  skipIf(debuggerIs("cuda-11.2") || debuggerIs("cuda-11.8") || debuggerIs("cuda-12.2"),
         "this cuda-gdb has the driver disassemble");
  fs::create_directories(bare / "bin");
  fs::create_directory_symlink(toolkit / "lib", bare / "lib");
  for (const char* tool : {"cuda-gdb", "cuda-gdbserver"})
    fs::copy(toolkit / "bin" / tool, bare / "bin");
  live.start({onLiveLine("first", {{"condition", "n == 128"}}), onLiveLine("pair")},
             {{"debuggerPath", bare / "bin/cuda-gdb"}});
  client.awaitStop();
  CHECK(client.resume("continue").top.line == liveLine("pair"));
  CHECK(client.resume("next").top.line == liveLine("call"));
  CHECK(client.resume("next").top.line == liveLine("branch"));
  CHECK(occurrences(client.output("console"), "Steps in kernels will be slow") == 1);
}

TEST_SIMULATED("steps in a kernel pass through the toolkit's headers") {
  needCuda12Cubins();
  const fs::path source = sourcePath("tests/gpu/functors.cu");
  live.configuration["program"] = simulatedProgram("functors");
  client.launch(live.configuration);
  client.setBreakpoints(source, {lineWith(source, "@start")});
  client.request("configurationDone");
  client.awaitStop();
  for (const auto& [command, mark] :
       std::vector<std::pair<std::string, std::string>>{{"stepIn", "@index"},
                                                        {"stepIn", "@invoke"},
                                                        {"stepIn", "@scale"},
                                                        {"stepOut", "@invoke"},
                                                        {"next", "@atomic"},
                                                        {"stepIn", "@last"}}) {
    const Stop stop = client.resume(command);
    INFO(command, " to ", mark);
    CHECK(stop.top.path == source);
    CHECK(stop.top.line == lineWith(source, mark));
    CHECK(live.threadOf(stop) == "0:0");
    if (command == "stepOut") CHECK(client.locals(stop.top).named("(returned)").value == "6");
  }
}

TEST_SIMULATED("the locals are shown after a step out of a function that returns a reference") {
  needCuda12Cubins();
  const fs::path source = sourcePath("tests/gpu/functors.cu");
  live.configuration.update({{"program", simulatedProgram("functors")}, {"justMyCode", false}});
  client.launch(live.configuration);
  client.setBreakpoints(source, {lineWith(source, "@index")});
  client.request("configurationDone");
  client.awaitStop();
  CHECK_HAS(client.resume("stepIn").top.name, "operator[]");
  CHECK(client.locals(client.resume("stepOut").top).named("pair").value == "{1, 2}");
}

TEST_SIMULATED("without stayInThread, another warp's hit ends a step") {
  needCuda12Cubins();
  Json more = skewed();
  more.update({{"args", {"uneven"}}, {"stayInThread", false}});
  live.start({onLiveLine("uneven", {{"condition", "threadIdx.x % 32 == 8 && threadIdx.x > 32"}})},
             more);
  CHECK(live.threadOf(client.awaitStop()) == "0:40");
  CHECK(live.threadOf(client.resume("next")) == "0:72");
}

TEST_SIMULATED("a kernel stops and steps with hundreds of breakpoints") {
  needCuda12Cubins();
  std::vector<Json> breakpoints(150, onLiveLine("uneven"));
  for (std::size_t i = 0; i < breakpoints.size(); ++i)
    breakpoints[i]["hitCondition"] = std::to_string(i + 1);
  breakpoints.push_back(onLiveLine("call", {{"condition", "i == 104"}}));
  live.start(breakpoints);
  CHECK(live.threadOf(client.awaitStop()) == "1:40");
  CHECK_HAS(client.gdb("show breakpoint always-inserted"), "is on");
  CHECK(client.resume("stepIn").top.line == liveLine("callee"));
  live.setBreakpoints({});
  CHECK(live.finish() == 0);
}

}  // namespace cudap::test
