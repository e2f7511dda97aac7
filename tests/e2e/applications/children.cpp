#include <csignal>

#include "e2e/applications/application.hpp"
#include "e2e/live.hpp"
#include "server/support/scope_exit.hpp"

namespace cudap::test {
namespace {

fs::path childrenSource() { return programSource("children.cpp"); }

/// Returns a configuration for a script, beside which children.cpp has each of these names.
Json withScript(const Rig& rig, const std::string& lines, const Json& children,
                const std::vector<std::string>& names = {"camera", "planner", "logger"}) {
  const fs::path folder = rig.board.host() / "my robot";
  writeFile(folder / "start.sh", "#!/bin/sh\n" + lines + "\n", true);
  Json deploy = Json::array();
  for (const std::string& name : names) {
    fs::copy(builtProgram("children"), folder / name, fs::copy_options::skip_existing);
    if (rig.setup != Setup::Local) deploy.push_back(folder / name);
  }
  return rig.configuration(
      "", {{"program", folder / "start.sh"}, {"deploy", deploy}, {"children", children}});
}

void startParent(Client& client, const Json& configuration) {
  launchParent(client, configuration);
  client.request("configurationDone");
}

bool runs(const Rig& rig, const std::string& name) {
  return std::ranges::count(rig.board.processes(), name, &RunningProcess::name) > 0;
}

void twoOfThree(Rig& rig, Client& client) {
  startParent(client,
              withScript(rig, "./camera & ./planner & ./logger & wait", {"cam*", "planner"}));
  ChildSession first(rig, client);
  ChildSession second(rig, client);
  CHECK(std::set{first.name(), second.name()} == std::set<std::string>{"camera", "planner"});
  CHECK(first.runTo(childrenSource(), "@first").top.name == "main");
  const Stop stop = second.runTo(childrenSource(), "@first");
  CHECK_HAS(second.evaluate("words[0]", "watch", stop.top.id).value, second.name());
  client.awaitOutput("logger is ready");
  first.request("continue", {{"threadId", 1}});
  client.awaitOutput(first.name() + " is ready");
  CHECK(second.resume("next").top.line == stop.top.line + 1);
  first.request("pause", {{"threadId", 1}});
  CHECK(first.awaitStop().reason == "pause");

  client.request("terminate");
  CHECK_HAS(client.output(), first.name() + " got signal 2");
  CHECK_HAS(client.output(), "logger got signal 2");
  CHECK(client.pendingEvents("startDebugging") == 0);
  CHECK(client.output("console").find("debug information") == std::string::npos);
  for (ChildSession* child : {&first, &second}) {
    child->event("terminated");
    child->finish();
  }
}

}  // namespace

CUDAP_RIG_CASE("children: two of a script's three get sessions, and Stop ends all - cuda-gdb",
               CudaGdb, twoOfThree)
CUDAP_RIG_CASE("children: two of a script's three get sessions, and Stop ends all - no board",
               Local, twoOfThree)

TEST_ON(CudaGdb, "children: at any depth and by any way, each is debugged from its start") {
  // Only the two that are called planner match, and the first of them forks once more.
  startParent(client, withScript(rig,
                                 "(./logger thread ./camera spawn ./planner fork ./logger spawn "
                                 "./planner exit); echo status $?",
                                 "planner"));
  ChildSession outer(rig, client);
  const Stop early = outer.runTo(childrenSource(), "@early");
  CHECK(outer.evaluate("early", "watch", early.top.id).value == "0");
  outer.setBreakpoints(childrenSource(), {lineOf("children.cpp", "@start")});
  outer.resume("continue");
  outer.request("next", {{"threadId", 1}});

  ChildSession forked(rig, client);
  forked.request("configurationDone");
  ChildSession inner(rig, client);
  CHECK(inner.name() == "planner");
  inner.runTo(childrenSource(), "@first");
  CHECK(inner.continueToExit() == 7);
  CHECK(forked.awaitExit() == 7);
  const Stop stepped = outer.awaitStop();
  CHECK(stepped.reason == "step");
  CHECK(outer.locals(stepped.top).named("status").value == "7");
  CHECK(outer.continueToExit() == 7);
  CHECK(client.awaitExit() == 0);
  CHECK_HAS(client.output(), "status 7");
  for (ChildSession* child : {&outer, &forked, &inner}) child->finish();
}

TEST_ON(CudaGdb, "children: a fork is debugged beside its parent, and outlives it") {
  launchParent(client, rig.configuration("children", {{"args", {"leave"}}, {"children", true}}));
  client.setBreakpoints(childrenSource(), {lineOf("children.cpp", "@first")});
  client.request("configurationDone");
  client.awaitStop();
  client.request("continue", {{"threadId", 1}});
  ChildSession child(rig, client);
  CHECK(child.runTo(childrenSource(), "@forked").top.name == "inFork");
  child.request("continue", {{"threadId", 1}});
  client.awaitOutput("orphan is ready");
  CHECK_HAS(child.expectError("restart"), "Restart the parent");
  child.request("terminate");
  CHECK(client.awaitExit() == 3);
  CHECK_HAS(client.output(), "orphan got signal 2");
  child.finish();
}

TEST_ON(CudaGdb, "children: Stop in one ends only that, and a detach lets it run") {
  Json configuration = withScript(rig, "./camera & ./planner & wait", true);
  configuration["stopSignal"] = "SIGTERM";
  startParent(client, configuration);
  ChildSession stopped(rig, client);
  ChildSession detached(rig, client);
  for (ChildSession* child : {&stopped, &detached}) {
    child->setBreakpoints(childrenSource(), {lineOf("children.cpp", "@forked")});
    child->request("configurationDone");
    client.awaitOutput(child->name() + " is ready");
  }
  stopped.finish();
  client.awaitOutput(stopped.name() + " got signal 15");
  detached.request("disconnect", {{"terminateDebuggee", false}});
  detached.finish();
  CHECK(runs(rig, detached.name()));
  client.request("terminate");
  CHECK_HAS(client.output(), detached.name() + " got signal 15");
}

TEST_ON(CudaGdb, "children: those that match no pattern run as they would") {
  Json configuration =
      withScript(rig,
                 "./camera many 20 fork ./logger exit; a=$?\n"
                 "./camera spawn ./logger thread; b=$?\n"
                 "sleep 60 & kill -STOP $!; kill -CONT $!; kill $!; wait $!; c=$?\n"
                 "echo \"$a $b $c [$LD_PRELOAD$CUDAP_FORKS] $1 $(tty -s </dev/tty; echo $?)\"\n"
                 "exec ./logger many 20 spawn ./camera exit",
                 "planner");
  configuration["args"] = {"a 'b'"};
  launchParent(client, configuration);
  client.setBreakpoints(childrenSource(), {lineOf("children.cpp", "@status")});
  client.request("configurationDone");
  // The script has become a program, which its own session debugs.
  CHECK(client.locals(client.awaitStop().top).named("status").value == "7");
  CHECK(client.request("modules", Json::object()).at("modules").at(0).at("name") == "logger");
  CHECK(client.continueToExit() == 7);
  CHECK_HAS(client.output(), "7 7 143 [] a 'b' 0\n");
  CHECK(client.pendingEvents("startDebugging") == 0);
}

TEST_ON(CudaGdb, "children: a pattern fits a name, a path or a part of the command line") {
  const std::string script =
      "./camera exit left; ./camera exit __node:=right; ./planner exit; ./logger exit a b; "
      "$PWD/camera exit; /bin/true";
  const std::vector<std::pair<Json, std::string>> cases = {
      {true, "camera camera planner logger camera "},
      {{"__node:=right", "exit a"}, "camera logger "},
      {{"*left", "./plan?er", "bin/true", "amera"}, "camera planner true "}};
  for (const auto& [patterns, expected] : cases) {
    Client editor(rig.clientEnvironment());
    startParent(editor, withScript(rig, script, patterns));
    std::string names;
    for (std::size_t i = 0; i < occurrences(expected, " "); ++i) {
      const Json request = editor.event("startDebugging");
      const std::string label = request.at("arguments").at("configuration").at("name");
      names += label.substr(0, label.find('('));
      editor.respond(request, false);
    }
    CHECK(editor.awaitExit() == 0);
    CHECK(names == expected);
    CHECK(occurrences(editor.output("stderr"), "runs with no debugger") ==
          occurrences(expected, " "));
  }
}

TEST_ON(CudaGdb,
        "children: the driver's own fork gets no session, but the program's next one does") {
  const fs::path folder = rig.board.host() / "driver";
  // The recursion leaves the driver's addresses on the stack, where the program's fork comes to be.
  writeFile(
      folder / "driver.cpp",
      "#include <sys/wait.h>\n#include <unistd.h>\n"
      "void start(int depth) { if (depth > 0) start(depth - 1); else if (fork() == 0) _exit(0);"
      " else wait(0); }\n");
  writeFile(folder / "app.cpp",
            "#include <pthread.h>\n#include <sys/wait.h>\n#include <unistd.h>\nvoid start(int);\n"
            "int main() {\n  pthread_atfork(0, 0, [] { getpid(); });\n  start(50);\n"
            "  if (fork() == 0)\n    _exit(0);  // @child\n  wait(0);\n}\n");
  fs::rename(compile(folder / "driver.cpp", {"-shared", "-fPIC"}), folder / "libcuda.so.1");
  const fs::path program = compile(folder / "app.cpp", {"-L", folder, "-l:libcuda.so.1"});
  startParent(client, rig.configuration("", {{"program", program},
                                             {"deploy", {folder / "libcuda.so.1"}},
                                             {"children", true}}));
  ChildSession child(rig, client);
  child.runTo(folder / "app.cpp", "@child");
  CHECK(child.continueToExit() == 0);
  CHECK(client.awaitExit() == 0);
}

TEST_ON(CudaGdb, "children: past the limit they run free, which is said once") {
  startParent(client, withScript(rig, "for i in $(seq 18); do ./camera & done; wait", "camera"));
  client.receiveUntil([&] { return occurrences(client.output(), "is ready") == 2; },
                      "two free ones");
  CHECK(client.pendingEvents("startDebugging") == 16);
  CHECK(occurrences(client.output("console"), "16 children are being debugged") == 1);
}

TEST_ON(CudaGdb, "children: a client without startDebugging is given a configuration") {
  client.launch(withScript(rig, "./camera exit", true));
  client.request("configurationDone");
  client.awaitOutput("}\n", "stderr");
  const std::string line = client.output("stderr");
  const Json configuration = Json::parse(line.substr(line.find('{')));
  CHECK(configuration.at("request") == "attach");

  Client child(rig.clientEnvironment());
  child.launch(configuration);
  Client second(rig.clientEnvironment());
  second.initialize();
  CHECK_HAS(second.expectError("attach", configuration), "has a session already");
  child.setBreakpoints(childrenSource(), {lineOf("children.cpp", "@first")});
  child.request("configurationDone");
  CHECK(child.awaitStop().top.name == "main");
  CHECK(child.continueToExit() == 7);
  CHECK(client.awaitExit() == 7);
  client.request("disconnect");
  CHECK(client.awaitEnd() == 0);

  Client late(rig.clientEnvironment());
  late.initialize();
  CHECK_HAS(late.expectError("attach", configuration), "names a session that has ended");
}

TEST_CUSTOM_SETUP("children: a restart replaces them, and a killed cudap leaves none") {
  Rig rig(Setup::CudaGdb);
  startParent(rig.client, withScript(rig, "./logger & ./camera", "camera"));
  ChildSession first(rig, rig.client);
  first.runTo(childrenSource(), "@first");
  rig.client.request("restart");
  first.event("terminated");
  first.finish();
  ChildSession second(rig, rig.client);
  second.runTo(childrenSource(), "@first");
  ::kill(rig.client.process().pid(), SIGKILL);
  second.event("terminated");
  second.finish();
  rig.awaitCleanBoard();
}

TEST_CUSTOM_SETUP("children: they outlast a broken connection") {
  Rig rig(Setup::CudaGdb);
  Relay relay(rig.board.port());
  Json configuration = withScript(rig, "./camera exit", true);
  configuration.update(rig.through(relay));
  startParent(rig.client, configuration);
  ChildSession child(rig, rig.client);
  const Stop stop = child.runTo(childrenSource(), "@first");
  relay.reset();
  CHECK(child.resume("next").top.line == stop.top.line + 1);
  CHECK(child.continueToExit() == 7);
  child.finish();
  rig.finish();
}

TEST_CUSTOM_SETUP("children: sudo works in a script, and for the whole application") {
  needTwoAccounts();
  Rig rig(Setup::CudaGdb, {.sudoers = "board ALL=(ALL) NOPASSWD: ALL"});
  startParent(rig.client, withScript(rig, "echo user $(sudo -n id -u)", "camera"));
  CHECK(rig.client.awaitExit() == 0);
  CHECK_HAS(rig.client.output(), "user 0\n");

  Client editor(rig.clientEnvironment());
  Json configuration = withScript(rig, "./camera exit", true);
  configuration["sudo"] = true;
  startParent(editor, configuration);
  ChildSession child(rig, editor);
  child.runTo(childrenSource(), "@first");
  CHECK(child.gdb("shell id -u") == "0");
  editor.request("terminate");
  child.finish();
  rig.finish();
}

TEST_ON(CudaGdb, "children: Yama's ptrace_scope of 1 is no obstacle") {
  const auto setScope = [&](const std::string& scope) {
    if (platform().arm64()) rig.board.shell("echo " + scope + " >/run/ptrace_scope; sleep 1");
  };
  setScope("1");
  const ScopeExit restore([&] { setScope("0"); });
  skipIf(rig.board.shell("cat /proc/sys/kernel/yama/ptrace_scope || :").find("1\n") ==
             std::string::npos,
         "this kernel does not restrict ptrace, as that of `./dev test arm64` does");
  startParent(client, withScript(rig, "./logger spawn ./camera fork", "camera"));
  ChildSession child(rig, client);
  child.runTo(childrenSource(), "@first");
  child.request("continue", {{"threadId", 1}});
  ChildSession forked(rig, client);
  forked.runTo(childrenSource(), "@forked");
  CHECK(forked.continueToExit() == 7);
  CHECK(client.awaitExit() == 7);
  // The same debugger may not attach to a process that cudap has not prepared.
  const std::unique_ptr<Child> other = rig.startWithoutDebugger("children", "");
  Client editor(rig.clientEnvironment());
  editor.initialize();
  CHECK_HAS(editor.expectError("attach", rig.attaching({{"processName", "children"}})),
            "ptrace_scope is 1");
  rig.board.shell("kill " + std::to_string(rig.pidOf("children")));
}

TEST_ON(CudaGdb, "children: what cannot work is refused with the reason") {
  client.initialize();
  CHECK_HAS(client.expectError(
                "launch", rig.configuration("children", {{"children", true}, {"useServer", true}})),
            "cannot work through a debug server");
  CHECK_HAS(client.expectError("attach", rig.attaching({{"children", true}})),
            "works only for a program that cudap starts");
}

TEST_CUSTOM_SETUP("simulated GPU: children stop in kernels, and one that has the GPU is named") {
  needCudaGdb();
  Rig rig(Setup::CudaGdb, {.simulatedGpu = true});
  Json configuration = withScript(rig, "./live & ./live; wait", true, {});
  configuration["deploy"] = {simulatedProgram("live")};
  startParent(rig.client, configuration);
  ChildSession first(rig, rig.client);
  ChildSession second(rig, rig.client);
  const Stop stop = first.runTo(liveSource(), "// @pair");
  CHECK(first.evaluate("threadIdx.x", "hover", stop.top.id).value == "0");
  if (debuggerIs("cuda-11.2") || debuggerIs("cuda-11.8")) {
    second.request("configurationDone");
    second.awaitOutput(
        "live (process " + first.configuration.at("processId").dump() + ") has the GPU", "console");
  } else {
    CHECK(second.runTo(liveSource(), "// @load").top.name == stop.top.name);
  }
  CHECK(first.resume("next").top.line == stop.top.line + 1);
  rig.client.request("terminate");
  first.finish();
  second.finish();
  rig.finish();
}

}  // namespace cudap::test
