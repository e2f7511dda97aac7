#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "server/board/connection/container.hpp"
#include "server/board/project/build_output.hpp"
#include "server/config/parse.hpp"
#include "support/system.hpp"

namespace cudap::board {

TEST_CASE("a build's errors get local paths wherever make is") {
  const test::Scratch here;
  test::writeFile(here / "my src/a.cu", "");
  config::SourceMap map;
  map.add("/board/work", here.path());
  BuildOutput output(map, "/board/work");
  const std::string local = here / "my src/a.cu";
  CHECK(output.read("my src/a.cu(12): error: x").text == local + ":12: error: x");
  CHECK(output.read("In file included from /board/work/my src/a.cu:3,").text ==
        "In file included from " + local + ":3,");
  output.read("ninja: Entering directory `build'");
  CHECK(output.read("../my src/a.cu:4:2: warning").text == local + ":4:2: warning");
  for (const char* plain :
       {"/usr/absent.h:1: note", "f(3) at 12:30", ":1", ": Entering directory '", ""})
    CHECK(output.read(plain).text == plain);
}

TEST_CASE("a container's mounts are found on whichever disk they are") {
  const char* board =
      "20 1 179:1 / / rw - ext4 /dev/mmcblk0p1 rw\n30 20 259:1 / /my\\040ssd rw - ext4 "
      "/dev/nvme0n1p1 rw\n";
  const char* inside =
      "Hello\n90 80 0:50 / / rw - overlay overlay rw\n91 90 259:1 /ws /workspace rw - ext4 "
      "/dev/nvme0n1p1 rw\n";
  const std::vector<Mount> mounts = mountsBetween(inside, board);
  REQUIRE(mounts.size() == 1);
  config::SourceMap map;
  map.add("/my ssd/ws/src", "/home/me/project");
  map.addMount(mounts.front().inside, mounts.front().outside);
  CHECK(map.toLocal("/workspace/src/a.cu") == "/home/me/project/a.cu");
  CHECK(map.toBuilt("/home/me/project/a.cu") == "/workspace/src/a.cu");
}

TEST_CASE("a wrong project attribute is named") {
  const auto refusal = [](const char* text, bool attach = false) -> std::string {
    nlohmann::json configuration = nlohmann::json::parse(text);
    configuration["boardProgram"] = "app";
    try {
      config::parseLaunch(configuration, attach);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  };
  CHECK(refusal(R"({"build": "make"})").starts_with(R"("build" must be an object)"));
  CHECK(refusal(R"({"build": {"comand": "make"}})").starts_with(R"("build.comand" is unknown)"));
  CHECK(refusal(R"({"build": {"sync": "/absent"}})").starts_with(R"("build.sync" names /absent)"));
  CHECK(refusal(R"({"build": {"exclude": "data"}})").starts_with(R"("build.exclude" has nothing)"));
  CHECK(refusal(R"({"build": {"sync": "/", "exclude": ["../a"]}})")
            .starts_with(R"("build.exclude[0]" leads out)"));
  CHECK(refusal(R"({"deploy": [""]})").starts_with(R"("deploy[0]" is empty)"));
  CHECK(refusal(R"({"container": "--privileged"})")
            .starts_with(R"("container" is not a container's name)"));
  CHECK(refusal(R"({"container": {"name": "a", "command": "sudo exec"}})")
            .starts_with(R"("container.command" names no)"));
  CHECK(refusal(R"({"waitFor": true})", /*attach=*/true)
            .starts_with(R"("waitFor" has nothing to wait for)"));
  // As Lua and Lisp send what is empty.
  CHECK(refusal(R"({"build": [], "deploy": {}, "libraries": {}, "container": "", "sudo": "false"})")
            .empty());
}

}  // namespace cudap::board
