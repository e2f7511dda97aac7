// cudap changes or removes only what it wrote itself and nobody has changed since.
#include <csignal>

#include "e2e/workspace.hpp"

namespace cudap::test {
namespace {

/// This is several times what SSH keeps in flight, so a transfer cannot end while the link is
/// frozen.
std::string largeText(char seed) { return noise(std::size_t{8} << 20, seed); }

/// Returns the launch's seq once the link has stopped in the midst of the large file.
int launchUpToTransfer(Rig& rig, Relay& relay, Json configuration) {
  configuration.update(rig.through(relay));
  configuration["noDebug"] = true;
  relay.freezeAfter = 2 << 20;
  rig.client.initialize();
  const int launch = rig.client.send("launch", configuration);
  waitUntil([&] { return relay.frozenToBoard.load(); }, "the transfer");
  relay.freezeAfter = -1;
  return launch;
}

std::set<std::string> entriesOf(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::path& path : fs::directory_iterator(folder)) names.insert(path.filename());
  return names;
}

}  // namespace

TEST_ON(PlainGdb, "a file that has changed only on the board stays and is named") {
  const Workspace workspace{rig};
  const fs::path map = rig.board.host() / "map.db";
  writeFile(map, "map\n");
  writeFile(workspace.folder / "back\\slash.c", "host's");
  writeFile(workspace.folder / "touched.c", "same");
  const Json configuration = workspace.building(
      "", {{"deploy", {map}}, {"boardProgram", "/bin/sh"}, {"args", {"-c", "echo x >>map.db"}}});
  workspace.launch(configuration);
  writeFile(workspace.onBoard / "back\\slash.c", "edited");
  rig.board.shell("touch work/touched.c");

  for (const char* grown : {"map\nx\nx\n", "map\nx\nx\nx\n", "map\nx\nx\nx\nx\n"}) {
    const std::string console = workspace.launch(configuration);
    CHECK(readFile(workspace.onBoard / "map.db") == grown);
    CHECK(readFile(workspace.onBoard / "back\\slash.c") == "edited");
    CHECK(console.starts_with("back\\slash.c in "));
    CHECK_HAS(console, "\nmap.db in " + workspace.onBoard.string() + " on the board differs");
    CHECK(occurrences(console, "\n") == 2);
    // A new modification time on the host does not count as a change.
    run({"touch", map, workspace.folder / "back\\slash.c"});
  }

  writeFile(workspace.onBoard / "back\\slash.c", "host's");
  fs::remove(workspace.onBoard / "map.db");
  CHECK(workspace.launch(configuration) == "Copied 1 file of map.db to the board.\n");
  CHECK(workspace.saved().empty());
}

TEST_ON(PlainGdb, "the board's version is saved before another replaces it") {
  const Workspace workspace{rig};
  const fs::path& here = workspace.folder;
  const fs::path& there = workspace.onBoard;
  for (const char* name : {"src/main.c", "equal.c", "also equal.c", "both.c", "lib/a.c"})
    writeFile(here / name, "host");
  for (const char* name : {"equal.c", "also equal.c"}) writeFile(there / name, "host");
  writeFile(there / "src/main.c", "mine");
  writeFile(there / "lib", "no folder");
  const Json configuration = workspace.building("");
  CHECK_HAS(workspace.launch(configuration),
            "versions of lib and src/main.c are saved in " + (there / ".cudap/saved/").string());
  CHECK(workspace.saved() == Contents{"mine", "no folder"});
  CHECK(readFile(there / "src/main.c") + readFile(there / "lib/a.c") == "hosthost");

  fs::remove_all(there / ".cudap/saved");
  writeFile(here / "both.c", "here");
  writeFile(there / "both.c", "there");
  writeFile(here / "src/main.c", "only here");
  const std::string console = workspace.launch(configuration);
  const std::string words = "The board's own version of both.c is saved as ";
  REQUIRE(console.starts_with(words));
  CHECK(readFile(console.substr(words.size(), console.find(".\n") - words.size())) == "there");
  CHECK(readFile(there / "both.c") == "here");

  // A file that was on the board before the first sync is the user's, even if it equals the host's.
  fs::remove(here / "equal.c");
  writeFile(here / "also equal.c", "newer");
  fs::remove_all(here / "src");
  workspace.launch(configuration);
  CHECK(readFile(there / "equal.c") == "host");
  CHECK(entriesOf(there / "src").empty());
  CHECK(workspace.saved() == Contents{"there", "host"});
}

