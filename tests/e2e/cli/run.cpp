#include <csignal>

#include "e2e/project.hpp"

namespace cudap::test {
namespace {

void checkStreamsAndStatus(const Rig& rig) {
  const Project project(rig);
  project.configure("talk", {{"args", {"count"}}, {"debuggerPath", "/none"}});
  const CommandOutput counted = project.cudap("run");
  CHECK(counted.status == 7);
  CHECK(counted.output.starts_with("out 0 核\nout 1 核\n"));
  CHECK(counted.output.ends_with("out 1998 核\nout 1999 核\n"));
  CHECK(counted.errors.ends_with("err 1998\nerr 1999\n"));
  CHECK(occurrences(counted.errors, "out ") == 0);
  CHECK_HAS(counted.errors, "Using \"test\" from .vscode/launch.json.");

  project.configureLine("for i in 1 2 3; do echo out $i; echo err $i >&2; done");
  CHECK(project.cudap("run 2>&1").output.ends_with("out 1\nerr 1\nout 2\nerr 2\nout 3\nerr 3\n"));

  // A terminal would change or drop these: a long line, Ctrl+C and Ctrl+D.
  const std::string bytes = std::string(300000, 'x') + std::string("\x03\x04\r\n\0\xff", 6);
  writeFile(project.folder() / "bytes", bytes);
  project.configureLine("cat; printf %s \"$WHO\"", {{"env", {{"WHO", "${env:WHO}"}}}});
  CHECK(project.finish(*project.start("\"$0\" run <bytes", {{"WHO", "me"}})).output ==
        bytes + "me");

  project.configure("talk", {{"args", {"crash"}}});
  const CommandOutput crashed = project.cudap("run");
  CHECK(crashed.status == 128 + SIGABRT);
  CHECK_HAS(crashed.errors, "The program ended: Aborted");

  project.configure("talk", {{"args", {"flood"}}});
  const CommandOutput cut =
      project.finish(*project.start("{ \"$0\" run; echo $? >&2; } | head -n 1"));
  CHECK(cut.errors.ends_with("\n141\n"));
  rig.awaitCleanBoard();
}

}  // namespace

TEST_ON(PlainGdb, "run: it passes on input and output and status") { checkStreamsAndStatus(rig); }
TEST_ON(Local, "run: it passes on input and output and status with no board") {
  checkStreamsAndStatus(rig);
}

TEST_ON(PlainGdb, "run: the program is stopped and nothing stays however cudap ends") {
  const Project project(rig);
  const fs::path parked = rig.board.home() / "parked";
  project.configure("robot", {{"args", {"sleep", parked}}, {"stopSignal", "SIGTERM"}});
  for (const int signal : {SIGINT, SIGKILL}) {
    const auto cudap = project.start("exec \"$0\" run");
    readUpTo(*cudap, "working");
    ::kill(cudap->pid(), signal);
    const CommandOutput rest = project.finish(*cudap);
    CHECK(rest.status == 128 + signal);
    if (signal == SIGINT) CHECK_HAS(rest.output, "parked on TERM");
    rig.awaitCleanBoard();
    CHECK(fs::remove(parked));
  }

  project.configure("robot", {{"args", {"stubborn"}}});
  const auto cudap = project.start("exec \"$0\" run");
  readUpTo(*cudap, "working");
  ::kill(cudap->pid(), SIGTERM);
  CHECK(cudap->wait() == 130);
  rig.awaitCleanBoard();

  Relay relay(rig.board.port());
  Json far = rig.through(relay);
  far.update({{"args", {"sleep", parked}}, {"reconnectSeconds", 5}});
  project.configure("robot", far);
  const auto cutOff = project.start("exec \"$0\" run");
  readUpTo(*cutOff, "working");
  relay.cut = true;
  const CommandOutput lost = project.finish(*cutOff);
  CHECK(lost.status == 1);
  CHECK_HAS(lost.errors, "was lost");
  rig.awaitCleanBoard();
  CHECK(fs::exists(parked));
}

TEST_CUSTOM_SETUP("run: on a terminal it prompts and shows progress and passes on typed input") {
  const Rig rig(Setup::PlainGdb, {.sshdConfig = "PasswordAuthentication yes", .password = true});
  rig.board.configureSsh("PubkeyAuthentication no");
  fs::remove(rig.board.knownHosts());
  const Project project(rig);
  project.configure("talk", {{"args", {"read"}}});

  const auto terminal = project.startOnTerminal("run");
  readUpTo(*terminal, "(yes/no) ");
  terminal->write("yes\n");
  readUpTo(*terminal, "assword");
  terminal->write(std::string(boardPassword) + "\n");
  const std::string shown = readUpTo(*terminal, "Uploading talk: 0%");
  CHECK(shown.find(boardPassword) == std::string::npos);
  terminal->write("hello\n");
  readUpTo(*terminal, "read hello");
  CHECK(terminal->wait() == 0);

  const auto declined = project.startOnTerminal("run");
  readUpTo(*declined, "assword");
  declined->write("\x03");
  CHECK(declined->wait() == 130);

  // With no terminal, the password comes from SSH_ASKPASS or passwordCommand.
  const fs::path tell = rig.board.host() / "tell";
  writeFile(tell, std::string("#!/bin/sh\ncat <<'END'\n") + boardPassword + "\nEND\n", true);
  CHECK_HAS(project.cudap("run", {{"SSH_ASKPASS", tell}}).output, "read EOF");
  project.configure("talk", {{"args", {"read"}}, {"passwordCommand", tell}});
  CHECK_HAS(project.cudap("run").output, "read EOF");
}

TEST_ON(PlainGdb, "run: the program has a terminal only where cudap has one") {
  const Project project(rig);
  project.configureLine(
      "for n in 0 1 2; do [ -t $n ] && echo tty$n; done; echo mine 2>/dev/null >/dev/tty; echo "
      "end");
  CHECK(project.cudap("run").output == "end\n");
  CHECK_HAS(readToEnd(*project.startOnTerminal("run")), "tty0\r\ntty1\r\ntty2\r\nmine\r\nend\r\n");
  CHECK_HAS(readToEnd(*project.startOnTerminal("run >piped")), "mine\r\n");
  CHECK(readFile(project.folder() / "piped") == "tty0\ntty2\nend\n");
}

TEST_ON(PlainGdb, "run: a dump comes back from a stand-in for the driver") {
  const Project project(rig);
  project.configureLine(
      R"([ "$CUDA_ENABLE_COREDUMP_ON_EXCEPTION" = 1 ] && seq 200000 >"$CUDA_COREDUMP_FILE"; )"
      R"(printf %s "$CUDA_COREDUMP_FILE"; kill -ABRT $$)");
  const CommandOutput faulted = project.cudap("run --dump-on-fault");
  CHECK(faulted.status == 128 + SIGABRT);
  CHECK(faulted.output.ends_with(".nvcudmp"));
  CHECK_FALSE(fs::exists(faulted.output));
  const Json opening = Json::parse(faulted.errors.substr(faulted.errors.find('{')));
  CHECK(opening.at("request") == "attach");
  CHECK(opening.at("board") == "board");
  CHECK(readFile(opening.at("gpuCoreFile")) == run({"seq", "200000"}));

  project.configureLine("exit 3");
  const CommandOutput failed = project.cudap("run --dump-on-fault");
  CHECK(failed.status == 3);
  CHECK_HAS(failed.errors, "wrote no GPU dump");
  CHECK(project.results(".nvcudmp").size() == 1);
}

TEST_ON(PlainGdb, "noDebug: the program runs past breakpoints to its end") {
  client.launch(rig.configuration(
      "talk", {{"noDebug", true}, {"args", {"count"}}, {"debuggerPath", "/none"}}));
  CHECK_FALSE(client.setBreakpoints(programSource("talk.cpp"), {lineOf("talk.cpp", "_exit(7)")})[0]
                  .verified);
  client.request("configurationDone");
  CHECK(client.awaitExit() == 7);
  CHECK(client.output().ends_with("err 1999\n"));
}

TEST_ON(PlainGdb, "noDebug: restart and terminate stop the program") {
  const Json robot = rig.configuration("robot", {{"args", {"sleep"}}});
  Json alone = robot;
  alone["noDebug"] = true;
  client.launch(alone);
  client.request("configurationDone");
  client.awaitOutput("working");
  CHECK(client.request("threads").at("threads").empty());
  client.request("restart", {{"arguments", robot}});
  client.awaitOutput("parked on INT\nworking");
  // That process only waits for a crash.
  CHECK_HAS(readFile("/proc/" + std::to_string(rig.pidOf("robot")) + "/status"),
            "TracerPid:\t" + std::to_string(rig.pidOf("cudap-tracer")) + "\n");
  client.request("terminate");
  CHECK(client.output().ends_with("working\nparked on INT\n"));
}

}  // namespace cudap::test
