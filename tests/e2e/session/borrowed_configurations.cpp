// Configurations as people bring them from Nsight and from other adapters.
#include "e2e/project.hpp"

namespace cudap::test {
namespace {

struct Printed {
  std::string output;
  std::string console;
};

/// Debugs talk.cpp to its end with a cudap that an editor has started in `workspace`.
Printed talkIn(const Rig& rig, const fs::path& workspace, const Json& more) {
  fs::create_directories(workspace);
  Client client({"env", "-C", workspace, cudapPath()}, rig.clientEnvironment());
  client.launch(rig.configuration("talk", more));
  client.request("configurationDone");
  CHECK(client.awaitExit() == 0);
  return {client.output(), client.output("console")};
}

}  // namespace

TEST_ON(PlainGdb, "a cwd in the workspace means the matching folder on the board") {
  rig.board.requireIsolation();
  const Project project(rig);
  const fs::path here = project.folder();
  const std::string there = rig.board.home() / "work";
  writeFile(here / "test data/a", "");
  fs::create_directory_symlink(here, rig.board.host() / "link");
  const auto folderFor = [&](const fs::path& cwd, Json more = Json::object()) {
    more.update({{"boardDir", "work"}, {"args", "cwd"}, {"cwd", cwd}});
    return talkIn(rig, here, more).output;
  };
  project.configure("talk", {{"boardDir", "work"}, {"cwd", "${workspaceFolder}/test data"}});
  CHECK(project.cudap("doctor").output.find("working folder") == std::string::npos);
  CHECK_FALSE(fs::exists(there));

  CHECK(folderFor(here) == "<" + there + ">");
  CHECK(folderFor(rig.board.host() / "link/test data/") == "<" + there + "/test data>");
  CHECK(folderFor(here / "test data", {{"deploy", {{"test data", "in"}}}}) == "<" + there + "/in>");
  CHECK(folderFor(here / "made", {{"build", {{"sync", "."}, {"command", "mkdir made"}}}}) ==
        "<" + there + "/made>");
  project.configure("talk", {{"boardDir", "work"}, {"cwd", "${workspaceFolder}/misspelt"}});
  CHECK_HAS(project.cudap("run").errors, there + "/misspelt does not exist on the board");
  // Both machines have this folder.
  const Json shared = {{"args", "cwd"}, {"cwd", "/usr/lib"}};
  CHECK(talkIn(rig, "/usr", shared).output == "</usr/lib>");
}

TEST_ON(PlainGdb, "a folder that the account may not enter is named") {
  rig.board.requireIsolation();
  rig.board.shell("mkdir -p closed/inner && touch file closed/app && chmod 0 closed");
  const auto refusal = [&](const Json& more) {
    return Client(rig.clientEnvironment()).expectError("launch", rig.configuration("talk", more));
  };
  const std::string cause = "may not enter " + (rig.board.home() / "closed").string() + " on";
  CHECK_HAS(refusal({{"cwd", "~/closed"}}), cause);
  CHECK_HAS(refusal({{"cwd", "~/closed/inner"}}), cause);
  CHECK_HAS(refusal({{"stdin", "~/closed/app"}}), cause);
  CHECK_HAS(refusal({{"program", nullptr}, {"boardProgram", "~/closed/app"}}), cause);
  CHECK_HAS(refusal({{"cwd", "~/file"}}), "is a file on the board");
  rig.board.shell("chmod 700 closed");
}

TEST_EVERYWHERE("gdb's commands set the program's environment and arguments and folder") {
  writeFile(rig.board.host() / "env", "A=file\rB=file\rnot a line\rC=file\r");
  const Printed printed =
      talkIn(rig, rig.board.host(),
             {{"envFile", "env"},
              {"initCommands",
               {"set env A=größe 1", "unset environment B", "set env PATH /mine", "define unused",
                "set env C=never", "end", "set args env A B C 'PATH' D"}},
              {"setupCommands", {{{"text", "-gdb-set environment D = 4"}}}}});
  CHECK(printed.output == "<größe 1><unset><file></mine><4>");
  CHECK_HAS(printed.console, "Line 3 of the \"envFile\"");
  CHECK_MESSAGE(printed.console.find("the program") == std::string::npos, printed.console);
  const Json folder = {{"args", "cwd"}, {"initCommands", "set cwd /usr"}};
  CHECK(talkIn(rig, rig.board.host(), folder).output == "</usr>");
}

TEST_EVERYWHERE("a start-up setting that cannot reach the program is reported") {
  const Printed printed = talkIn(
      rig, rig.board.host(),
      {{"args", "env A B"},
       {"env", {{"A", "own"}}},
       {"initCommands",
        {"if 1", "set env A=hidden", "set env B=kept", "set args < /absent", "set cwd /absent",
         "end", "path /opt", "set exec-wrapper nice", "tty /absent", "unset env", "cd /"}}});
  CHECK(printed.output == "<own><kept>");
  for (const char* part : {"gave A does not", "gave PATH does not", "`set args`", "`set cwd`",
                           "`set exec-wrapper`", "`set inferior-tty`", "`unset env`", "`cd`"})
    CHECK_HAS(printed.console, part);
  CHECK(printed.console.find("gave B") == std::string::npos);
}

TEST_EVERYWHERE("nsight: environment reaches the debugger and env does not") {
  const fs::path seen = rig.board.home() / "seen";
  const Printed printed =
      talkIn(rig, rig.board.host(),
             {{"args", "env PYTHONPATH OWN PATH"},
              {"env", {{"OWN", "1"}}},
              {"environment", {{{"name", "PYTHONPATH"}, {"value", "/my printers"}}}},
              {"initCommands", "shell echo \"$PYTHONPATH|$OWN\" >" + seen.string()}});
  CHECK(printed.output.starts_with("</my printers><1></"));
  CHECK(readFile(seen) == "/my printers|\n");
}

}  // namespace cudap::test
