#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

std::set<std::string> completionsOf(Client& client, const std::string& text, int column,
                                    int length) {
  const Json body = client.request("completions", {{"text", text}, {"column", column}});
  std::set<std::string> labels;
  for (const Json& target : body.at("targets")) {
    labels.insert(target.at("label").get<std::string>());
    CHECK(target.at("length") == length);
  }
  return labels;
}

std::string refusalOf(Client& client, const std::string& command) {
  return client.expectError("evaluate", {{"expression", "-exec " + command}, {"context", "repl"}});
}

/// The stop that follows a `continued` event.
Stop awaitNewStop(Client& client) {
  client.event("continued");
  return client.awaitStop();
}

}  // namespace

TEST_ON(CudaGdb, "console: gdb's commands print and fail and never wait") {
  rig.runTo("rich.cpp", "@calls");
  CHECK(client.gdb("print count") == "$1 = 255");
  CHECK(client.evaluate(" `output total", "repl").value == "78");
  CHECK_HAS(client.gdb("-data-evaluate-expression 1+1"), "value=\"2\"");
  CHECK_HAS(refusalOf(client, "frobnicate"), "Undefined command");
  for (const char* block : {"define mine", "while 1", "python", "commands", "shell"})
    CHECK_HAS(refusalOf(client, block), "wants more lines");
  for (const char* last : {"run", "q", "kill"})
    CHECK_HAS(refusalOf(client, last), "Restart or Stop");
  CHECK(client.gdb("shell cat; printf \"it's\\n^done\"") == "it's\n^done");

  client.gdb("set confirm on");
  client.gdb("delete");
  client.gdb("set var count = 1");
  CHECK(client.evaluate("count").value == "1");
  CHECK(client.pendingEvents("stopped") + client.pendingEvents("continued") == 0);
  CHECK_FALSE(
      client.expectError("evaluate", {{"expression", "-exec print 1"}, {"context", "hover"}})
          .empty());
}

TEST_ON(CudaGdb, "console: a command that resumes sends continued and stopped events") {
  rig.runTo("rich.cpp", "@calls");
  client.gdb("n");
  CHECK(awaitNewStop(client).top.line == lineOf("rich.cpp", "@templates"));
  client.gdb("next 2");
  CHECK(awaitNewStop(client).top.line == lineOf("rich.cpp", "@landing"));
  client.gdb("advance make");
  const Stop stop = awaitNewStop(client);
  CHECK(stop.reason == "step");
  CHECK(stop.top.name == "make");
  client.gdb("return");
  CHECK(awaitNewStop(client).top.name == "main");
  client.gdb("continue");
  CHECK(client.awaitExit() == 0);
}

TEST_ON(CudaGdb, "console: a typed next recovers from the lost step") {
  const Stop first = rig.runTo("stray.cu", "step over this line");
  client.gdb("next");
  CHECK(awaitNewStop(client).top.line == first.top.line + 1);
}

TEST_ON_BOARD_AND_HOST("console: a change of breakpoints reaches the editor") {
  rig.start("crowd.cpp", {}, {{"args", "serve"}});
  client.awaitOutput("ready");
  CHECK_HAS(refusalOf(client, "next"), "is running");
  client.gdb("break turn");
  const Json added = client.event("breakpoint");
  CHECK(added.at("reason") == "new");
  CHECK(added.at("/breakpoint/source/path"_json_pointer) == programSource("crowd.cpp").string());
  const Breakpoint breakpoint = added.at("breakpoint");
  CHECK(client.awaitStop().breakpoints == std::vector{breakpoint.id});
  // VS Code includes such a breakpoint in its next setBreakpoints request.
  CHECK(client.setBreakpoints(programSource("crowd.cpp"), {breakpoint.line}).at(0).id ==
        breakpoint.id);

  client.gdb("disable $bpnum");
  CHECK_HAS(client.event("breakpoint").at("breakpoint").at("message"), "disabled");
  client.gdb("enable $bpnum");
  CHECK(client.event("breakpoint").at("breakpoint").at("verified") == true);
  client.gdb("delete $bpnum");
  CHECK(client.event("breakpoint").at("reason") == "removed");
}