TEST_ON(PlainGdb, "an upload saves a program that cudap did not put there") {
  const Workspace workspace{rig};
  const fs::path program = workspace.folder / "app";
  const Json configuration = workspace.launching({{"program", program}, {"boardProgram", nullptr}});
  writeFile(workspace.onBoard / "app", "built by hand", /*executable=*/true);
  writeFile(program, readFile("/bin/true") + "1");
  CHECK_HAS(workspace.launch(configuration), "version of app is saved as");
  writeFile(program, readFile("/bin/true") + "2");
  CHECK(workspace.launch(configuration).find("saved") == std::string::npos);
  CHECK(readFile(workspace.onBoard / "app").ends_with("2"));
  CHECK(workspace.saved() == Contents{"built by hand"});
}

TEST_ON(PlainGdb, "what changes on the board during a transfer is not lost") {
  const Workspace workspace{rig};
  for (const char* name : {"edited", "removed"}) writeFile(workspace.folder / name, "old");
  workspace.launch(workspace.building(""));
  writeFile(workspace.folder / "edited", largeText('n'));
  fs::remove(workspace.folder / "removed");

  Relay relay(rig.board.port());
  const int launch = launchUpToTransfer(rig, relay, workspace.building(""));
  for (const char* name : {"edited", "removed"}) writeFile(workspace.onBoard / name, "late");
  relay.frozenToBoard = false;
  CHECK(client.response(launch).at("success") == true);
  CHECK(workspace.saved() == Contents{"late"});
  CHECK(readFile(workspace.onBoard / "removed") == "late");
  client.request("terminate");
  client.event("terminated");
}

TEST_CUSTOM_SETUP("a deploy that is cut short leaves the old file whole") {
  Rig rig(Setup::PlainGdb);
  const Workspace workspace{rig};
  const fs::path model = workspace.folder / "models/net.onnx";
  const Json configuration = workspace.launching({{"deploy", {model.parent_path()}}});
  writeFile(model, "old");
  workspace.launch(configuration);

  writeFile(model, largeText('n'));
  Relay relay(rig.board.port());
  launchUpToTransfer(rig, relay, configuration);
  ::kill(rig.client.process().pid(), SIGKILL);
  relay.frozenToBoard = false;
  rig.awaitCleanBoard();
  CHECK((readFile(workspace.onBoard / "models/net.onnx") == "old"));
  CHECK(entriesOf(workspace.onBoard / "models") == std::set<std::string>{"net.onnx"});

  workspace.launch(configuration);
  CHECK((readFile(workspace.onBoard / "models/net.onnx") == largeText('n')));
  CHECK(workspace.saved().empty());
}

TEST_CUSTOM_SETUP("a deploy that fills the disk leaves the old file whole") {
  Rig rig(Setup::PlainGdb, {.ownTmp = true});
  const Workspace workspace{rig, rig.board.host() / "models", rig.board.tmp() / "small"};
  const Json configuration =
      workspace.launching({{"deploy", {workspace.folder}}, {"boardDir", "/tmp/small"}});
  writeFile(workspace.folder / "net.onnx", "old");
  workspace.launch(configuration);

  fs::resize_file(workspace.folder / "net.onnx", 40 << 20);
  rig.client.initialize();
  CHECK_HAS(rig.client.expectError("launch", configuration), "No space left");
  CHECK((readFile(workspace.onBoard / "models/net.onnx") == "old"));
  CHECK(entriesOf(workspace.onBoard / "models") == std::set<std::string>{"net.onnx"});
}

