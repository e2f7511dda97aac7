#include <sstream>

#include "e2e/fixture.hpp"

namespace cudap::test {

TEST_EVERYWHERE("the program's output is never taken for gdb's") {
  rig.runTo("talk.cpp", "@after-tick", {{"args", {"imitate"}}});
  client.awaitOutput("tick");
  CHECK(client.resume("next").top.line == lineOf("talk.cpp", "@after-line"));
  // The program does not flush this, so it arrives now only because stdout is a terminal.
  client.awaitOutput("tick\n*stopped,reason=\"exited-normally\"\n");
  CHECK(client.pendingEvents("stopped") == 0);
  CHECK(client.pendingEvents("exited") == 0);
}

TEST_EVERYWHERE("the program never reads what is meant for gdb") {
  rig.runTo("talk.cpp", "@read", {{"args", {"read"}}});
  client.send("next", {{"threadId", 1}});
  CHECK(client.request("threads").at("threads").size() == 1);
  client.evaluate("größe $x", "repl");
  CHECK(client.awaitStop().top.line == lineOf("talk.cpp", "@after-read"));
  client.request("continue", {{"threadId", 1}});
  CHECK(client.awaitExit() == 0);
  CHECK(client.output() == "read größe $x\n\n");
}

TEST_EVERYWHERE("every line of output arrives in order before the exit") {
  rig.start("talk.cpp", {}, {{"args", {"count"}}});
  CHECK(client.event("exited").at("exitCode") == 7);
  std::ostringstream expected;
  for (int i = 0; i < 2000; ++i) expected << "out " << i << " 核\nerr " << i << '\n';
  CHECK((client.output() == expected.str()));
}

TEST_EVERYWHERE("arguments arrive byte for byte") {
  const std::vector<std::string> args = {"args", "o'clock", "",   "two  gaps", "$USER", "*",
                                         "a\\b", "\"q\"",   ">f", "one\nmore", "`id`!", "-x"};
  rig.start("talk.cpp", {}, {{"args", args}, {"cwd", rig.board.home()}});
  CHECK(client.awaitExit() == 0);
  CHECK(client.output() ==
        "<o'clock><><two  gaps><$USER><*><a\\b><\"q\"><>f><one\nmore><`id`!><-x>");
  CHECK_FALSE(fs::exists(rig.board.home() / "f"));
}

TEST_ON(CudaGdb, "an argument can be longer than an SSH packet") {
  const std::string argument(100'000, 'x');
  rig.start("talk.cpp", {}, {{"args", {"args", argument}}});
  CHECK(client.awaitExit() == 0);
  CHECK((client.output() == "<" + argument + ">"));
}

TEST_EVERYWHERE("env sets and unsets variables and gdb's own do not leak") {
  const Json env = {{"WORDS", "it's $HOME\n\\"}, {"PORT", 8080}, {"HOME", nullptr}};
  rig.start("talk.cpp", {}, {{"args", "env WORDS PORT 'HOME' LINES CUDAP_SHELL"}, {"env", env}});
  CHECK(client.awaitExit() == 0);
  CHECK(client.output() == "<it's $HOME\n\\><8080><unset><unset><unset>");
}

TEST_ON(CudaGdb, "the login's PYTHONUNBUFFERED reaches the program and not gdb") {
  writeFile(rig.board.home() / ".bashrc", "export PYTHONUNBUFFERED=1\n");
  rig.runTo("values.cpp", "@call");
  const auto hasVariable = [&](const char* process) {
    const std::string environment =
        '\0' + readFile("/proc/" + std::to_string(rig.pidOf(process)) + "/environ");
    return environment.find(std::string(1, '\0') + "PYTHONUNBUFFERED=1") != std::string::npos;
  };
  CHECK(hasVariable("values"));
  CHECK_FALSE(hasVariable("cuda-gdb"));
}

TEST_EVERYWHERE("the program inherits no ignored signal") {
  client.launch(rig.configuration(
      "",
      {{"program", nullptr}, {"boardProgram", "grep"}, {"args", "^Sig[IB] /proc/self/status"}}));
  client.request("configurationDone");
  CHECK(client.awaitExit() == 0);
  CHECK(client.output() == "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
}

TEST_EVERYWHERE("the program's terminal is its /dev/tty") {
  client.launch(rig.configuration(
      "", {{"program", nullptr},
           {"boardProgram", "/bin/sh"},
           {"args", {"-c", "echo name? >/dev/tty; read -r name </dev/tty; echo hello $name"}}}));
  client.request("configurationDone");
  client.awaitOutput("name?");
  client.evaluate("orin", "repl");
  CHECK(client.awaitExit() == 0);
  CHECK(client.output() == "name?\nhello orin\n");
}

TEST_EVERYWHERE("pause answers while the program floods its output") {
  rig.start("talk.cpp", {}, {{"args", {"flood"}}});
  client.awaitOutput("00000005000\n");
  client.request("pause", {{"threadId", 1}});
  CHECK(client.awaitStop().reason == "pause");
}

}  // namespace cudap::test
