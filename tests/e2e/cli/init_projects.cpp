// `cudap init BOARD` in a project, with the real CMake, make and nvcc on the simulated GPU.
#include <fmt/core.h>

#include "e2e/doctor.hpp"
#include "e2e/project.hpp"

namespace cudap::test {
namespace {

constexpr const char* fillSource = R"(#include "answer.h"
__global__ void fill(int* out) {
  int answer = ANSWER;
  *out = answer;
}
int main() {
  int* out = nullptr;
  cudaMalloc(&out, sizeof *out);
  fill<<<1, 1>>>(out);
  return cudaDeviceSynchronize();
}
)";

constexpr const char* answerSource = "#include \"answer.h\"\nint main() { return ANSWER; }\n";

BoardOptions simulatedOrin() {
  return {.simulatedGpu = true,
          .files = {{"/sys/firmware/devicetree/base/model", "NVIDIA Jetson AGX Orin"},
                    {"/sys/firmware/devicetree/base/compatible", "nvidia,tegra234"}}};
}

/// Has nvcc and the linker take the simulator's runtime for NVIDIA's, as the login's environment
/// can. The simulator also needs its kernels uncompressed.
void linkWithSimulator(const Board& board) {
  writeFile(board.home() / ".bashrc",
            "export NVCC_PREPEND_FLAGS=\"-Xfatbin -compress=false -L$HOME/lib\"\n"
            "export LDFLAGS=-L$HOME/lib\n");
}

/// Runs `cudap init board`, and returns what it wrote as an editor would send that.
Json initIn(const Rig& rig, const Project& project, const std::string& more = "") {
  const CommandOutput printed = project.cudap(
      fmt::format("init board --ssh-config {} {}", rig.board.sshConfig().string(), more));
  REQUIRE_MESSAGE(printed.status == 0, printed.errors);
  Json configuration =
      Json::parse(readFile(project.folder() / ".vscode/launch.json")).at("configurations").back();
  REQUIRE(configuration.at("build").at("sync") == "${workspaceFolder}");
  configuration["build"]["sync"] = project.folder();
  return configuration;
}

/// Saves the header with a date from years ago, as a host with a wrong clock would.
void setAnswer(const fs::path& sources, int answer) {
  writeFile(sources / "answer.h", fmt::format("#define ANSWER {}\n", answer));
  run({"touch", "-d", fmt::format("{} months ago", answer), sources / "answer.h"});
}

void checkAnswerInKernel(const Rig& rig, const Json& configuration, const fs::path& sources,
                         int answer) {
  setAnswer(sources, answer);
  Client client(rig.clientEnvironment());
  client.launch(configuration);
  client.setBreakpoints(sources / "fill.cu", {4});
  client.request("configurationDone");
  const Stop stop = client.awaitStop();
  CHECK(stop.top.path == sources / "fill.cu");
  CHECK(client.locals(stop.top).named("answer").value == std::to_string(answer));
  CHECK(client.evaluate("threadIdx.x").value == "0");
  CHECK(client.continueToExit() == 0);
}

}  // namespace

TEST_CUSTOM_SETUP("init: a fresh CMake project stops in its kernel and then runs an edit") {
  const Rig rig(Setup::CudaGdb, simulatedOrin());
  linkWithSimulator(rig.board);
  const Project project(rig);
  const fs::path sources = project.folder() / "src";
  writeFile(project.folder() / "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.10)\nproject(fill LANGUAGES CUDA)\n"
            "add_subdirectory(src)\n");
  writeFile(sources / "CMakeLists.txt", "add_executable(${PROJECT_NAME} fill.cu)\n");
  writeFile(sources / "fill.cu", fillSource);
  // The user has configured the project on this machine too.
  writeFile(project.folder() / "build-debug/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=/a\n");
  const Json configuration = initIn(rig, project);
  checkAnswerInKernel(rig, configuration, sources, 41);
  checkAnswerInKernel(rig, configuration, sources, 42);
}

TEST_CUSTOM_SETUP(
    "init: a Makefile with no -G and no headers stops in its kernel and runs an edit") {
  const Rig rig(Setup::CudaGdb, simulatedOrin());
  linkWithSimulator(rig.board);
  const Project project(rig);
  writeFile(project.folder() / "Makefile",
            "NVCC := nvcc -O2\nfill: fill.o\n\t$(NVCC) $^ -o $@\n%.o: %.cu\n\t$(NVCC) -c $<\n");
  writeFile(project.folder() / "fill.cu", fillSource);
  for (const char* product : {"fill", "fill.o"})
    writeFile(project.folder() / product, "built for this machine");
  const Json configuration = initIn(rig, project);
  checkAnswerInKernel(rig, configuration, project.folder(), 41);
  checkAnswerInKernel(rig, configuration, project.folder(), 42);
  CHECK_HAS(project.cudap("run").errors, "'fill' is up to date");
}

