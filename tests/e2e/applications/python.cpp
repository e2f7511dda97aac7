// Each Python is a real one, without its debug information, as a Jetson has it.
#include <fmt/core.h>

#include "e2e/applications/application.hpp"
#include "e2e/live.hpp"
#include "e2e/project.hpp"

namespace cudap::test {
namespace {

/// The long gap and the loop need the longer forms of each release's line table.
std::string trainingScript() {
  return "import multiprocessing, sys, threading, ops\n"
         "def größe(n):\n" +
         std::string(300, '\n') +
         "    for i in range(2):\n"
         "        n += i\n"
         "    return ops.work(n)  # @leaf\n"
         "def batches():\n"
         "    yield größe(1)  # @generator\n"
         "def step():\n"
         "    return sum(batches())  # @step\n"
         "def epoch():\n"
         "    return ops.call(step)  # @epoch\n"
         "def train():\n"
         "    print(epoch())  # @train\n"
         "def worker():\n"
         "    größe(5)  # @worker\n"
         "if __name__ == '__main__':\n"
         "    if sys.argv[1:] == ['thread']:\n"
         "        other = threading.Thread(target=train)\n"
         "    else:\n"
         "        other = multiprocessing.get_context(sys.argv[1]).Process(target=worker)\n"
         "    other.start()\n"
         "    other.join()  # @join\n";
}

class PythonProject {
 public:
  /// The version is "Debian" or one of conda-forge's.
  PythonProject(const Rig& rig, const std::string& version)
      : rig_(rig), folder_(Project(rig).folder()) {
    const fs::path prefix = version == "Debian" ? "/usr" : toolPath("python-" + version);
    const fs::path headers = toolPath("python-3.8/include/python3.8");
    if (!fs::exists(prefix / "bin/python3") || !fs::exists(headers))
      throw MissingTool("Python " + version + ", which comes with micromamba");
    writeFile(script(), trainingScript());
    fs::copy(programSource("callback_extension.c"), extension());
    fs::rename(compile(extension(), {"-shared", "-fPIC", "-I", headers}), folder_ / "ops.so");
    python_ = prefix / "bin/python3";
    if (version == "Debian") return;
    home_ = prefix;
    python_ = rig.board.home() / "python/bin/python3";
    fs::create_directories(python_.parent_path());
    fs::create_symlink(prefix / "lib", rig.board.home() / "python/lib");
    run({"strip", "-o", python_, prefix / "bin/python3"});
  }

  [[nodiscard]] fs::path script() const { return folder_ / "train.py"; }
  [[nodiscard]] fs::path extension() const { return folder_ / "ops.c"; }
  [[nodiscard]] Json configuration(const std::string& argument) const {
    Json json = rig_.configuration("", {{"program", nullptr},
                                        {"boardProgram", python_},
                                        {"args", {"train.py", argument}},
                                        {"deploy", {script(), folder_ / "ops.so"}}});
    if (!home_.empty()) json["env"] = {{"PYTHONHOME", home_}};
    return json;
  }
  /// Returns a line for each frame of the script and of the extension. Runs of the same are one.
  [[nodiscard]] std::string describe(const std::vector<Frame>& frames) const {
    std::string text;
    for (const Frame& frame : frames) {
      if (frame.path != script() && frame.path != extension()) continue;
      const std::string line =
          frame.path == script() ? fmt::format("{}:{} ", frame.name, frame.line) : frame.name + " ";
      if (!text.ends_with(line)) text += line;
    }
    return text;
  }
  [[nodiscard]] std::string at(const std::string& function, const std::string& mark) const {
    return fmt::format("{}:{} ", function, lineWith(script(), "# @" + mark));
  }

