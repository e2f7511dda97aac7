// Steps through the real libstdc++ and Eigen.
#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

constexpr const char* callbacks = "callbacks.cpp";

Stop runToCall(Rig& rig, const std::string& mark) {
  rig.client.setBreakpoints(programSource(callbacks), {lineOf(callbacks, mark)});
  Stop stop = rig.client.resume("continue");
  rig.client.setBreakpoints(programSource(callbacks), {});
  // In optimised code, gdb may show a breakpoint within a function that is inlined at its line.
  while (stop.top.name.starts_with("Eigen::") || stop.top.name.starts_with("std::__sort"))
    stop = rig.client.resume("stepOut");
  return stop;
}

/// Optimised code may stop at the function's first line, which is the one before the mark.
void checkStepIn(Rig& rig, const std::string& from, const std::string& to,
                 const std::string& source = callbacks) {
  INFO("from ", from, " to ", to);
  runToCall(rig, from);
  const Stop stop = rig.client.resume("stepIn");
  CHECK(stop.reason == "step");
  CHECK(stop.top.path == programSource(source));
  CHECK(stop.top.line <= lineOf(source, to));
  CHECK(stop.top.line >= lineOf(source, to) - 1);
}

void checkEachWayIn(Rig& rig, const std::string& program, const Json& more = Json::object()) {
  INFO(program);
  Json configuration = {{"program", builtProgram(program)}};
  configuration.update(more);
  rig.runTo(callbacks, "@start", configuration);
  checkStepIn(rig, "@function", "@lambda");
  checkStepIn(rig, "@make", "@constructor");
  checkStepIn(rig, "@virtual", "@area");
  checkStepIn(rig, "@eigen", "@measure");
  checkStepIn(rig, "@for-each", "@add");
  checkStepIn(rig, "@qsort", "@compare");
  checkStepIn(rig, "@distant", "@distant", "distant_callbacks.cpp");
  runToCall(rig, "@nothing");
  CHECK(rig.client.resume("stepIn").top.line == lineOf(callbacks, "@after-nothing"));
  CHECK_HAS(rig.client.gdb("info skip"), "Not skipping");
  CHECK(occurrences(rig.client.gdb("maint info breakpoints"), " thread ") == 0);
}

std::vector<std::string> hintsOf(Client& client, const Stop& stop) {
  std::vector<std::string> hints;
  const Json stack = client.request("stackTrace", {{"threadId", stop.thread}});
  for (const Json& frame : stack.at("stackFrames"))
    hints.push_back(frame.value("presentationHint", ""));
  return hints;
}

}  // namespace

TEST_EVERYWHERE("just my code: one Step In reaches the user's function through a library") {
  checkEachWayIn(rig, "callbacks");
}

TEST_ON(CudaGdb, "just my code: one Step In reaches it in optimised code") {
  checkEachWayIn(rig, "callbacks_optimised");
}

TEST_ON(CudaGdb, "just my code: one Step In reaches it among hundreds of callbacks") {
  checkEachWayIn(rig, "callbacks_many");
}

TEST_ON(CudaGdb, "just my code: one Step In reaches it in a shared library") {
  checkEachWayIn(rig, "callbacks_host", {{"deploy", {builtProgram("libcallbacks.so")}}});
}

TEST_ON(CudaGdb, "just my code: one Step In reaches it in a program that only the board has") {
  const fs::path program = rig.board.home() / "callbacks";
  run({"objcopy", "--only-keep-debug", "--compress-debug-sections", builtProgram("callbacks"),
       fs::path(program) += ".debug"});
  run({"objcopy", "--strip-all", "--add-gnu-debuglink=" + program.string() + ".debug",
       builtProgram("callbacks"), program});
  checkEachWayIn(rig, "callbacks", {{"program", nullptr}, {"boardProgram", program}});
}

TEST_ON(CudaGdb, "just my code: a program that is built again meanwhile misleads no step") {
  const fs::path program = rig.board.host() / "callbacks";
  fs::copy_file(builtProgram("callbacks"), program);
  rig.runTo(callbacks, "@start", {{"program", program}});
  fs::copy_file(builtProgram("callbacks_optimised"), program, fs::copy_options::overwrite_existing);
  checkStepIn(rig, "@function", "@lambda");
}

TEST_EVERYWHERE("just my code: steps out of a callback end in the user's code") {
  rig.runTo(callbacks, "@lambda");
  const std::vector<std::string> hints = hintsOf(client, client.resume("next"));
  REQUIRE(hints.size() > 3);
  CHECK(hints.front().empty());
  CHECK(std::ranges::count(hints, "subtle") == std::ssize(hints) - 2);
  CHECK(hints.back().empty());
  Stop stop = client.resume("stepOut");
  CHECK(stop.top.name == "main");
  CHECK(client.locals(stop.top).named("(returned)").value == "2");

  // From the end of a callback, a Step In goes to its next call, and a Step Over to its caller.
  runToCall(rig, "@add");
  client.resume("stepIn");
  CHECK(client.resume("stepIn").top.line == lineOf(callbacks, "@add"));
  client.resume("next");
  CHECK(client.resume("next").top.line == lineOf(callbacks, "@qsort"));
  runToCall(rig, "@compare");
  CHECK(client.resume("stepOut").top.name == "main");

  runToCall(rig, "@thread");
  client.request("stepOut", {{"threadId", 2}});
  CHECK(client.awaitExit() == 0);
}

TEST_ON(CudaGdb, "just my code: a stop in a library is shown, and steps work there") {
  rig.runTo(callbacks, "@function");
  client.set("setFunctionBreakpoints", {{{"name", "std::function<int (int)>::operator()"}}});
  const Stop stop = client.resume("continue");
  CHECK_HAS(stop.top.path, "std_function.h");
  CHECK(hintsOf(client, stop).front().empty());
  CHECK_HAS(client.resume("stepIn").top.path, "std_function.h");
  CHECK(client.resume("stepOut").top.name == "main");
}

TEST_ON(CudaGdb, "just my code: it can be turned off, and patterns move files to either side") {
  const auto fileAfterStepIn = [&](const std::string& mark, const Json& more) {
    Rig own(rig.setup);
    own.runTo(callbacks, mark, more);
    const Frame top = own.client.resume("stepIn").top;
    own.finish();
    return fs::path(top.path).filename().string();
  };
  CHECK(fileAfterStepIn("@function", {{"justMyCode", false}}) == "std_function.h");
  CHECK(fileAfterStepIn("@function", {{"userCode", "bits/invoke.*"}}) == "invoke.h");
  CHECK(fileAfterStepIn("@distant", {{"libraryCode", {"distant_*"}}}) == callbacks);
}

TEST_ON(CudaGdb, "just my code: a virtual call is a target by its name") {
  const Stop stop = rig.runTo(callbacks, "@virtual");
  const Json targets = client.request("stepInTargets", {{"frameId", stop.top.id}}).at("targets");
  REQUIRE(targets.size() == 2);
  CHECK(targets[1].at("label") == "area");
  // Whoever picks a library's function gets it.
  client.request("stepIn", {{"threadId", stop.thread}, {"targetId", targets[0].at("id")}});
  CHECK_HAS(client.awaitStop().top.path, "shared_ptr_base.h");
}

}  // namespace cudap::test
