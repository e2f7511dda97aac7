// `cudap doctor --live` and `--report`, with the real nvcc and cuda-gdb on the simulated GPU.
#include <csignal>

#include <fmt/core.h>

#include "e2e/doctor.hpp"
#include "e2e/project.hpp"

namespace cudap::test {
namespace {

constexpr std::array liveSteps = {"live-build", "live-hit",   "live-variable", "live-step",
                                  "live-pause", "live-fault", "live-restart"};

BoardOptions withSimulatedGpu(BoardOptions options = {}) {
  options.simulatedGpu = true;
  options.files = gpuServerFiles();
  return options;
}

void installLiveTools(const Board& board, const std::string& beforeNvcc = ":") {
  addToPath(board, "nvcc", nvccForSimulator(board.home(), beforeNvcc));
  addToPath(board, "nvidia-smi", "echo '575.57.08, Simulated GPU, 8.7'");
  writeFile(board.home() / "lib/libcudadebugger.so.1", "");
}

void checkAllPassed(const DoctorReport& doctor) {
  CHECK_MESSAGE(doctor.status == 0, doctor.output);
  for (const char* id : liveSteps) CHECK_MESSAGE(doctor[id].starts_with("ok: "), std::string(id));
}

/// Checks that no process is left, and that the folder in which nvcc ran is gone.
void checkNothingLeft(const Rig& rig) {
  rig.awaitCleanBoard();
  std::string folder = readFile(rig.board.home() / "built-in");
  REQUIRE(folder.starts_with("/tmp/cudap-"));
  folder.pop_back();
  CHECK_FALSE(fs::exists(folder));
  fs::remove(rig.board.home() / "built-in");
}

DoctorReport liveOf(const Board& board) {
  return runDoctor(board, {"--live", "--json", "--ssh-config", board.sshConfig(), "board"});
}

}  // namespace

TEST_CUSTOM_SETUP(
    "doctor --live: it debugs a kernel on the board and leaves only the agent there") {
  const Rig rig(Setup::CudaGdb, withSimulatedGpu());
  installLiveTools(rig.board);
  const std::string before = listingOf(rig.board.home());
  const DoctorReport doctor = liveOf(rig.board);
  checkAllPassed(doctor);
  CHECK_HAS(doctor["live-build"], "/bin/nvcc built a kernel for sm_87.");
  CHECK_HAS(doctor["live-variable"], "value = 1000");
  CHECK_HAS(doctor["live-step"], "doubled = 2000");
  CHECK_HAS(doctor["live-fault"], "Illegal Address");
  checkNothingLeft(rig);
  CHECK(std::distance(fs::directory_iterator(rig.board.home() / ".cache/cudap"), {}) == 1);
  fs::remove_all(rig.board.home() / ".cache");
  CHECK(listingOf(rig.board.home()) == before);
}

TEST_CUSTOM_SETUP("doctor --live: it takes a configuration's settings and reports no secret") {
  const Rig rig(Setup::CudaGdbServer, withSimulatedGpu(passwordOnly()));
  installLiveTools(rig.board);
  // Only "setup" leads to this nvcc, and only from "boardDir".
  const fs::path work = rig.board.home() / "work";
  fs::create_directories(work / "kit/bin");
  fs::rename(rig.board.home() / "bin/nvcc", work / "kit/bin/nvcc");
  const fs::path report = rig.board.host() / "report";
  const fs::path asked = rig.board.host() / "asked";
  writeFile(report, "an earlier one");
  const DoctorReport doctor = runDoctorOnConfig(
      rig, "values",
      {{"boardDir", "work"},
       {"setup", "PATH=$PWD/kit/bin:$PATH"},
       {"stopAtEntry", true},
       {"passwordCommand",
        fmt::format("echo >>{}; cat <<'END'\n{}\nEND", asked.string(), boardPassword)},
       {"env", {{"TOKEN", "token-271828"}}},
       {"initCommands", {"echo token-271828\\n"}}},
      {"--live", "--report", "report"});
  checkAllPassed(doctor);
  CHECK(readFile(asked) == "\n");
  checkNothingLeft(rig);

  const std::string text = readFile(report);
  CHECK(fs::status(report).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(text.starts_with("# Versions\ncudap: "));
  for (const char* part :
       {"cuda-gdb 12.9", "release 12.9", "server.banner: NVIDIA", "Simulated GPU",
        "ok      live-restart", "-exec-continue", "*stopped", "~\"(hidden)"})
    CHECK_HAS(text, part);
  for (const char* secret : {"271828", "wörd"}) CHECK(text.find(secret) == std::string::npos);
}

TEST_CUSTOM_SETUP("doctor --live: it works as root with the debugger on the host") {
  needTwoAccounts();
  const Rig rig(Setup::OnHost, withSimulatedGpu({.sudoers = "board ALL=(ALL) NOPASSWD: ALL"}));
  installLiveTools(rig.board);
  checkAllPassed(runDoctorOnConfig(rig, "values", {{"sudo", true}}, {"--live"}));
  checkNothingLeft(rig);
}

TEST_CUSTOM_SETUP(
    "doctor --live: with no board it prints each line as it comes and Ctrl+C ends it") {
  skipWithRealDriver();
  const Rig rig(Setup::Local, {.simulatedGpu = true});
  if (!haveCuda()) throw MissingTool("cuda-gdb, which `./dev test` installs with micromamba");
  const Project project(rig);
  fs::create_directories(project.folder());
  const fs::path home = rig.board.home();
  const Environment here = {{"PATH", (home / "bin").string() + ":/usr/bin:/bin"},
                            {"CUDA_HOME", toolPath("cuda")},
                            {"LD_LIBRARY_PATH", home / "lib"}};
  // Ctrl+C comes first in a kernel, and then during the build.
  for (const bool building : {false, true}) {
    installLiveTools(rig.board, building ? "sleep 600" : "set -- -arch=sm_87 \"$@\"");
    fs::remove(home / "bin/nvidia-smi");
    const auto cudap = project.start("exec \"$0\" doctor --live --report report </dev/null", here);
    if (building) {
      waitUntil([&] { return fs::exists(home / "built-in") && !fs::is_empty(home / "built-in"); },
                "nvcc");
    } else {
      CHECK_HAS(readUpTo(*cudap, "ok      live-step"), "the GPU's is not known");
    }
    ::kill(cudap->pid(), SIGINT);
    const CommandOutput printed = project.finish(*cudap);
    CHECK(printed.status == 130);
    CHECK(printed.output.find("failure live") == std::string::npos);
    CHECK_HAS(readFile(project.folder() / "report"), building ? "live live-build" : "*stopped");
    checkNothingLeft(rig);
  }
}

TEST_CUSTOM_SETUP("doctor --live: a check that hangs fails at its deadline") {
  const Rig rig(Setup::CudaGdb, withSimulatedGpu());
  installLiveTools(
      rig.board,
      "sed -i 's/[*]nowhere = doubled;/return;/; s/return error.*/sleep(600);/' live.cu\n"
      "set -- -include unistd.h \"$@\"");
  const DoctorReport doctor = liveOf(rig.board);
  CHECK(doctor.status == 1);
  CHECK_HAS(doctor["live-fault"], "failure: It did not happen within 20 s.");
  CHECK(doctor["live-restart"].empty());
  checkNothingLeft(rig);
}

TEST_CUSTOM_SETUP("doctor --live: what a board lacks is told with its fix") {
  skipWithRealDriver();
  const Rig rig(Setup::CudaGdb);
  rig.board.requireIsolation();
  // The board has the real nvcc and CUDA runtime, but no driver.
  fs::remove(rig.board.home() / "lib/libcuda.so.1");
  const DoctorReport noDriver = liveOf(rig.board);
  CHECK(noDriver.status == 1);
  CHECK_HAS(noDriver["driver"], "failure: There is no NVIDIA driver");
  CHECK_HAS(noDriver["live-build"], "ok: ");
  CHECK_HAS(noDriver["live-hit"], "failure: The program ended with status 1, and did not stop.");
  CHECK_HAS(noDriver["live-hit"], "CUDA says: CUDA driver version is insufficient");
  CHECK(noDriver["live-variable"].empty());

  addToPath(rig.board, "nvidia-smi", "echo '575.57.08, Future GPU, 25.0'");
  CHECK_HAS(liveOf(rig.board)["live-build"], "Unsupported gpu architecture 'compute_250'");

  rig.board.shell("rm /usr/local/cuda-12.9");
  CHECK(liveOf(rig.board)["live-build"].empty());
  const DoctorReport noNvcc =
      runDoctorOnConfig(rig, "values", {{"debuggerPath", rig.debugger()}}, {"--live"});
  CHECK(noNvcc.status == 1);
  CHECK_HAS(noNvcc["live-build"], "failure: There is no nvcc to build with. It takes an nvcc");
  rig.awaitCleanBoard();

  CHECK_HAS(
      runDoctor(rig.board, {"--json", "--live", "--report", "absent/report"})["configuration"],
      "failure: Cannot write the report");
}

}  // namespace cudap::test