TEST_ON(PlainGdb, "files and folders and links take each other's places") {
  const Workspace workspace{rig};
  const fs::path& here = workspace.folder;
  const fs::path& there = workspace.onBoard;
  const std::string longName(200, 'n');
  writeFile(here / "folder/inner/a", "a");
  writeFile(here / "file", "b");
  writeFile(here / "target" / longName / "-", "c");
  fs::create_directory_symlink("target/" + longName, here / "link");
  writeFile(here / "data/d", "d");
  fs::create_directories(rig.board.home() / "ssd");
  fs::create_directories(there);
  fs::create_directory_symlink("../ssd", there / "data");
  const Json configuration = workspace.building("");
  workspace.launch(configuration);
  CHECK(readFile(there / "link/-") == "c");
  CHECK(readFile(rig.board.home() / "ssd/d") == "d");

  for (const char* name : {"folder", "file", "link"}) fs::remove_all(here / name);
  writeFile(here / "folder", "e");
  writeFile(here / "file/f", "f");
  writeFile(here / "link/-", "g");
  workspace.launch(configuration);
  CHECK(readFile(there / "folder") + readFile(there / "file/f") + readFile(there / "link/-") ==
        "efg");
  CHECK(readFile(there / "target" / longName / "-") == "c");
  CHECK(workspace.saved().empty());
  CHECK(workspace.launch(configuration).empty());

  writeFile(there / "results/run1", "precious");
  writeFile(here / "results", "");
  client.initialize();
  CHECK_HAS(client.expectError("launch", configuration), "has a folder in its place");
  CHECK(readFile(there / "results/run1") == "precious");
}

TEST_ON(PlainGdb, "a file from the future keeps its time and the build still sees each change") {
  const Workspace workspace{rig};
  // The last command compares only time stamps, as ninja and setuptools do.
  writeFile(workspace.folder / "Makefile",
            "made: made.o\n\tcp $< $@\nmade.o: code.c\n\tcp $< $@\n");
  const Json configuration = workspace.building(
      "make && if [ code.c -nt timed.o ]; then cp code.c timed.o; fi",
      {{"boardProgram", "/bin/sh"}, {"args", {"-c", "exit $(cat made)$(cat timed.o)"}}});
  const auto buildAs = [&](int digit) {
    writeFile(workspace.folder / "code.c", std::to_string(digit));
    return workspace.launch(configuration, 11 * digit);
  };
  buildAs(1);
  rig.board.shell("cd work && touch -d '+1 day' notes.txt && touch -d '+1 hour' made *.o");
  const auto time = fs::last_write_time(workspace.onBoard / "notes.txt");
  CHECK_HAS(buildAs(2), "Building everything again");
  CHECK(buildAs(3).find("Building everything") == std::string::npos);
  CHECK(workspace.launch(configuration, 33).ends_with("make: 'made' is up to date.\n"));
  CHECK(fs::last_write_time(workspace.onBoard / "notes.txt") == time);
  CHECK(workspace.saved().empty());
}

TEST_ON(PlainGdb, "CMake with ninja builds a change after the board's clock was set back") {
  const Workspace workspace{rig};
  writeFile(workspace.folder / "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.18)\nproject(app C)\nadd_executable(app main.c)\n");
  writeFile(workspace.folder / "main.c", "int main() { return 1; }\n");
  const Json configuration = workspace.building("cmake -G Ninja -B build && cmake --build build",
                                                {{"boardProgram", "build/app"}});
  workspace.launch(configuration, 1);
  // This moves every time stamp on the board an hour ahead, as if its clock had been set back.
  rig.board.shell(R"(cd work && touch build/notes.txt &&
      find . -type f -exec touch -r {} -d '+1 hour' {} ';' && cd .cudap/builds &&
      awk '{ printf "%.3f %.3f\n", $1 + 3600, $2 + 3600 }' times >ahead && mv ahead times)");
  const auto time = fs::last_write_time(workspace.onBoard / "build/notes.txt");
  writeFile(workspace.folder / "main.c", "int main() { return 2; }\n");
  workspace.launch(configuration, 2);
  CHECK(workspace.launch(configuration, 2).ends_with("ninja: no work to do.\n"));
  CHECK(fs::last_write_time(workspace.onBoard / "build/notes.txt") == time);
}

