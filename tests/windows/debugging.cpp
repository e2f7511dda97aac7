#include <boost/algorithm/string/replace.hpp>

#include "e2e/doctor.hpp"
#include "e2e/live.hpp"
#include "windows/laptop.hpp"

namespace cudap::test {
namespace {

void writeWithCrlf(const std::string& name, const std::string& text) {
  writeFile(Laptop::project(name), boost::replace_all_copy(text, "\n", "\r\n"));
}

bool runsOnBoard(const fs::path& path) {
  return (fs::status(path).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

}  // namespace

TEST_CASE("windows: a project from init is built on the board and its kernel is debugged") {
  const Laptop laptop({.cuda = true, .simulatedGpu = true});
  addToPath(laptop.board, "nvcc", nvccForSimulator(laptop.board.home()));
  writeWithCrlf("kernels/live.cu", readFile(liveSource()));
  writeWithCrlf("Makefile", "NVCC = nvcc\napp: $(wildcard kernels/*.cu)\n\t$(NVCC) $^ -o $@\n");
  Relay relay(laptop.board.port());
  const CommandOutput init = laptop.cudap({"init", "board:" + std::to_string(relay.port())});
  REQUIRE_MESSAGE(init.status == 0, init.errors);

  // These are the steps of VS Code.
  Json configuration =
      Json::parse(readFile(Laptop::project(".vscode/launch.json"))).at("configurations").at(0);
  CHECK(configuration.at("build").at("sync") == "${workspaceFolder}");
  configuration["build"]["sync"] = Laptop::windowsPath("", 'c');
  configuration["setup"] = "export CUDAP_SM=87";
  const auto client = laptop.adapter();
  client->launch(configuration);
  client->setBreakpoints(Laptop::windowsPath("kernels/live.cu", 'c'), {liveLine("call")});
  client->request("configurationDone");
  Stop stop = client->awaitStop();
  CHECK(stop.reason == "breakpoint");
  CHECK(stop.top.path == Laptop::windowsPath("kernels/live.cu"));
  CHECK(stop.top.line == liveLine("call"));
  CHECK(client->evaluate("threadIdx.x", "hover", stop.top.id).value == "0");
  client->setBreakpoints(Laptop::windowsPath("kernels/live.cu"), {});
  CHECK(client->resume("stepIn").top.line == liveLine("callee"));

  relay.reset();
  client->awaitOutput("is back", "console");
  stop = client->resume("next");
  CHECK(stop.top.line == liveLine("return"));
  CHECK(client->locals(stop.top).named("factor").value == "2");

  const std::vector<RunningProcess> running = laptop.board.processes();
  const auto program = std::ranges::find(running, "app", &RunningProcess::name);
  REQUIRE(program != running.end());
  const fs::path runFolder = runFolderOf(program->pid).value();
  REQUIRE(fs::exists(runFolder));
  laptop.finish(*client);
  CHECK_FALSE(fs::exists(runFolder));
}

TEST_CASE("windows: doctor checks the board and writes its report") {
  const Laptop laptop({.cuda = true, .simulatedGpu = true, .files = gpuServerFiles()});
  addToPath(laptop.board, "nvcc", nvccForSimulator(laptop.board.home()));
  addToPath(laptop.board, "nvidia-smi", "echo '575.57.08, Simulated GPU, 8.7'");
  writeFile(laptop.board.home() / "lib/libcudadebugger.so.1", "");
  const CommandOutput output =
      laptop.cudap({"doctor", "--json", "--live", "--report", R"(.\bericht ü.txt)", "board"});
  const DoctorReport doctor{output.status, output.output};
  CHECK_MESSAGE(doctor.status == 0, doctor.output);
  CHECK(doctor["login"].starts_with("ok: "));
  CHECK_HAS(doctor["debugger"], "cuda-gdb");
  CHECK(doctor["live-step"].starts_with("ok: "));
  CHECK_HAS(readFile(Laptop::project("bericht ü.txt")), "cudap: ");
  laptop.awaitNothingLeft();
}

TEST_CASE("windows: scripts lose their CRLF and programs get a run bit") {
  const Laptop laptop;
  const fs::path there = laptop.board.home() / "work";
  writeWithCrlf("tools/bäu", "#!/bin/sh\n. ./env.sh\necho \"$WORD\" >made\n");
  writeWithCrlf("env.sh", "\xEF\xBB\xBFWORD=one\n");
  writeWithCrlf(".gitignore", "*.log\n");
  writeWithCrlf("data.txt", "a\nb\n");
  writeFile(Laptop::project("x.log"), "");
  writeFile(Laptop::project("setup.run"), "#!/bin/sh\nexit\n\r\n");
  writeFile(Laptop::project("bin/cat"), readFile("/bin/cat"));
  Json configuration =
      Laptop::building("tools/bäu", {{"boardProgram", "bin/cat"}, {"args", "made"}});
  configuration["build"]["exclude"] = Laptop::windowsPath("big", 'c');
  writeFile(Laptop::project("big/set"), "");
  CHECK(laptop.outputOf(configuration) == "one\n");
  CHECK(readFile(there / "data.txt") == "a\r\nb\r\n");
  CHECK(readFile(there / "setup.run") == "#!/bin/sh\nexit\n\r\n");
  CHECK_FALSE(runsOnBoard(there / "data.txt"));
  CHECK_FALSE(fs::exists(there / "x.log"));
  CHECK_FALSE(fs::exists(there / "big"));

  // The edit keeps the size and the second. The project has become a repository meanwhile.
  const auto written = fs::last_write_time(Laptop::project("env.sh"));
  writeWithCrlf("env.sh", "\xEF\xBB\xBFWORD=two\n");
  fs::last_write_time(Laptop::project("env.sh"), written + std::chrono::microseconds(1));
  run({"git", "init", "-q", Laptop::project()});
  run({"git", "-C", Laptop::project(), "add", "-f", "x.log"});
  CHECK(laptop.outputOf(configuration) == "two\n");
  CHECK(fs::exists(there / "x.log"));
  CHECK_FALSE(fs::exists(there / ".git"));
  CHECK_FALSE(fs::exists(there / ".cudap/saved"));
}

TEST_CASE("windows: a build error names the file as Windows does") {
  const Laptop laptop;
  writeWithCrlf("src/ö ü.c", "\nint broken = missing;\n");
  const auto client = laptop.adapter();
  client->initialize();
  CHECK_HAS(client->expectError("launch", Laptop::building("printf '\\344:1\\n'; cc -c src/*.c")),
            Laptop::windowsPath("src/ö ü.c") + ":2:14: error");
  CHECK(client->event("output").at("source").at("path") == Laptop::windowsPath("src/ö ü.c"));
}

TEST_CASE("windows: an uploaded program finds its sources through sourceMap") {
  const Laptop laptop;
  writeFile(Laptop::project("out/values"), readFile(builtProgram("values")));
  writeWithCrlf("Quellen ä/values.cpp", readFile(programSource("values.cpp")));
  const auto client = laptop.adapter();
  client->launch(
      {{"board", "board"},
       {"boardDir", "work"},
       {"program", R"(out\values)"},
       {"cwd", Laptop::windowsPath("out", 'c')},
       {"sourceMap", {{sourcePath("tests/programs"), Laptop::windowsPath("Quellen ä", 'c')}}}});
  // The editor has the folder in another case.
  const std::string source = Laptop::windowsPath("QUELLEN Ä/values.cpp");
  const Breakpoint placed =
      client->setBreakpoints(source, {lineOf("values.cpp", "int main")}).at(0);
  CHECK(placed.verified);
  client->request("configurationDone");
  const Stop stop = client->awaitStop();
  CHECK(stop.top.path == source);
  CHECK_HAS(client->gdb("info proc cwd"), "/work/out'");
  laptop.finish(*client);
}

TEST_CASE("windows: two children get sessions of their own through a named pipe") {
  const Laptop laptop;
  writeWithCrlf("children.cpp", readFile(programSource("children.cpp")));
  writeWithCrlf("start.sh", "#!/bin/sh\n./camera & ./camera & wait\n");
  const auto parent = laptop.adapter();
  parent->capabilities["supportsStartDebuggingRequest"] = true;
  parent->launch(Laptop::building("c++ -g -pthread children.cpp -o camera -ldl",
                                  {{"boardProgram", "./start.sh"}, {"children", "camera"}}));
  parent->request("configurationDone");
  const std::array children = {laptop.adapter(), laptop.adapter()};
  for (const auto& child : children) {
    const Json request = parent->event("startDebugging");
    child->launch(request.at("arguments").at("configuration"));
    parent->respond(request, true);
    child->setBreakpoints(Laptop::windowsPath("children.cpp", 'c'),
                          {lineOf("children.cpp", "@first")});
    child->request("configurationDone");
    CHECK(child->awaitStop().top.path == Laptop::windowsPath("children.cpp"));
  }
  parent->request("terminate");
  for (const auto& child : children) {
    child->event("terminated");
    child->request("disconnect");
    CHECK(child->awaitEnd() == 0);
  }
  laptop.finish(*parent);
}

TEST_CASE("windows: run passes bytes unchanged and returns the status") {
  const Laptop laptop;
  const std::string bytes("a\nb\r\n\x1a\0\xff end", 12);
  Laptop::writeLaunchFile({{"board", "board"},
                           {"boardProgram", "/bin/sh"},
                           {"windows", {{"args", {"-c", "cat; exit 7"}}}}});
  const CommandOutput output = laptop.cudap({"run"}, bytes);
  CHECK(output.output == bytes);
  CHECK(output.status == 7);
}

TEST_CASE("windows: init asks in a console and Ctrl+C ends a run") {
  const Laptop laptop;
  writeFile(laptop.board.home() / "wärten", "#!/bin/sh\necho waiting\nexec sleep 600\n", true);
  const auto init = laptop.inConsole({"init", "--on-board"});
  readScreenUpTo(*init, "alias");
  laptop.type(*init, "board\r");
  readScreenUpTo(*init, "Program");
  laptop.type(*init, "~/wärten\r");
  readScreenUpTo(*init, "Added");
  CHECK(init->wait() == 0);

  const auto console = laptop.inConsole({"run"});
  readScreenUpTo(*console, "waiting");
  console->write("\x03");
  CHECK(console->wait() == 130);
  laptop.awaitNothingLeft();
}

TEST_CASE("windows: the program gets the editor's terminal through a named pipe") {
  const Laptop laptop;
  const auto client = laptop.adapter();
  client->capabilities["supportsRunInTerminalRequest"] = true;
  client->initialize();
  const int launch = client->send(
      "launch", {{"board", "board"},
                 {"noDebug", true},
                 {"console", "integratedTerminal"},
                 {"boardProgram", "/bin/sh"},
                 {"args", {"-c", "echo ready; read x; echo got-$x-$(stty size | tr ' ' x)"}}});
  const Json request = client->event("runInTerminal");
  const std::vector<std::string> words = request.at("arguments").at("args");
  CHECK(words.front() == cudapExe);
  const auto console = laptop.inConsole({words.begin() + 1, words.end()});
  client->respond(request, true);
  REQUIRE(client->response(launch).at("success") == true);
  client->request("configurationDone");
  readScreenUpTo(*console, "ready");
  laptop.type(*console, "ü\r");
  readScreenUpTo(*console, "got-ü-33x200");
  CHECK(client->awaitExit() == 0);
  laptop.finish(*client);
}

TEST_CASE("windows: headers leaves out the names that Windows forbids") {
  const Laptop laptop;
  for (const char* name : {"good.h", "aux.h", "a:b.h", R"(..\..\..\out.h)"})
    writeFile(laptop.board.home() / "include" / name, name);
  addToPath(laptop.board, "tiny++", "[ \"$1\" != -dumpmachine ] || echo aarch64-linux-gnu");
  Laptop::writeLaunchFile(Laptop::building(""));
  const CommandOutput output =
      laptop.cudap({"headers", "--compiler", "tiny++", "--include", "~/include"});
  REQUIRE_MESSAGE(output.status == 0, output.errors);
  const fs::path copies =
      Laptop::project(".cudap/headers") / laptop.board.home().relative_path() / "include";
  CHECK(std::ranges::count(listingOf(Laptop::project(".cudap/headers/tmp")), '\n') == 4);
  CHECK(readFile(copies / "good.h") == "good.h");
  CHECK_HAS(readFile(Laptop::project(".clangd")), "-idirafterC:/users/Zoë Ann/");
}

TEST_CASE("windows: what needs Linux on this machine is refused with the reason") {
  const Laptop laptop;
  const auto errorOf = [&](const Json& more) {
    return laptop.adapter()->expectError("launch", Laptop::building("", more));
  };
  CHECK_HAS(errorOf({{"board", nullptr}}), "only on Linux, and this is Windows");
  CHECK_HAS(errorOf({{"debuggerOn", "host"}}), "no cuda-gdb for Windows");
  CHECK_HAS(errorOf({{"build", {{"command", "make"}}}}), "preLaunchTask");
  CHECK_HAS(laptop.cudap({"init", "", "app"}).errors, "Name a board");
}

}  // namespace cudap::test
