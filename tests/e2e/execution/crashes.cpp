#include <csignal>

#include "e2e/project.hpp"

namespace cudap::test {
namespace {

constexpr const char* crashes = "crashes.cpp";

struct Crash {
  std::vector<std::string> arguments;
  std::string name;
  std::string cause;
  std::string mark;
};

/// Editors show the first frame that has a source, but VS Code passes over subdued ones.
int lineThatEditorShows(Client& client, const Stop& stop) {
  const Json stack = client.request("stackTrace", {{"threadId", stop.thread}, {"levels", 30}});
  for (const Json& frame : stack.at("stackFrames")) {
    const bool isPassed =
        client.capabilities.contains("clientID") && frame.contains("presentationHint");
    if (frame.contains("source") && !isPassed) return frame.at("line");
  }
  return 0;
}

void checkCrashes(Rig& rig, const std::string& program, const std::vector<Crash>& all) {
  Client& client = rig.client;
  for (const Crash& crash : all) {
    INFO(program, " ", crash.arguments.front());
    const Json configuration = rig.configuration(program, {{"args", crash.arguments}});
    if (&crash == &all.front()) {
      client.launch(configuration);
      client.request("configurationDone");
    } else {
      client.request("restart", {{"arguments", configuration}});
    }
    const Stop stop = client.awaitStop();
    CHECK(stop.reason == "exception");
    CHECK_HAS(stop.description, crash.cause);
    const Json info = client.request("exceptionInfo", {{"threadId", stop.thread}});
    CHECK(info.at("exceptionId") == crash.name);
    CHECK_HAS(info.at("description"), crash.cause);
    if (!crash.mark.empty())
      CHECK(lineThatEditorShows(client, stop) == lineOf(crashes, crash.mark));
  }
}

std::vector<Crash> usualCrashes() {
  return {{{"assert"}, "SIGABRT", ": Assertion `work > 0 && \"no frames\"' failed", "@assert"},
          {{"range"},
           "std::out_of_range",
           ": uncaught std::out_of_range: vector::_M_range_check: __n (which is 3)",
           "@range"},
          {{"own"}, "LensError", ": uncaught LensError: the lens is dirty", "@own"},
          {{"null"}, "SIGSEGV", ": an access through a null pointer, at address 0x8", "@null"},
          {{"overflow"}, "SIGSEGV", ": a stack overflow", ""}};
}

}  // namespace

TEST_ON_BOARD_AND_HOST("crashes: the stop names the cause, and leads to the user's line") {
  checkCrashes(rig, "crashes", usualCrashes());
}

TEST_ON(PlainGdb, "crashes: optimised code's are named too") {
  checkCrashes(rig, "crashes_optimised", usualCrashes());
}

TEST_ON(CudaGdb, "crashes: rarer causes are told apart") {
  client.capabilities["clientID"] = "vscode";
  checkCrashes(rig, "crashes",
               {usualCrashes().at(1),
                {{"number", "in a thread"}, "int", ": uncaught int", "@number"},
                {{"overflow", "in a thread"}, "SIGSEGV", ": a stack overflow", ""},
                {{"call"}, "SIGSEGV", ": a call through a null pointer", "@call"},
                {{"wild"}, "SIGSEGV", ": an invalid access at address 0x400000", "@wild"},
                {{"twice"}, "SIGABRT", "double free", "@twice"}});
}

TEST_ON_BOARD_AND_HOST("crashes: AddressSanitizer stops at an error, and lets a clean run end") {
  checkCrashes(
      rig, "crashes_sanitized",
      {{{"freed"}, "heap-use-after-free", "AddressSanitizer: heap-use-after-free", "@freed"}});
  client.request("restart", {{"arguments", rig.configuration("crashes_sanitized")}});
  CHECK(client.awaitExit() == 0);
}

TEST_ON(CudaGdb, "crashes: any exit has one line with its code") {
  client.launch(rig.configuration("crashes", {{"args", {"three"}}}));
  client.request("configurationDone");
  CHECK(client.awaitExit() == 3);
  CHECK(client.output("exit") == "The program exited with code 3.\n");
}

TEST_ON(PlainGdb, "crashes: cudap run prints the stack with local paths") {
  const Project project(rig);
  const std::string built = programSource(crashes).parent_path();
  for (const std::vector<std::string>& arguments :
       {std::vector<std::string>{"null"}, {"null", "in a thread"}, {"assert"}}) {
    project.configure("crashes", {{"args", arguments}, {"sourceMap", {{built, "/my sources"}}}});
    const CommandOutput crashed = project.cudap("run");
    CHECK(crashed.status == 128 + (arguments[0] == "null" ? SIGSEGV : SIGABRT));
    CHECK_HAS(crashed.errors, ") at /my sources/crashes.cpp:" +
                                  std::to_string(lineOf(crashes, "@" + arguments[0])) + "\n");
    CHECK(occurrences(crashed.errors, " in main (") == 2 - arguments.size());
  }
  // LeakSanitizer would fail if the program were traced.
  project.configure("crashes_sanitized", Json::object());
  CHECK(project.cudap("run").status == 0);
  // doctest raises SIGTRAP at a failure if it finds a tracer.
  const fs::path selfCheck = rig.board.host() / "self_check.cpp";
  writeFile(selfCheck, R"(#include <cstdlib>
int main() { return std::system("grep -q 'TracerPid:.0$' /proc/$PPID/status") != 0; })");
  project.configure("", {{"program", compile(selfCheck)}});
  CHECK(project.cudap("run").status == 0);
  rig.awaitCleanBoard();
}

TEST_ON(CudaGdb, "crashes: a debugger can attach to a program that runs without one") {
  Client runner(rig.clientEnvironment());
  runner.launch(rig.configuration("crashes", {{"args", {"wait"}}, {"noDebug", true}}));
  runner.request("configurationDone");
  runner.awaitOutput("ready");
  client.launch(rig.attaching({{"processId", rig.pidOf("crashes")}, {"stopAtEntry", true}}));
  client.request("configurationDone");
  CHECK(client.stack(client.awaitStop().thread).back().name == "main");
  client.request("disconnect");
  runner.request("disconnect");
}

}  // namespace cudap::test
