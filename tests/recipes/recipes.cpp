// Runs the recipes of docs/projects.md, as that page has them, with the software that they are for.
#include <csignal>
#include <thread>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "e2e/applications/application.hpp"
#include "server/support/scope_exit.hpp"

namespace cudap::test {
namespace {

/// A copy of one of the projects in this folder.
class Recipe {
 public:
  Recipe(const Rig& rig, const std::string& project)
      : rig_(rig), folder_(rig.board.host() / project) {
    fs::copy(sourcePath("tests/recipes") / project, folder_, fs::copy_options::recursive);
  }

  [[nodiscard]] fs::path operator/(const fs::path& file) const { return folder_ / file; }

  /// Returns the configuration of that name, with only the board changed.
  [[nodiscard]] Json configuration(const std::string& name) const {
    std::string page = readFile(sourcePath("docs/projects.md"));
    boost::replace_all(page, "${workspaceFolder}", folder_.string());
    const std::size_t start = page.rfind("```json", page.find(R"("name": ")" + name + '"')) + 7;
    const Json all = Json::parse(page.substr(start, page.find("```", start) - start));
    for (Json found : all.at("configurations")) {
      found.update({{"board", "board"}, {"sshConfig", rig_.board.sshConfig()}});
      if (const char* log = std::getenv("CUDAP_TEST_LOG")) found["logFile"] = log;
      if (found.at("name") == name) return found;
    }
    throw std::runtime_error("the page has no recipe " + name);
  }

 private:
  const Rig& rig_;
  fs::path folder_;
};

void addCommand(const Board& board, const std::string& name, const std::string& script) {
  writeFile(board.home() / "bin" / name, script, true);
  writeFile(board.home() / ".bashrc",
            readFile(board.home() / ".bashrc") + "PATH=$HOME/bin:$PATH\n");
}

Stop runToMark(Client& client, const Json& configuration, const fs::path& source) {
  launchParent(client, configuration);
  client.setBreakpoints(source, {lineWith(source, "@stop")});
  client.request("configurationDone");
  Stop stop = client.awaitStop();
  CHECK(stop.top.path == source);
  CHECK(stop.top.line == lineWith(source, "@stop"));
  return stop;
}

}  // namespace

TEST_ON(CudaGdb, "a PyTorch extension is debugged in DataLoader's workers") {
  const Recipe recipe(rig, "pytorch");
  rig.board.shell("/usr/bin/python3 -m venv --without-pip --system-site-packages venv");
  const fs::path source = recipe / "my_ops.cpp";
  client.capabilities["supportsStartDebuggingRequest"] = true;
  client.initialize();
  const int launch = client.send("launch", recipe.configuration("train.py"));
  // PyTorch's headers take longer to compile than the client waits.
  const auto compiles = [&] {
    return std::ranges::count(rig.board.processes(), "cc1plus", &RunningProcess::name) > 0;
  };
  waitUntil(compiles, "the compiler");
  while (compiles()) std::this_thread::sleep_for(std::chrono::seconds(1));
  REQUIRE(client.response(launch).at("success") == true);
  client.request("configurationDone");
  std::vector<std::unique_ptr<ChildSession>> workers;
  std::set<std::string> samples;
  while (samples.size() < 2) {
    auto child = std::make_unique<ChildSession>(rig, client);
    child->setBreakpoints(source, {lineWith(source, "@stop")});
    child->request("configurationDone");
    const Stop stop = child->awaitStop();
    samples.insert(child->evaluate("index", "watch", stop.top.id).value);
    const std::vector<Frame> frames = child->stack(stop.thread);
    const auto python = std::ranges::find(frames, (recipe / "train.py").string(), &Frame::path);
    REQUIRE(python != frames.end());
    CHECK(python->name == "Samples.__getitem__");
    CHECK(python->line == lineWith(recipe / "train.py", "@sample"));
    CHECK(std::ranges::count(frames, "_worker_loop", &Frame::name) == 1);
    CHECK(child->resume("next").top.line == stop.top.line + 1);
    workers.push_back(std::move(child));
  }
  CHECK(samples == std::set<std::string>{"0", "1"});
  for (const auto& worker : workers) worker->request("continue", {{"threadId", 1}});
  CHECK(client.awaitExit() == 0);
  CHECK_HAS(client.output(), "total 6.0");
  for (const auto& worker : workers) worker->finish();
}

TEST_ON(CudaGdb, "a GStreamer plug-in is debugged in its streaming thread") {
  const Recipe recipe(rig, "gstreamer");
  const Stop stop = runToMark(client, recipe.configuration("myfilter"), recipe / "myfilter.c");
  CHECK(stop.thread != 1);
  CHECK(std::stoi(client.evaluate("size", "watch", stop.top.id).value) >= 320 * 240);
  CHECK(std::ranges::any_of(client.stack(stop.thread), [](const Frame& frame) {
    return frame.name.starts_with("gst_pad_push");
  }));
  CHECK(client.resume("next").top.line == stop.top.line + 1);
  client.request("terminate");
  CHECK_HAS(client.output(), "handling interrupt");
}

TEST_CUSTOM_SETUP("a colcon workspace's node is started, launched and waited for") {
  Rig rig(Setup::CudaGdb);
  const Recipe recipe(rig, "colcon");
  const fs::path source = recipe / "src/demo/talker.cpp";
  addCommand(rig.board, "colcon",
             fmt::format("#!/bin/sh\nexec {} \"$@\"\n", toolPath("colcon/bin/colcon").string()));
  // No package has ROS 2, so its set-up is empty, and a script stands in for `ros2`.
  addCommand(rig.board, "ros2", readFile(sourcePath("tests/recipes/ros2.py")));
  const auto withoutRos = [&](const char* name) {
    Json configuration = recipe.configuration(name);
    configuration["setup"] = boost::replace_all_copy(configuration.at("setup").get<std::string>(),
                                                     "/opt/ros/humble/setup.bash", "/dev/null");
    return configuration;
  };

  Client alone(rig.clientEnvironment());
  Stop stop = runToMark(alone, withoutRos("Start talker"), source);
  CHECK_HAS(alone.evaluate("node", "watch", stop.top.id).value, "__node:=talker");
  alone.request("disconnect");

  launchParent(rig.client, withoutRos("Launch the robot"));
  rig.client.request("configurationDone");
  ChildSession talker(rig, rig.client);
  stop = talker.runTo(source, "@stop");
  CHECK(stop.top.path == source);
  CHECK_HAS(talker.evaluate("node", "watch", stop.top.id).value, "__node:=talker");
  rig.client.awaitOutput("__node:=listener runs");
  rig.client.request("terminate");
  talker.finish();

  Client waiting(rig.clientEnvironment());
  waiting.initialize();
  const int attach = waiting.send("attach", recipe.configuration("Wait for talker"));
  waiting.awaitOutput("Waiting for talker", "console");
  const Child node(rig.board.sshCommand(R"(sh -c 'kill -STOP $$; exec "$@"' cudap-hold )"
                                        ".cache/cudap/colcon-*/install/demo/lib/demo/talker"),
                   rig.board.host() / "errors");
  REQUIRE(waiting.response(attach).at("success") == true);
  waiting.request("configurationDone");
  CHECK(waiting.awaitStop().top.path == source);
  waiting.request("disconnect", {{"terminateDebuggee", true}});
  rig.finish();
}

TEST_CUSTOM_SETUP("a project is built and debugged in a podman container") {
  // crun refuses a machine that has both kinds of cgroups, and needs neither.
  Rig rig(Setup::CudaGdb, {.hidden = {"/sys/fs/cgroup"}});
  const Recipe recipe(rig, "container");
  const std::string podman = toolPath("podman");
  addCommand(
      rig.board, "podman",
      fmt::format("#!/bin/sh\nexport LD_LIBRARY_PATH=$(echo {0}/usr/lib/*-linux-gnu) "
                  "XDG_RUNTIME_DIR=$HOME/run\nmkdir -p ~/run\n"
                  "exec {0}/usr/bin/podman --conmon {0}/usr/bin/conmon --runtime crun "
                  "--storage-driver vfs --cgroup-manager cgroupfs --events-backend none \"$@\"\n",
                  podman));
  // No registry is within reach, so the image is this machine's /usr and the toolkit.
  const std::string toolkit = fs::canonical(toolPath("cuda"));
  rig.board.shell(fmt::format(
      "mkdir -p image/tmp && for name in bin lib lib64 sbin; do ln -s usr/$name image/$name; done "
      "&& "
      "podman run -d --name robot --cgroups disabled --network none --cap-add SYS_PTRACE "
      "--ulimit host -e '{0}' -v /usr:/usr -v /etc/alternatives:/etc/alternatives -v {1}:{2} -v "
      "{1}:{1} "
      "--rootfs ~/image tail -f /dev/null </dev/null",
      rig.board.marker(), toolkit, toolPath("cuda").string()));
  const ScopeExit remove([&] {
    for (const RunningProcess& process : rig.board.processes()) ::kill(process.pid, SIGKILL);
  });

  Json configuration = recipe.configuration("In the container");
  configuration.update(
      {{"container", {{"name", "robot"}, {"command", "podman"}}}, {"children", true}});
  const Stop stop = runToMark(rig.client, configuration, recipe / "app.cpp");
  CHECK(rig.client.gdb("shell ls /run/.containerenv") == "/run/.containerenv");
  rig.client.request("continue", {{"threadId", stop.thread}});
  ChildSession child(rig, rig.client);
  child.runTo(recipe / "app.cpp", "@child");
  rig.client.request("terminate");
  child.finish();
  rig.client.request("disconnect");
  CHECK(rig.client.awaitEnd() == 0);
  CHECK(rig.board.shell("podman exec robot sh -c 'cat /proc/[0-9]*/comm' | sort | xargs")
            .ends_with("sh tail\n"));
}

}  // namespace cudap::test
