#include "server/config/files/launch_file.hpp"

#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

/// Reads a launch.json with this text, in a workspace called "Zoë's rig".
config::SelectedConfiguration chosenFrom(const std::string& text, const std::string& name = "") {
  const Scratch scratch;
  const fs::path file = scratch / "Zoë's rig/.vscode/launch.json";
  writeFile(file, text);
  writeFile(scratch / "Zoë's rig/build/app", "");
  const fs::path before = fs::current_path();
  try {
    config::SelectedConfiguration chosen = config::loadConfiguration(file, name);
    fs::current_path(before);
    return chosen;
  } catch (const std::exception& error) {
    fs::current_path(before);
    return {error.what(), 0, {}};
  }
}

}  // namespace

TEST_CASE("launch file: a configuration is read as an editor would") {
  const config::SelectedConfiguration chosen = chosenFrom(
      "\xEF\xBB\xBF// Mine\r\n"
      R"({"configurations": [
        {"type": "cppdbg", "name": "other", "program": "${file}"}, 7,
        {"type": "cudap", "request": "attach", "name": "attach", "processId": "${command:pick}"},
        {"type": "cudap", "request": "launch", "name": "run", "program": "build/app", /* here */
         "args": ["${workspaceFolderBasename}${/}${env:CUDAP_UNSET}x", "${SHELLS} ${", "${userHome}"],
         "sourceMap": {"/src/${workspaceFolderBasename}": "${workspaceFolder}/src"},
         "cwd": "any", "linux": {"cwd": "mine"}, "osx": {"cwd": "mine"},
         "windows": {"cwd": "${file}"}, "preLaunchTask": "${defaultBuildTask}", "arg": 1,
        },
      ]})");
  REQUIRE(chosen.name == "run");
  CHECK(chosen.outOf == 2);
  CHECK(chosen.launch.program.string().ends_with("/Zoë's rig/build/app"));
  CHECK(chosen.launch.args ==
        std::vector<std::string>{"Zoë's rig/x", "${SHELLS} ${", std::getenv("HOME")});
  CHECK(chosen.launch.sourceMap.toLocal("/src/Zoë's rig/a.cu")
            .string()
            .ends_with("/Zoë's rig/src/a.cu"));
  CHECK(chosen.launch.cwd == "mine");
  REQUIRE(chosen.launch.warnings.size() == 2);
  CHECK_HAS(chosen.launch.warnings[0], "The nearest is \"args\"");
  CHECK_HAS(chosen.launch.warnings[1], "\"preLaunchTask\" is not run");
}

TEST_CASE("launch file: a configuration that cannot be used is explained") {
  const std::string two = R"({"configurations": [
      {"type": "cudap", "name": "a", "boardProgram": "a", "args": ["${input:size}"]},
      {"type": "cudap", "name": "b", "boardProgram": "b"}]})";
  CHECK(chosenFrom(two, "b").launch.boardProgram == "b");
  CHECK_HAS(chosenFrom(two).name, "\"args\" holds ${input:size}, which only an editor can expand");
  CHECK_HAS(chosenFrom(two, "c").name, R"(called "c". It has "a", "b".)");
  CHECK_HAS(chosenFrom("").name, "Add one with `cudap init`");
  CHECK_HAS(chosenFrom("[]").name, "is not a launch.json");
}

}  // namespace cudap::test
