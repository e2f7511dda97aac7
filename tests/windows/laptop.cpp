#include "windows/laptop.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/support/ansi_filter.hpp"
#include "server/support/text.hpp"

namespace cudap::test {
namespace {

std::string requiredVariable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) throw std::runtime_error("Run these tests with `./dev test windows`.");
  return value;
}

BoardOptions hidingWindows(BoardOptions options) {
  options.hidden.emplace_back(requiredVariable("WINEPREFIX"));
  return options;
}

}  // namespace

Laptop::Laptop(BoardOptions options) : board(hidingWindows(std::move(options))) {
  for (const fs::path& folder : {profile(".ssh"), project()}) {
    fs::remove_all(folder);
    fs::create_directories(folder);
  }
  fs::copy(board.userKey(), profile(".ssh/id_ed25519"));
  fs::copy(board.knownHosts(), profile(".ssh/known_hosts"));
  configureSsh();
}

fs::path Laptop::profile(const std::string& name) {
  return fs::path(requiredVariable("WINEPREFIX")) / "drive_c/users/Zoë Ann" / name;
}

fs::path Laptop::project(const std::string& name) { return profile("my größe 项目") / name; }

std::string Laptop::windowsPath(const std::string& name, char drive) {
  std::string path = fmt::format("{}:/users/Zoë Ann/my größe 项目", drive);
  if (!name.empty()) path += "/" + name;
  std::ranges::replace(path, '/', '\\');
  return path;
}

void Laptop::configureSsh(const std::string& options) const {
  writeFile(profile(".ssh/config"),
            fmt::format("{}\r\nHost board\r\n  HostName 127.0.0.1\r\n  Port {}\r\n  User {}\r\n"
                        "  HostKeyAlias test-board\r\n",
                        options, board.port(), board.user()));
}

Json Laptop::building(const std::string& command, const Json& more) {
  Json json = {{"board", "board"},
               {"boardDir", "work"},
               {"boardProgram", "/bin/true"},
               {"build", {{"sync", windowsPath("", 'c')}, {"command", command}}}};
  json.update(more);
  return json;
}

void Laptop::writeLaunchFile(Json configuration) {
  configuration.update({{"type", "cudap"}, {"request", "launch"}, {"name", "test"}});
  writeFile(project(".vscode/launch.json"), Json{{"configurations", {configuration}}}.dump());
}

std::vector<std::string> Laptop::wine(const std::vector<std::string>& words) {
  std::vector<std::string> argv = {"env", "-C", project(), requiredVariable("CUDAP_TEST_WINE")};
  argv.insert(argv.end(), words.begin(), words.end());
  return argv;
}

std::unique_ptr<Client> Laptop::adapter() const {
  return std::make_unique<Client>(wine({cudapExe}), environment());
}

CommandOutput Laptop::cudap(std::vector<std::string> words, const std::string& input) const {
  const Scratch scratch;
  words.insert(words.begin(), cudapExe);
  Child child(wine(words), scratch / "errors", environment());
  child.write(input);
  child.closeInput();
  const std::string output = readToEnd(child);
  const int status = child.wait();
  return {status, output, readFile(scratch / "errors")};
}

std::unique_ptr<Child> Laptop::inConsole(const std::vector<std::string>& words) const {
  std::string line = fmt::format("stty cols 200 rows 33; tty >{}/tty; exec", board.host().string());
  for (const std::string& word : wine({cudapExe})) line += fmt::format(" '{}'", word);
  for (const std::string& word : words) line += fmt::format(" '{}'", word);
  const std::vector<std::string> argv = {"script", "-qec", line, "/dev/null"};
  return std::make_unique<Child>(argv, board.host() / "errors", environment());
}

void Laptop::type(const Child& console, const std::string& keys) const {
  const std::string device(trimmed(readFile(board.host() / "tty")));
  waitUntil([&] { return contains(run({"stty", "-F", device}), "-icanon"); }, "a console's read");
  console.write(keys);
}

std::string Laptop::outputOf(Json configuration) const {
  const std::unique_ptr<Client> client = adapter();
  configuration["noDebug"] = true;
  client->launch(configuration);
  client->request("configurationDone");
  CHECK(client->awaitExit() == 0);
  finish(*client);
  return client->output();
}

void Laptop::finish(Client& client) const {
  client.request("disconnect");
  CHECK(client.awaitEnd() == 0);
  CHECK(client.errors() == "");  // NOLINT(readability-container-size-empty): shows the text
  awaitNothingLeft();
}

void Laptop::awaitNothingLeft() const {
  const std::string mark = "CUDAP_TEST_LAPTOP=" + board.host().string();
  waitUntil([this] { return board.processes().empty(); }, "a board with nothing running");
  waitUntil([&] { return processesWith(mark).empty(); }, "the end of the Windows programs");
}

std::string readScreenUpTo(const Child& console, const std::string& text) {
  AnsiFilter filter;
  std::string shown;
  while (shown.find(text) == std::string::npos) {
    INFO("The console shows: ", shown);
    std::string more;
    REQUIRE_NOTHROW(more = console.read());
    if (more.empty()) throw std::runtime_error(shown.append("\nnever came to: ").append(text));
    shown += filter.feed(more);
  }
  return shown;
}

}  // namespace cudap::test
