#include <fmt/core.h>

#include "e2e/values.hpp"

namespace cudap::test {

TEST_EVERYWHERE("logpoints print during a step and do not end it") {
  client.launch(rig.configuration("rich"));
  setLines(client, {onLine("rich.cpp", "@loop")});
  client.request("configurationDone");
  client.awaitStop();
  setLines(client,
           {onLine("rich.cpp", "@add",
                   {{"logMessage", "100%s \"é\" \\{a} {} {amount}+{ total ,x}"},
                    {"hitCondition", "%6"}}),
            onLine("rich.cpp", "@outer", {{"logMessage", "outer {left} {*(int*) 0} {right}"}}),
            onLine("rich.cpp", "@twice", {{"logMessage", "plain"}}),
            onLine("rich.cpp", "@calls", {{"logMessage", "{sensor.name} {numbers,2} {corner}"}})});
  for (const char* mark : {"@calls", "@templates", "@skipped"}) {
    const Stop stop = client.resume("next");
    CHECK(stop.reason == "step");
    CHECK(stop.top.line == lineOf("rich.cpp", mark));
  }
  const std::string console = client.output("console");
  CHECK_HAS(console, "100%s \"é\" {a} {} 6+0xf\n");
  CHECK_HAS(console, "100%s \"é\" {a} {} 12+0x42\n");
  CHECK(occurrences(console, "100%s") == 2);
  CHECK_HAS(console, "\"left {eye}\" {10, 20} {4, 5, 6}\n");
  CHECK_HAS(console, "outer 2 <Cannot access memory at address 0x0> 41\n");
  CHECK(occurrences(console, "plain\n") == 3);
}

TEST_ON_BOARD_AND_HOST("a logpoint that fails hides no breakpoint at its address") {
  const Json failing = onLine("rich.cpp", "@add", {{"logMessage", "<{amount} {*(int*) 0}>"}});
  const auto breakAt = [&](const char* condition) {
    return client.set("setFunctionBreakpoints", {{{"name", "add"}, {"condition", condition}}})
        .at(0)
        .id;
  };
  client.launch(rig.configuration("rich"));
  // gdb tests breakpoints in the order of their creation, and the edit puts this one last.
  const int id = breakAt("amount == 2");
  setLines(client, {failing});
  client.request("configurationDone");
  CHECK(client.awaitStop().breakpoints == std::vector{id});
  CHECK(client.evaluate("amount").value == "2");
  breakAt("amount == 5");
  CHECK(client.resume("continue").reason == "function breakpoint");
  CHECK(client.evaluate("amount").value == "5");
  CHECK(client.continueToExit() == 0);
  CHECK(occurrences(client.output("console"), "<Cannot access memory") == 12);
}

TEST_ON(CudaGdb, "a logpoint that is set before its library loads prints") {
  fs::copy(builtProgram("libplugin.so"), rig.board.home());
  client.launch(rig.configuration("plugin_host", {{"args", {rig.board.home() / "libplugin.so"}}}));
  setLines(client,
           {onLine("plugin.cpp", "@greet", {{"logMessage", "sum {1 + 2}"}}),
            onLine("plugin.cpp", "@greet", {{"logMessage", "second"}, {"hitCondition", "2"}})},
           "plugin.cpp");
  setLines(client,
           {onLine("plugin_host.cpp", "@call", {{"logMessage", "never"}, {"condition", "nobody"}})},
           "plugin_host.cpp");
  client.request("configurationDone");
  CHECK(client.awaitExit() == 0);
  CHECK(occurrences(client.output("console"), "sum 3\n") == 2);
  CHECK(occurrences(client.output("console"), "second\n") == 1);
  CHECK(occurrences(client.output("console"), "condition failed: No symbol \"nobody\"") == 2);
}

TEST_WITH_AND_WITHOUT_PYTHON("a logpoint shows each kind of value alike at every hit") {
  const std::vector<std::pair<std::string, std::string>> samples = {{"number", "-7"},
                                                                    {"number,x", "0xfffffff9"},
                                                                    {"alias", "-7"},
                                                                    {"alias,x", "0xfffffff9"},
                                                                    {"ratio", "0.5"},
                                                                    {"unknown", "nan(0x400000)"},
                                                                    {"letter", "97 'a'"},
                                                                    {"ready", "true"},
                                                                    {"gear", "Gear::High"},
                                                                    {"nothing", "(int *) 0x0"},
                                                                    {"reused", R"("ok")"},
                                                                    {"text", R"("ok")"},
                                                                    {"bytes", R"("\001\000\002")"},
                                                                    {"row", "size=2 {1, 2}"},
                                                                    {"scaled", "{factor = 3}"},
                                                                    {"multiplications", "0"}};
  // The first value that is no number changes the commands for the whole message, so each has a
  // logpoint of its own. Such a one also halts the program before gdb comes to the next.
  std::vector<Json> logpoints;
  logpoints.reserve(samples.size());
  for (const auto& [expression, value] : samples) {
    logpoints.push_back(
        onLine("logged.cpp", "@show", {{"logMessage", fmt::format("{0}: {{{0}}}", expression)}}));
  }
  rig.runTo("logged.cpp", "@ready", debugger);
  setLines(client, logpoints, "logged.cpp");
  CHECK(client.continueToExit() == 0);
  const std::string console = client.output("console");
  for (const auto& [expression, value] : samples)
    CHECK_MESSAGE(occurrences(console, fmt::format("{}: {}\n", expression, value)) == 3, console);
}

TEST_ON_BOARD_AND_HOST("a logpoint's call runs once, and may pass another logpoint") {
  rig.runTo("logged.cpp", "@ready");
  setLines(
      client,
      {onLine("logged.cpp", "@show", {{"logMessage", "<{count()} {row} {count()}>"}}),
       onLine("logged.cpp", "@count", {{"logMessage", "counting"}}), onLine("logged.cpp", "@done")},
      "logged.cpp");
  client.resume("continue");
  for (const char* line :
       {"<1 size=2 {1, 2} 2>\n", "<3 size=2 {1, 2} 4>\n", "<5 size=2 {1, 2} 6>\n"})
    CHECK_HAS(client.output("console"), line);
  CHECK(client.gdb(R"(printf "%d", calls)") == "6");
}

TEST_ON(CudaGdb, "a logpoint shows a number through the user's printer") {
  needWorkingPython();
  const fs::path printers = rig.board.host() / "gears.py";
  writeFile(printers, R"(class Printer:
    def to_string(self): return "top gear"
gdb.pretty_printers.append(lambda value: Printer() if value.type.name == "Gear" else None)
)");
  rig.runTo("logged.cpp", "@ready", {{"printers", {printers}}});
  setLines(client, {onLine("logged.cpp", "@show", {{"logMessage", "<{gear}>"}})}, "logged.cpp");
  CHECK(client.continueToExit() == 0);
  CHECK(occurrences(client.output("console"), "<top gear>\n") == 3);
}

}  // namespace cudap::test