TEST_ON(PlainGdb, "init: a header's edit is not lost in a build that fails") {
  const Project project(rig);
  writeFile(project.folder() / "Makefile",
            "all: other\napp: app.o end.o\n\tgcc $^ -o $@\nother: other.c\n\tgcc $< -o $@\n");
  for (const char* name : {"app.c", "other.c"}) writeFile(project.folder() / name, answerSource);
  writeFile(project.folder() / "end.c", "");
  setAnswer(project.folder(), 7);
  initIn(rig, project, "--target app");
  const CommandOutput first = project.cudap("run");
  CHECK(first.status == 7);
  CHECK_MESSAGE(first.errors.find("-g.") == std::string::npos, first.errors);

  writeFile(project.folder() / "end.c", "broken");
  setAnswer(project.folder(), 8);
  CHECK_HAS(project.cudap("run").errors, "The build failed");
  writeFile(project.folder() / "end.c", "");
  CHECK(project.cudap("run").status == 8);
}

TEST_CUSTOM_SETUP("a build gets the SM from the chip or nvidia-smi or setup or nvcc") {
  const Rig rig(Setup::CudaGdb, simulatedOrin());
  const Project project(rig);
  const auto flags = [&](const char* setup = "") {
    project.configureLine(
        ":", {{"setup", setup},
              {"build", {{"sync", "."}, {"command", "echo \"[$CUDAP_SM $CUDAP_NVCC_FLAGS]\""}}}});
    return project.cudap("run").errors;
  };
  const fs::path chip = rig.board.file("/sys/firmware/devicetree/base/compatible");
  writeFile(chip, "nvidia,tegra210");
  CHECK_HAS(flags(), "[53 -g -G -gencode=arch=compute_53,code=sm_53]");
  CHECK_HAS(flags("export CUDAP_SM=72"), "[72 -g -G -gencode=arch=compute_72,code=sm_72]");
  fs::remove(chip.parent_path() / "model");
  addToPath(rig.board, "nvidia-smi", "echo '575.57.08, NVIDIA A10, 8.6'");
  CHECK_HAS(flags(), "[86 ");
  addToPath(rig.board, "nvidia-smi", "exit 9");
  CHECK_HAS(flags(), "cannot tell the GPU's SM, and takes nvcc's default, sm_52.");
}

TEST_ON(PlainGdb, "init: a colcon workspace is built and runs an edit") {
  const std::string colcon = toolPath("colcon/bin/colcon");
  if (!fs::exists(colcon)) throw MissingTool("colcon, which comes with micromamba");
  addToPath(rig.board, "colcon", "exec " + colcon + " \"$@\"");
  const Project project(rig);
  const fs::path package = project.folder() / "src/robot/demo";
  writeFile(package / "package.xml",
            "<package format=\"3\"><name>demo_nodes</name><version>0.0.0</version>"
            "<description>A</description><maintainer email=\"a@example.invalid\">A</maintainer>"
            "<license>MIT</license><export><build_type>cmake</build_type></export></package>");
  writeFile(
      package / "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.10)\nproject(demo_nodes C)\n"
      "add_executable(talker talker.c)\ninstall(TARGETS talker DESTINATION lib/demo_nodes)\n");
  writeFile(package / "talker.c", answerSource);
  initIn(rig, project);
  for (const int answer : {7, 8}) {
    setAnswer(package, answer);
    const CommandOutput printed = project.cudap("run");
    CHECK_MESSAGE(printed.status == answer, printed.errors);
  }
}

TEST_ON(Local, "init: several executables are listed or printed or asked about") {
  const Project project(rig);
  fs::create_directories(project.folder());
  CHECK(project.cudap("init orin.invalid --print").output == "[]\n");
  CHECK_HAS(project.cudap("init orin.invalid").errors, "finds no executable");
  writeFile(project.folder() / "CMakeLists.txt",
            "add_executable(left a.c)\nadd_executable(right b.c)\nadd_executable(third c.c)\n");
  const CommandOutput listed = project.cudap("init orin.invalid");
  CHECK(listed.status == 1);
  CHECK_HAS(listed.errors, "  2  right  (build-debug/right)\n");
  CHECK_HAS(listed.errors, "--target NAME");
  CHECK_HAS(project.cudap("init orin.invalid --target rigth").errors, "no executable called rigth");
  const Json printed = Json::parse(project.cudap("init orin.invalid --print").output);
  REQUIRE(printed.size() == 3);
  CHECK(printed[2].at("name") == "third on orin.invalid");
  CHECK(Json::parse(project.cudap("init orin.invalid app --print").output).at(0).at("program") ==
        "${workspaceFolder}/app");
  CHECK_FALSE(fs::exists(project.folder() / ".vscode"));

  const std::unique_ptr<Child> terminal = project.startOnTerminal("init orin.invalid");
  for (const char* answer : {"9\n", "2\n"}) {
    readUpTo(*terminal, "Executable (");
    terminal->write(answer);
  }
  CHECK(terminal->wait() == 0);
  CHECK(project.cudap("init orin.invalid --target third").status == 0);
  CHECK_HAS(project.cudap("init orin.invalid --target right").output, "has it already");
  CHECK(Json::parse(readFile(project.folder() / ".vscode/launch.json")).at("configurations") ==
        Json::array({printed[1], printed[2]}));
}

}  // namespace cudap::test
