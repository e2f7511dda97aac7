#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

/// Returns the value of `amount` at each stop at a breakpoint with these fields.
std::string amountsWith(Rig& rig, const Json& fields) {
  Client client(rig.clientEnvironment());
  client.launch(rig.configuration("rich"));
  REQUIRE(setLines(client, {onLine("rich.cpp", "@add", fields), onLine("rich.cpp", "@calls")})
              .at(0)
              .verified);
  client.request("configurationDone");
  std::string amounts;
  for (Stop stop = client.awaitStop(); stop.top.name == "add"; stop = client.resume("continue")) {
    amounts += client.evaluate("amount").value + " ";
  }
  client.request("disconnect");
  return amounts;
}

Json watchInfo(Client& client, const std::string& expression) {
  return client.request("dataBreakpointInfo", {{"name", expression}});
}

}  // namespace

TEST_ON(CudaGdb, "a breakpoint stops only when its condition and its hit count are met") {
  CHECK(amountsWith(rig, {{"condition", "amount == 3 || total > 60"}}) == "3 12 ");
  CHECK(amountsWith(rig, {{"hitCondition", "5"}}) == "5 ");
  CHECK(amountsWith(rig, {{"hitCondition", " >= 11"}}) == "11 12 ");
  CHECK(amountsWith(rig, {{"hitCondition", "%2"}, {"condition", "amount % 3 == 0"}}) == "6 12 ");
}

TEST_ON(CudaGdb, "a breakpoint that is not verified says why") {
  client.launch(rig.configuration("rich"));
  const std::vector<Breakpoint> lines =
      setLines(client, {onLine("rich.cpp", "@add", {{"condition", "nobody > 1"}}),
                        onLine("rich.cpp", "@outer", {{"hitCondition", "often"}}),
                        onLine("rich.cpp", "@show", {{"condition", "*(int*) 0"}})});
  CHECK_FALSE((lines[0].verified || lines[1].verified));
  CHECK_HAS(lines[0].message, "No symbol \"nobody\"");
  CHECK_HAS(lines[1].message, "is not a hit count");
  CHECK_HAS(client.set("setFunctionBreakpoints", {{{"name", "nowhere"}}}).at(0).message,
            "No function of this name");
  CHECK_HAS(client.set("setInstructionBreakpoints", {{{"instructionReference", "0x7000000"}}})
                .at(0)
                .message,
            "no code at this address");

  client.request("configurationDone");
  CHECK(client.awaitStop().top.name == "show");
  CHECK_HAS(client.output("console"), "condition failed: Cannot access memory at address 0x0");
}

TEST_ON_BOARD_AND_HOST("breakpoints change while the program runs with no stop and no lost hit") {
  const Json log = onLine("crowd.cpp", "@turn", {{"logMessage", "<{turns}>"}});
  client.launch(rig.configuration("crowd", {{"args", "serve"}}));
  setLines(client, {log}, "crowd.cpp");
  client.request("configurationDone");
  client.awaitOutput("<3>", "console");
  for (int round = 0; round < 10; ++round) {
    setLines(client,
             {onLine("crowd.cpp", "@bottom", {{"hitCondition", std::to_string(round)}}), log},
             "crowd.cpp");
    client.set("setFunctionBreakpoints", {{{"name", round % 2 == 0 ? "sink" : "large"}}});
    client.request("setExceptionBreakpoints",
                   {{"filters", {round % 2 == 0 ? "cpp_throw" : "cpp_catch"}}});
  }
  CHECK(client.pendingEvents("stopped") == 0);
  client.request("pause", {{"threadId", 1}});
  client.awaitStop();
  std::string expected;
  const int turns = std::stoi(client.evaluate("turns").value);
  for (int turn = 0; turn < turns; ++turn) expected += "<" + std::to_string(turn) + ">\n";
  CHECK((client.output("console").find(expected) != std::string::npos));
}

TEST_EVERYWHERE("a template is one breakpoint and a watchpoint can follow it") {
  client.launch(rig.configuration("rich"));
  const Breakpoint breakpoint = setLines(client, {onLine("rich.cpp", "@twice")}).at(0);
  CHECK(breakpoint.verified);
  client.request("configurationDone");
  std::set<std::string> functions;
  for (int hit = 0; hit < 3; ++hit) {
    const Stop stop = hit == 0 ? client.awaitStop() : client.resume("continue");
    CHECK(stop.breakpoints == std::vector{breakpoint.id});
    functions.insert(stop.top.name);
  }
  CHECK(functions.size() == 3);
  setLines(client, {});
  CHECK(occurrences(client.gdb("maint info breakpoints"), "twice") == 0);

  const int locals = client.scope(client.stack(1).at(1));
  const Json info =
      client.request("dataBreakpointInfo", {{"variablesReference", locals}, {"name", "count"}});
  const Breakpoint watch =
      client.set("setDataBreakpoints", {{{"dataId", info.at("dataId")}}}).at(0);
  CHECK(watch.verified);
  const Stop stop = client.resume("continue");
  CHECK(stop.reason == "data breakpoint");
  CHECK(stop.description == "The value changed from 337 to 349");
  CHECK(stop.breakpoints == std::vector{watch.id});
}