TEST_ON(PlainGdb, "what other accounts cannot read here they cannot read on the board") {
  const Workspace workspace{rig};
  writeFile(workspace.folder / ".env", "KEY=secret");
  writeFile(workspace.folder / "keys/robot.pem", "secret");
  writeFile(workspace.folder / "app", readFile("/bin/true"));
  for (const auto& [name, mode] : std::map<std::string, int>{
           {".", 0700}, {".env", 0644}, {"keys", 0750}, {"keys/robot.pem", 0640}, {"app", 0700}})
    setMode(workspace.folder / name, mode);
  const fs::path log = rig.board.host() / "log";
  writeFile(log, "an earlier one");
  setMode(log, 0644);
  workspace.launch(workspace.building("", {{"logFile", log}}));
  CHECK(modeOf(log) == 0600);
  CHECK(modeOf(workspace.onBoard / ".cudap") == 0700);
  for (const char* name : {".", ".env", "keys", "keys/robot.pem"})
    CHECK(modeOf(workspace.onBoard / name) == modeOf(workspace.folder / name));
  setMode(workspace.folder / "keys", 0700);
  workspace.launch(workspace.building(""));
  CHECK(modeOf(workspace.onBoard / "keys") == 0700);

  // cudap leaves the mode of the user's own folder alone, so it must make the file private.
  rig.board.shell("mkdir -m 755 open && chmod 755 .cache/cudap");
  workspace.launch(workspace.building("", {{"boardDir", "open"}}));
  CHECK(modeOf(rig.board.home() / "open") == 0755);
  CHECK(modeOf(rig.board.home() / "open/.env") == 0600);

  workspace.launch(workspace.launching({{"program", workspace.folder / "app"},
                                        {"boardProgram", "~/open/other"},
                                        {"boardDir", nullptr}}));
  CHECK(modeOf(rig.board.home() / ".cache/cudap") == 0700);
  CHECK(modeOf(rig.board.home() / "open/other") == 0700);
}

TEST_ON(PlainGdb, "the output of CMake and colcon on this machine is not synced") {
  const Workspace workspace{rig};
  const fs::path& here = workspace.folder;
  writeFile(here / "CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(app NONE)\n");
  run({"cmake", "-S", here, "-B", here / "build"});
  run({"cmake", "-S", here, "-B", here});
  for (const char* name : {"install/COLCON_IGNORE", "install/setup.sh", "log/COLCON_IGNORE",
                           "vendor/COLCON_IGNORE", "vendor/Makefile", "tools/build/script.sh"})
    writeFile(here / name, "");
  workspace.launch(
      workspace.building("test ! -e Makefile && cmake -B build && cmake --build build"));
  CHECK(entriesOf(workspace.onBoard) ==
        std::set<std::string>{".cudap", "CMakeLists.txt", "build", "tools", "vendor"});
  CHECK(fs::exists(workspace.onBoard / "vendor/Makefile"));

  // With no build command, the program must come from the host's build folder.
  writeFile(here / "build/app", readFile("/bin/true"), /*executable=*/true);
  workspace.launch(
      workspace.building("", {{"boardDir", "prebuilt"}, {"boardProgram", "build/app"}}));
}

TEST_ON(PlainGdb, "build.exclude takes patterns as .gitignore does") {
  const Workspace workspace{rig};
  const std::vector<std::string> left = {"a.bag",       "src/b.bag", "data/x",  "src/cache/x",
                                         "doc/a/b.png", "doc/c.png", "whole/x", "tab\t.bag"};
  const std::vector<std::string> kept = {"keep.bag", "src/data/x", "cache", "doc/a/b.txt",
                                         "fixture/CMakeCache.txt"};
  for (const auto& names : {left, kept}) {
    for (const std::string& name : names) writeFile(workspace.folder / name, name);
  }
  Json configuration = workspace.building("");
  configuration["build"]["exclude"] = {"*.bag",    "!keep.bag",    "/data",
                                       "cache/",   "doc/**/*.png", workspace.folder / "whole",
                                       "!fixture", "!fixture/**"};
  workspace.launch(configuration);
  for (const std::string& name : left)
    CHECK_FALSE_MESSAGE(fs::exists(workspace.onBoard / name), name);
  for (const std::string& name : kept) CHECK_MESSAGE(fs::exists(workspace.onBoard / name), name);
}

TEST_ON(PlainGdb, "the user's shell variables and those of cudap's scripts do not collide") {
  const Workspace workspace{rig};
  writeFile(workspace.folder / "a", "");
  const fs::path profile = rig.board.home() / ".bashrc";
  writeFile(profile, readFile(profile) + "export input=i run_folder=r TAR_OPTIONS=--nonsense\n");
  const std::string check =
      R"sh([ "$token $folder $line $nvcc $input $run_folder" = 'a b c d i r' ])sh";
  workspace.launch(workspace.building(
      check + " && [ -e a ]", {{"setup", "export token=a folder=b line=c nvcc=d HOME=/nowhere"},
                               {"env", {{"CUDAP_RUN", "mine"}}},
                               {"boardProgram", "/bin/sh"},
                               {"args", {"-c", check + " && [ $CUDAP_RUN != mine ]"}}}));
}

}  // namespace cudap::test