TEST_ON(CudaGdb, "console: a change of frame or thread reaches the editor") {
  rig.start("crowd.cpp", {}, {{"args", "fault"}});
  client.awaitStop();
  client.gdb("thread 1");
  CHECK(awaitNewStop(client).thread == 1);
  CHECK_HAS(client.gdb("frame function main"), "main");
  awaitNewStop(client);
  CHECK(client.evaluate("task", "repl").value == "\"fault\"");
  const Json frames = client.request("stackTrace", {{"threadId", 1}}).at("stackFrames");
  for (const Json& frame : frames)
    CHECK(frame.contains("presentationHint") == (frame.at("name") != "main"));

  // Once the editor has opened the console's frame, the frameId of a request applies again.
  client.request("scopes", {{"frameId", frames.back().at("id")}});
  CHECK_HAS(client.expectError(
                "evaluate",
                {{"expression", "task"}, {"context", "repl"}, {"frameId", frames[0].at("id")}}),
            "No symbol");
}

TEST_ON(CudaGdb, "console: expressions and commands complete") {
  rig.runTo("rich.cpp", "@calls");
  CHECK(completionsOf(client, "1+sensor.sa + 2", 12, 2) == std::set<std::string>{"samples"});
  CHECK(completionsOf(client, "-exec info sharedl", 19, 7) ==
        std::set<std::string>{"sharedlibrary"});
  CHECK(completionsOf(client, "`info all-r", 12, 5) == std::set<std::string>{"all-registers"});
  CHECK(completionsOf(client, "sizeof(\"𝄞\") + fragil", 22, 6).contains("fragile"));
}

TEST_ON(CudaGdbServer, "the console's commands reach only the user's breakpoints") {
  skipIf(debuggerIs("gdb-8.3") || debuggerIs("gdb-18.1"),
         "gdbserver needs no internal breakpoints for forks");
  client.launch(rig.configuration(
      "forks", {{"args", {"once"}}, {"stopAtEntry", true}, {"initCommands", {"break nowhere"}}}));
  client.setBreakpoints(programSource("forks.cpp"), {lineOf("forks.cpp", "@work")});
  client.request("configurationDone");
  client.awaitStop();
  const auto internal = [&] { return client.gdb("maint info breakpoints"); };
  REQUIRE(occurrences(internal(), "vfork") > 0);
  const std::string listed = client.gdb("info breakpoints");
  CHECK_HAS(listed, "nowhere");
  CHECK_HAS(listed, "in work(int)");
  CHECK(occurrences(listed, "vfork") == 0);
  for (const char* command :
       {"delete 3", "dis 3", "condition 3 0", "ignore 3 9", "-break-delete 3"}) {
    CHECK_HAS(client.expectError("evaluate", {{"expression", std::string("-exec ") + command}}),
              "No breakpoint number 3");
  }
  client.gdb("delete");
  CHECK(client.gdb("i b") == "No breakpoints.");
  CHECK_HAS(internal(), "vfork");
  client.setBreakpoints(programSource("forks.cpp"), {lineOf("forks.cpp", "@work")});
  client.continueToExit();
  CHECK(client.output() == "1 whole\n");
}

TEST_ON(CudaGdb, "a gdb command needs no prefix unless it could be an expression") {
  const Stop stop = rig.runTo("workers.cpp", "@busy");
  const auto typed = [&](const char* text) { return client.evaluate(text, "repl").value; };
  for (const char* command : {"bt", "-exec bt", "bt -3"})
    CHECK_HAS(typed(command), "callback (id=0)");
  CHECK_HAS(typed("p id"), " = 0");
  CHECK_HAS(typed("p/x 17 + id"), " = 0x11");
  CHECK_HAS(typed("p *&id"), " = 0");
  CHECK_HAS(typed("info locals"), "sum = ");
  // These could name variables that are out of scope.
  for (const char* text : {"n", "next", "until + 1", "p + 1", "d", "finish", "nonsense here"}) {
    CHECK_HAS(client.expectError("evaluate", {{"expression", text}, {"context", "repl"}}),
              "No symbol");
  }
  CHECK(client.stack(stop.thread).front().line == stop.top.line);
}

TEST_ON(CudaGdb, "colours reach only an editor that can show them") {
  const std::string coloured = "\033[1;31mred\033[0m";
  for (const bool canShow : {false, true}) {
    Client editor(rig.clientEnvironment());
    editor.capabilities["supportsANSIStyling"] = canShow;
    editor.launch(rig.configuration(
        "", {{"program", nullptr}, {"boardProgram", "/bin/echo"}, {"args", {coloured}}}));
    editor.request("configurationDone");
    CHECK(editor.awaitExit() == 0);
    CHECK(editor.output() == (canShow ? coloured : "red") + "\n");
  }
}

}  // namespace cudap::test