TEST_ON(CudaGdb, "data breakpoints read and count and explain what cannot be watched") {
  rig.runTo("rich.cpp", "@loop");
  setLines(client, {});
  CHECK_HAS(watchInfo(client, "sensor").at("description"), "32 at most");
  CHECK(watchInfo(client, "$pc").at("dataId").is_null());
  const Json id = watchInfo(client, "total").at("dataId");
  client.set("setDataBreakpoints",
             {{{"dataId", id}, {"condition", "total > 5"}, {"hitCondition", "2"}}});
  CHECK(client.resume("continue").description == "The value changed from 6 to 10");
  client.set("setDataBreakpoints",
             {{{"dataId", watchInfo(client, "limit").at("dataId")}, {"accessType", "read"}}});
  CHECK(client.resume("continue").description == "The value 40 was accessed");

  // These are more than the CPU has debug registers for.
  std::vector<Json> many;
  for (const char* name : {"total", "count", "sensor.id", "sensor.bits", "numbers", "limit"}) {
    many.push_back({{"dataId", watchInfo(client, name).at("dataId")}});
  }
  const std::vector<Breakpoint> set = client.set("setDataBreakpoints", many);
  CHECK(set.at(3).verified);
  CHECK_HAS(set.at(4).message, "4 registers");
  CHECK(client.resume("continue").breakpoints == std::vector{set.at(1).id});
}

TEST_ON_BOARD_AND_HOST("function and instruction breakpoints stop with their own reasons") {
  client.launch(rig.configuration("rich"));
  const Breakpoint function =
      client.set("setFunctionBreakpoints", {{{"name", "add"}, {"condition", "amount == 4"}}}).at(0);
  CHECK(function.line == lineOf("rich.cpp", "@add"));
  client.request("configurationDone");
  Stop stop = client.awaitStop();
  CHECK(stop.reason == "function breakpoint");
  CHECK(stop.breakpoints == std::vector{function.id});
  CHECK(client.evaluate("amount").value == "4");

  const std::string address = client.evaluate("&outer").memory;
  const Breakpoint instruction =
      client.set("setInstructionBreakpoints", {{{"instructionReference", address}, {"offset", 1}}})
          .at(0);
  stop = client.resume("continue");
  CHECK(stop.reason == "instruction breakpoint");
  CHECK(stop.breakpoints == std::vector{instruction.id});
  CHECK(client.evaluate("(char*) $pc - (char*) &outer").value == "1");
}

TEST_ON(CudaGdb, "breakpointLocations gives the lines that have code") {
  client.launch(rig.configuration("rich"));
  const int loop = lineOf("rich.cpp", "@loop");
  const Json found =
      client.request("breakpointLocations", {{"source", {{"path", programSource("rich.cpp")}}},
                                             {"line", loop - 1},
                                             {"endLine", loop + 1}});
  CHECK(found.at("breakpoints") == Json{{{"line", loop}}, {{"line", loop + 1}}});
  CHECK(client.request("breakpointLocations", {{"source", {{"path", "/no.c"}}}, {"line", 1}})
            .at("breakpoints")
            .empty());
}

TEST_ON(CudaGdb, "setting the same breakpoints again keeps their hit counts") {
  const std::vector<Json> lines = {onLine("rich.cpp", "@add", {{"hitCondition", "%5"}}),
                                   {{"line", 9999}},
                                   {{"line", lineOf("rich.cpp", "@loop") - 1}, {"condition", "0"}}};
  client.launch(rig.configuration("rich"));
  const std::vector<Breakpoint> first = setLines(client, lines);
  CHECK_FALSE(first[1].verified);
  CHECK(first[2].line == lineOf("rich.cpp", "@loop"));
  client.set("setFunctionBreakpoints", {{{"name", "add"}, {"hitCondition", "3"}}});
  client.request("configurationDone");
  client.awaitStop();
  const std::vector<Breakpoint> second = setLines(client, lines);
  for (std::size_t i = 0; i < lines.size(); ++i) CHECK(first[i].id == second[i].id);
  client.resume("continue");
  CHECK(client.evaluate("amount").value == "5");
}

TEST_ON_BOARD_AND_HOST("exception filters are taken at any time and explain their stop") {
  client.initialize();
  const auto filter = [&](const char* name) {
    return client.request("setExceptionBreakpoints", {{"filters", {name}}});
  };
  filter("cpp_throw");
  setLines(client, {onLine("rich.cpp", "@loop", {{"condition", "0"}})});
  client.request("launch", rig.configuration("rich"));
  client.request("configurationDone");
  const Stop thrown = client.awaitStop();
  CHECK(thrown.reason == "exception");
  CHECK(thrown.top.path.empty());
  CHECK(client.stack(1).at(1).line == lineOf("rich.cpp", "@throw"));
  // Only the C++ library's probes tell what was thrown.
  const bool probes = !platform().oldPrograms();
  const char* const type = probes ? "Overheated" : "C++ exception";
  CHECK(client.request("exceptionInfo", {{"threadId", 1}}) ==
        Json{{"exceptionId", type},
             {"description", probes ? "too hot" : "It was thrown."},
             {"breakMode", "always"}});

  CHECK(filter("cpp_catch").at("breakpoints").at(0).at("verified") == true);
  CHECK(client.resume("continue").description == "C++ exception caught");
  CHECK(client.request("exceptionInfo", {{"threadId", 1}}).at("exceptionId") == type);
  CHECK_HAS(client.expectError("setExceptionBreakpoints", {{"filters", {"all"}}}),
            "no exception filter");
}

TEST_EVERYWHERE("the faulting thread is selected and its signal explained") {
  rig.start("crowd.cpp", {}, {{"args", "fault"}});
  const Stop stop = client.awaitStop();
  CHECK(stop.thread == 2);
  CHECK(client.locals(stop.top).named("lane").value == "5");
  const Json info = client.request("exceptionInfo", {{"threadId", 2}});
  CHECK(info.at("exceptionId") == "SIGSEGV");
  CHECK(info.at("description") ==
        "Segmentation fault: an access through a null pointer, at address 0x0.");
  CHECK_HAS(client.expectError("exceptionInfo", {{"threadId", 1}}), "did not stop for");
}

}  // namespace cudap::test
