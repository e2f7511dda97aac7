// Debug information as projects ship it.
#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

/// A project whose one source is built and split by a shell line, which runs in its root.
struct ShippedProject {
  fs::path root;
  fs::path source = root / "src/main.c";

  ShippedProject(const Rig& rig, const std::string& name, const std::string& commands)
      : root(rig.board.host() / name) {
    fs::create_directories(root / "build");
    writeFile(source,
              "struct Pose { int turns; };\nint main(void) {\n"
              "  struct Pose pose = {42};\n  return pose.turns;\n}\n");
    run({"sh", "-ec", "cd \"$0\"; " + commands, root});
  }

  /// Returns the console's text.
  [[nodiscard]] std::string debug(const Rig& rig) const {
    Client client(rig.clientEnvironment());
    client.launch(rig.configuration("", {{"program", root / "build/app"}}));
    CHECK(client.setBreakpoints(source, {4}).at(0).verified);
    client.request("configurationDone");
    const Stop stop = client.awaitStop();
    CHECK(stop.top.path == source);
    CHECK(client.locals(stop.top).named("pose").value == "{turns = 42}");
    client.request("disconnect");
    CHECK(occurrences(client.output("console"), "Build it with -g") == 0);
    return client.output("console");
  }
};

}  // namespace

TEST_EVERYWHERE("debug information in a separate file is found, however it was split") {
  const std::string build = "cd build; gcc -g ../src/main.c -o app ";
  const std::string splitOff = "objcopy --only-keep-debug app app.dbg; strip app; ";
  const std::string byId =
      R"sh(id=$(readelf -n app | sed -n 's|.*Build ID: \(..\)|\1/|p'); to=../lib/debug/.build-id/$id.debug; mkdir -p "${to%/*}"; mv app.dbg "$to")sh";
  const std::string inParts =
      "cd build; mkdir -p parts; gcc -g$v -gsplit-dwarf -c ../src/main.c "
      "-o parts/main.o; gcc parts/main.o -o app; ";
  const std::vector<std::pair<std::string, std::string>> builds = {
      {"debug link", build + ";" + splitOff + "objcopy --add-gnu-debuglink=app.dbg app"},
      {"no build id",
       build + "-Wl,--build-id=none;" + splitOff +
           "objcopy --add-gnu-debuglink=app.dbg app; mkdir .debug; mv app.dbg .debug"},
      {"build id", build + ";" + splitOff + byId},
      {"dwo", "v=; " + inParts},
      {"dwp", "v=dwarf-4; " + inParts + "dwp -e app; rm -r parts"},
      {"dwz", build + "; cp app twin; dwz -m common.dwz app twin"}};
  for (const auto& [name, commands] : builds) {
    INFO(name);
    const ShippedProject project(rig, name, commands);
    const bool uploads = rig.setup != Setup::OnHost && rig.setup != Setup::Local;
    CHECK(occurrences(project.debug(rig), "of debug information to the board") ==
          (uploads ? 1 : 0));
    if (name == "dwo") CHECK(occurrences(project.debug(rig), "Copied") == 0);
  }
}

TEST_EVERYWHERE("sources with paths relative to the project need no sourceMap") {
  const std::string map = R"( -g "-fdebug-prefix-map=$0=." )";
  for (const auto& [name, commands] : std::vector<std::pair<std::string, std::string>>{
           {"at the root", "gcc" + map + "src/main.c -o build/app"},
           {"as make does", "cd build; gcc" + map + "../src/main.c -o app"},
           {"as CMake does", "cd build; gcc" + map + R"("$0/src/main.c" -o app)"}}) {
    INFO(name);
    std::ignore = ShippedProject(rig, name, commands).debug(rig);
  }
}

}  // namespace cudap::test