 private:
  const Rig& rig_;
  fs::path folder_;
  fs::path python_;
  fs::path home_;
};

Stop runToWork(const PythonProject& project, Client& client, const Json& configuration) {
  client.launch(configuration);
  client.setBreakpoints(project.extension(), {lineWith(project.extension(), "@work")});
  client.request("configurationDone");
  return client.awaitStop();
}

void checkPythonFrames(const std::string& version, Setup setup = Setup::CudaGdb) {
  Rig rig(setup);
  Client& client = rig.client;
  const PythonProject project(rig, version);
  const Stop stop = runToWork(project, client, project.configuration("thread"));
  const std::vector<Frame> frames = client.stack(stop.thread);
  CHECK(project.describe(frames) ==
        "work " + project.at("größe", "leaf") + project.at("batches", "generator") +
            project.at("step", "step") + "descend call " + project.at("epoch", "epoch") +
            project.at("train", "train"));
  // This thread has let go of the interpreter's lock, and may not have reached `join` yet.
  CHECK_HAS(project.describe(client.stack(1)), "<module>:3");

  const Json body = client.request("stackTrace", {{"threadId", stop.thread}});
  CHECK(body.at("totalFrames") == frames.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const bool isUsers =
        frames[i].path == project.script() || frames[i].path == project.extension();
    CHECK_MESSAGE(
        (body.at("stackFrames").at(i).value("presentationHint", "") != "subtle") == isUsers,
        frames[i].name);
    if (i % 7 == 0)
      CHECK(client.stack(stop.thread, static_cast<int>(i), 2).at(0).name == frames[i].name);
  }
  CHECK(std::ranges::any_of(
      frames, [](const Frame& frame) { return frame.path.ends_with("threading.py"); }));
  const auto leaf = std::ranges::find(frames, "größe", &Frame::name);
  REQUIRE(leaf != frames.end());
  CHECK(client.request("scopes", {{"frameId", leaf->id}}).at("scopes").empty());
  const auto native = std::ranges::find(frames, "descend", &Frame::name);
  CHECK(client.locals(*native).named("depth").value == "0");
  CHECK(client.continueToExit() == 0);
  CHECK(client.output() == "4\n");
  rig.finish();
}

}  // namespace

TEST_CUSTOM_SETUP("python: frames are in their place - 3.6") { checkPythonFrames("3.6"); }
TEST_CUSTOM_SETUP("python: frames are in their place - 3.8") { checkPythonFrames("3.8"); }
TEST_CUSTOM_SETUP("python: frames are in their place - 3.10") { checkPythonFrames("3.10"); }
TEST_CUSTOM_SETUP("python: frames are in their place - 3.12") { checkPythonFrames("3.12"); }
TEST_CUSTOM_SETUP("python: frames are in their place - Debian's") { checkPythonFrames("Debian"); }
TEST_CUSTOM_SETUP("python: frames are in their place - gdb") {
  checkPythonFrames("Debian", Setup::PlainGdb);
}

TEST_ON(CudaGdb, "python: an unknown version shows the native stack alone") {
  const PythonProject project(rig, "3.13");
  const Stop stop = runToWork(project, client, project.configuration("thread"));
  CHECK(project.describe(client.stack(stop.thread)) == "work descend call ");
  CHECK(client.output("stderr").empty());
}

TEST_ON(CudaGdb, "python: a breakpoint in an extension is hit in a multiprocessing worker") {
  const PythonProject project(rig, "Debian");
  for (const auto& [method, pattern] : {std::pair("fork", "train.py"), {"spawn", "*spawn_main*"}}) {
    Client parent(rig.clientEnvironment());
    Json configuration = project.configuration(method);
    configuration.update({{"children", pattern}, {"libraries", "ops.so"}});
    launchParent(parent, configuration);
    parent.request("configurationDone");
    ChildSession worker(rig, parent);
    const Stop stop = worker.runTo(project.extension(), "@work");
    CHECK(project.describe(worker.stack(stop.thread))
              .starts_with("work " + project.at("größe", "leaf") + project.at("worker", "worker")));
    CHECK(worker.continueToExit() == 0);
    CHECK(parent.awaitExit() == 0);
    worker.finish();
  }
}

TEST_ON(CudaGdb, "python: a step is one round trip") {
  const PythonProject project(rig, "Debian");
  const Relay relay(rig.board.port());
  Json configuration = project.configuration("thread");
  configuration.update(rig.through(relay));
  configuration["debuggerPath"] = toolPath("gdb-without-python/usr/bin/gdb");
  const Stop stop = runToWork(project, client, configuration);
  const std::string frames = project.describe(client.stack(stop.thread));
  CHECK_HAS(frames, project.at("train", "train"));
  const auto step = [&] {
    client.resume("next");
    CHECK(project.describe(client.stack(stop.thread)) == frames);
  };
  step();
  const long before = relay.roundTrips;
  step();
  CHECK(relay.roundTrips - before == 1);
  client.request("disconnect");
}

TEST_CUSTOM_SETUP("python: at a stop in a kernel the host thread has its frames") {
  Rig rig(Setup::CudaGdb, {.simulatedGpu = true});
  const fs::path folder = Project(rig).folder();
  writeFile(folder / "kernel.cu",
            "__global__ void fill(int* out) {\n  *out = 1;\n}\n"
            "extern \"C\" void launch() {\n  int* out;\n  cudaMalloc(&out, 4);\n"
            "  fill<<<1, 1>>>(out);\n  cudaDeviceSynchronize();\n}\n");
  writeFile(folder / "run.py",
            "#!/usr/bin/env python3\nimport ctypes, os\n"
            "def forward():\n    ctypes.CDLL('./kernel.so').launch()\n"
            "forward()\nif os.fork(): os.wait()\n",
            true);
  const Json build = {{"sync", folder},
                      {"command",
                       "nvcc -g -G -arch=sm_87 -Xfatbin -compress=false -shared "
                       "-Xcompiler -fPIC -L$HOME/lib kernel.cu -o kernel.so"}};
  Client& client = rig.client;
  launchParent(client,
               rig.configuration(
                   "", {{"program", folder / "run.py"}, {"build", build}, {"children", true}}));
  client.setBreakpoints(folder / "kernel.cu", {2});
  client.request("configurationDone");
  CHECK(client.awaitStop().top.name == "fill");
  std::string script;
  for (const Frame& frame : client.stack(1)) {
    if (frame.path == folder / "run.py") script += fmt::format("{}:{} ", frame.name, frame.line);
  }
  CHECK(script == "forward:4 <module>:5 ");
  client.request("continue", {{"threadId", 1}});

  // This fork has a driver that its parent has started, as a DataLoader's worker does.
  ChildSession forked(rig, client);
  forked.set("setFunctionBreakpoints", {{{"name", "_exit"}}});
  forked.request("configurationDone");
  CHECK(forked.awaitStop().reason == "function breakpoint");
  CHECK(forked.continueToExit() == 0);
  CHECK(client.awaitExit() == 0);
  forked.finish();
  rig.finish();
}

}  // namespace cudap::test
