#include <csignal>

#include "windows/laptop.hpp"

namespace cudap::test {
namespace {

Json echoing(Json more = Json::object()) {
  more.update({{"board", "board"}, {"boardProgram", "/bin/echo"}, {"args", "arrived"}});
  return more;
}

}  // namespace

TEST_CASE("windows: the key and the known host come from the profile") {
  const Laptop laptop;
  CHECK(laptop.outputOf(echoing()) == "arrived\n");

  fs::rename(Laptop::profile(".ssh/id_ed25519"), Laptop::profile(".ssh/my kéy"));
  CHECK_HAS(laptop.adapter()->expectError("launch", echoing()), "No key was found");
  CHECK(laptop.outputOf(echoing({{"identityFile", R"(~\.ssh\my kéy)"}})) == "arrived\n");
}

TEST_CASE("windows: the system's known_hosts counts and a changed key is refused") {
  const Laptop laptop;
  const fs::path system = Laptop::profile("../../ProgramData/ssh/ssh_known_hosts");
  fs::remove(Laptop::profile(".ssh/known_hosts"));
  makeKey(laptop.board.host() / "other", "ed25519");
  writeFile(system, "test-board " + readFile(laptop.board.host() / "other.pub"));
  const std::string error = laptop.adapter()->expectError("launch", echoing());
  fs::remove(system);
  CHECK_HAS(error, R"(ssh-keygen -R "test-board" -f "C:/ProgramData/ssh/ssh_known_hosts")");
}

TEST_CASE("windows: a key comes from the agent's named pipe") {
  const Laptop laptop;
  const fs::path socket = laptop.board.host() / "agent";
  const fs::path errors = laptop.board.host() / "errors";
  fs::remove(Laptop::profile(".ssh/id_ed25519"));
  const Child agent({"ssh-agent", "-D", "-a", socket}, errors);
  waitUntil([&] { return fs::exists(socket); }, "the agent's socket");
  run({"ssh-add", laptop.board.userKey()}, {{"SSH_AUTH_SOCK", socket}});
  const Child pipe(Laptop::wine({R"(C:\windows\system32\OpenSSH\ssh-agent.exe)"}), errors,
                   {{"CUDAP_TEST_AGENT", socket}});
  readUpTo(pipe, "listening");
  CHECK(laptop.outputOf(echoing()) == "arrived\n");
}

TEST_CASE("windows: the editor is asked for the host key and the password") {
  const Laptop laptop(passwordOnly());
  fs::remove(Laptop::profile(".ssh/known_hosts"));
  const auto client = laptop.adapter();
  const int launch = client->send(
      "launch", echoing({{"prompts", true}, {"noDebug", true}, {"logFile", "logs ü.txt"}}));
  for (const char* answer : {"yes", "wrong", boardPassword}) {
    client->request("cudap/answer",
                    {{"id", client->event("cudap/prompt").at("id")}, {"answer", answer}});
  }
  CHECK(client->response(launch).at("success") == true);
  laptop.finish(*client);
  checkLogLacks(Laptop::project("logs ü.txt"), "wörd");
  CHECK(readFile(Laptop::profile(".ssh/known_hosts")).starts_with("test-board ssh-ed25519 "));
  CHECK((fs::status(Laptop::project("logs ü.txt")).permissions() & fs::perms::others_all) ==
        fs::perms::none);
}

TEST_CASE("windows: passwordCommand runs in cmd.exe") {
  const Laptop laptop(passwordOnly());
  writeFile(Laptop::profile(".ssh/secret"), std::string(boardPassword) + "\r\nuser: board\r\n");
  // Wine's cmd.exe finds no built-in command that comes from a variable, as cudap's line does.
  CHECK(laptop.outputOf(echoing(
            {{"passwordCommand", R"(cmd /c type "%USERPROFILE%\.ssh\secret")"}})) == "arrived\n");
  CHECK_HAS(
      laptop.adapter()->expectError("launch", echoing({{"passwordCommand", "cmd /c exit 3"}})),
      "\"passwordCommand\" failed with status 3");
}

TEST_CASE("windows: a console asks for the host key and hides the password") {
  const Laptop laptop(passwordOnly());
  fs::remove(Laptop::profile(".ssh/known_hosts"));
  Laptop::writeLaunchFile(echoing());
  const auto console = laptop.inConsole({"run"});
  CHECK_HAS(readScreenUpTo(*console, "(yes/no)"), "SHA256:");
  laptop.type(*console, "yes\r");
  readScreenUpTo(*console, "board@127.0.0.1");
  laptop.type(*console, std::string(boardPassword) + "\r");
  CHECK(readScreenUpTo(*console, "arrived").find("wörd") == std::string::npos);
  CHECK(console->wait() == 0);
  laptop.awaitNothingLeft();
}

TEST_CASE("windows: a question from a ProxyCommand reaches the editor") {
  const Laptop laptop;
  // An ssh in the command would run its SSH_ASKPASS program in this way.
  writeFile(Laptop::profile("../../ask.bat"), "@\"%SSH_ASKPASS%\" Code: >C:\\answer\r\n");
  laptop.configureSsh(R"(ProxyCommand C:\ask.bat)");
  const auto client = laptop.adapter();
  const int launch = client->send("launch", echoing({{"prompts", true}}));
  const Json prompt = client->event("cudap/prompt");
  CHECK(prompt.at("message") == "ProxyCommand asks: Code:");
  client->request("cudap/answer", {{"id", prompt.at("id")}, {"answer", "grün"}});
  CHECK_HAS(client->failureOf(launch), "its ProxyCommand ended");
  CHECK(readFile(Laptop::profile("../../answer")) == "grün\n");
  laptop.finish(*client);
}

TEST_CASE("windows: a ProxyCommand leads to the board and ends when cudap is killed") {
  const Laptop laptop;
  const std::string nc = R"(ProxyCommand C:\windows\system32\OpenSSH\nc.exe )";
  laptop.configureSsh(nc + std::to_string(freePort()));
  CHECK_HAS(laptop.adapter()->expectError("launch", echoing()), "saying:\nnc: refused");

  laptop.configureSsh(nc + "%p");
  const auto client = laptop.adapter();
  client->launch(
      {{"board", "board"}, {"boardProgram", "/bin/sleep"}, {"args", "600"}, {"noDebug", true}});
  client->request("configurationDone");
  ::kill(client->process().pid(), SIGKILL);
  laptop.awaitNothingLeft();
}

}  // namespace cudap::test
