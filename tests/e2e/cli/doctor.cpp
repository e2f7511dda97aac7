#include "e2e/doctor.hpp"

namespace cudap::test {
namespace {

using namespace std::string_literals;

std::string consoleOfRun(const Rig& rig, const std::string& program,
                         const Json& more = Json::object()) {
  Client client(rig.clientEnvironment());
  client.launch(rig.configuration(program, more));
  client.request("configurationDone");
  client.event("terminated");
  return client.output("console");
}

std::string refusalOf(const Rig& rig, const Json& more) {
  Client client(rig.clientEnvironment());
  client.initialize();
  return client.expectError("launch", rig.configuration("values", more));
}

Json onlyOnBoard(const Rig& rig, const fs::path& program) {
  fs::copy(program, rig.board.home(), fs::copy_options::overwrite_existing);
  return {{"program", nullptr}, {"boardProgram", "~/" + program.filename().string()}};
}

fs::path sampleProgram(const std::string& name) {
  if (!fs::exists(builtProgram(name))) throw MissingTool("nvcc and the aarch64 cross compiler");
  return builtProgram(name);
}

constexpr const char* releaseFile = "/etc/nv_tegra_release";
constexpr const char* modelFile = "/sys/firmware/devicetree/base/model";
constexpr const char* chipFile = "/sys/firmware/devicetree/base/compatible";
constexpr const char* debugDevice = "/dev/nvhost-dbg-gpu";
constexpr const char* watchdogFile = "/sys/kernel/debug/gpu.0/timeouts_enabled";

std::map<std::string, std::string> jetsonFiles(const std::string& model, const std::string& chip,
                                               const std::string& major,
                                               const std::string& revision) {
  return {{releaseFile, "# R" + major + " (release), REVISION: " + revision +
                            ", GCID: 32413640, BOARD: t186ref, EABI: aarch64, DATE: Tue Jan 24\n"
                            "# KERNEL_VARIANT: oot\n"},
          {modelFile, model + '\0'},
          {chipFile, "nvidia,p0000\0nvidia,"s + chip + '\0'},
          {debugDevice, ""},
          {watchdogFile, "N\n"}};
}

}  // namespace

TEST_CUSTOM_SETUP("doctor: a working board passes and is not changed") {
  const Rig rig(Setup::CudaGdb,
                {.files = jetsonFiles("NVIDIA Jetson AGX Orin", "tegra234", "36", "4.3")});
  writeFile(rig.board.home() / "lib/libcudadebugger.so.1", "");
  const std::string before = listingOf(rig.board.home());
  const DoctorReport doctor = runDoctorOnProgram(rig.board, builtProgram("saxpy"));
  CHECK(doctor.status == 0);
  for (const char* id : {"login", "board", "disk", "toolkit", "debugger", "python", "cuobjdump",
                         "server", "driver", "gpu-access", "back-end", "watchdog", "desktop", "cpu",
                         "libraries", "host-debug", "device-debug", "sm"})
    CHECK_MESSAGE(doctor[id].starts_with("ok: "), std::string(id), " ", doctor[id]);
  CHECK_HAS(doctor["round-trip"], " ms");
  CHECK(doctor["paths"] + doctor["program"] + doctor["configuration"] == std::string());
  CHECK_HAS(doctor["toolkit"], "CUDA 12.9");
  CHECK_HAS(doctor["debugger"], "is cuda-gdb 12.9, on GDB 14.2.");
  CHECK_HAS(doctor["server"], "None is needed");
  CHECK(listingOf(rig.board.home()) == before);
  rig.awaitCleanBoard();
  CHECK(consoleOfRun(rig, "saxpy").starts_with("Uploading saxpy"));
}

TEST_CUSTOM_SETUP("doctor: init and doctor and a launch lead to a stop in main") {
  Rig rig(Setup::CudaGdb, {.files = jetsonFiles("Orin", "tegra234", "36", "4.3")});
  Client& client = rig.client;
  const fs::path folder = rig.board.host() / "first";
  const fs::path source = folder / "saxpy.cu";
  writeFile(source, readFile(sourcePath("docs/examples/saxpy.cu")));
  run({"env", "-C", folder, cudapPath(), "init", "board", "saxpy", "--ssh-config",
       rig.board.sshConfig()});
  Json file = Json::parse(readFile(folder / ".vscode/launch.json"));
  Json& configuration = file.at("configurations").at(0);
  configuration["build"] = {{"sync", "${workspaceFolder}"},
                            {"command", "nvcc -g -G -arch=sm_87 saxpy.cu -o saxpy"}};
  writeFile(folder / ".vscode/launch.json", file.dump());
  const std::vector<std::string> doctor = {"env", "-C", folder, cudapPath(), "doctor"};
  CHECK_HAS(run(doctor, rig.clientEnvironment()), "Launch once");

  // An editor would expand ${workspaceFolder} in these.
  configuration["build"]["sync"] = folder;
  configuration["program"] = folder / "saxpy";
  client.launch(configuration);
  CHECK_HAS(run(doctor, rig.clientEnvironment()), "sm_87.\n\nNo check failed.\n");
  const int line = lineWith(source, "cudaFree(nullptr)");
  client.setBreakpoints(source, {lineWith(source, "// In the kernel"), line});
  client.request("configurationDone");
  const Stop stop = client.awaitStop();
  CHECK(stop.top.line == line);
  CHECK(stop.top.path == source);
  rig.finish();
}

TEST_CUSTOM_SETUP("doctor: it identifies a Jetson by its files or by its package") {
  const Board board({.files = jetsonFiles("AGX Thor", "tegra264", "38", "2.1")});
  fs::remove(board.file(debugDevice));
  const DoctorReport thor = runDoctorOnProgram(board);
  CHECK_HAS(thor["board"], "ok: AGX Thor (sm_110), L4T 38.2.1, JetPack 7.0.");
  CHECK_HAS(thor["gpu-access"], "ok: Not checked");
  CHECK_HAS(thor["back-end"], "failure: There is no libcudadebugger.so.1");
  CHECK_HAS(thor["debugger"], "failure: /usr/bin/gdb is plain GDB");
  CHECK_HAS(thor["toolkit"], "warning: There is no nvcc");
  CHECK(thor.status == 1);

  // With no release file, real dpkg reads the package's version from a list of the test's.
  fs::remove(board.file(releaseFile));
  writeFile(board.home() / "dpkg/status",
            "Package: nvidia-l4t-core\nStatus: install ok installed\nVersion: 39.2.0-20260101\n"
            "Architecture: all\n");
  writeFile(board.home() / ".bashrc", "export DPKG_ADMINDIR=~/dpkg\n");
  CHECK_HAS(runDoctorOnProgram(board)["board"], "L4T 39.2.0, JetPack 7.2.");
}

TEST_CUSTOM_SETUP("doctor: what keeps a GPU from being debugged is told and stops no launch") {
  const Rig rig(Setup::CudaGdb, {.files = jetsonFiles("Nano", "tegra210", "32", "7.1")});
  writeFile(rig.board.file(watchdogFile), "Y\n");
  fs::permissions(rig.board.file(debugDevice), fs::perms::group_read | fs::perms::group_write);
  fs::copy_file("/bin/sleep", rig.board.host() / "Xorg");
  const Child desktop({rig.board.host() / "Xorg", "600"}, rig.board.host() / "desktop.log");
  writeFile(rig.board.home() / "alone/cuda-gdb",
            "#!/bin/sh\nexec /usr/local/cuda-12.9/bin/cuda-gdb \"$@\"\n", true);
  Json attributes = onlyOnBoard(rig, sampleProgram("for_xavier"));
  attributes["debuggerPath"] = "~/alone/cuda-gdb";

  const DoctorReport doctor = runDoctorOnConfig(rig, "", attributes);
  const std::string console = consoleOfRun(rig, "", attributes);
  CHECK(doctor.status == 1);
  for (const auto& [id, status, part] : std::vector<std::array<std::string, 3>>{
           {"gpu-access", "failure", "`sudo usermod -aG board board`"},
           {"watchdog", "warning", "`echo N | sudo tee "s + watchdogFile},
           {"desktop", "warning", "cannot preempt"},
           {"cuobjdump", "warning", "no cuobjdump or nvdisasm"},
           {"device-debug", "warning", "built without -G"},
           {"sm", "failure", "none that runs on sm_53. Build it with `nvcc -arch=sm_53`"},
           {"host-debug", "warning", "has no debug information"}}) {
    CHECK_MESSAGE(doctor[id].starts_with(status), doctor[id]);
    CHECK_HAS(doctor[id], part);
    CHECK_HAS(console, part);
    CHECK(console.find(part) == console.rfind(part));
  }
  CHECK_HAS(doctor["server"], "ok: None is needed");
  CHECK(consoleOfRun(rig, "no_kernel") == "Uploading no_kernel to the board.\n");

  fs::permissions(rig.board.file(debugDevice), fs::perms::none);
  CHECK_HAS(runDoctorOnProgram(rig.board)["gpu-access"], "`sudo chown board /dev/nvhost-dbg-gpu`");
}

TEST_CUSTOM_SETUP("doctor: a program that cannot run is explained wherever it is") {
  const Rig rig(Setup::PlainGdb);
  const auto altered = [&](const std::string& name, const std::string& from, const char* to) {
    std::string bytes = readFile(builtProgram("rich"));
    writeFile(rig.board.host() / name, bytes.replace(bytes.find(from), from.size(), to), true);
    return rig.board.host() / name;
  };
  writeFile(rig.board.host() / "script", "#!/bin/sh\n", true);
  writeFile(rig.board.host() / "half", readFile(builtProgram("values")).substr(0, 9000), true);
  struct Case {
    fs::path program;
    std::string id, text;
    bool refused;
  };
  for (const Case& each : std::vector<Case>{
           {sampleProgram("for_aarch64"), "cpu",
            "for_aarch64 is built for aarch64, but the board is", true},
           {altered("future", "GLIBC_2", "GLIBC_9"), "libraries", "future needs GLIBC_9.", true},
           {altered("modern", "GLIBCXX_3", "GLIBCXX_9"), "libraries", "modern needs GLIBCXX_9.",
            false},
           {builtProgram("needy"), "libraries", "needy needs libplugin.so, which the board lacks",
            false},
           {rig.board.host() / "script", "program", "script is a script", false},
           {rig.board.host() / "half", "program", "half is cut short", false}}) {
    for (const Json& where : {Json{{"program", each.program}}, onlyOnBoard(rig, each.program)}) {
      CHECK_HAS(runDoctorOnConfig(rig, "", where)[each.id], "failure: " + each.text);
      if (each.refused) CHECK_HAS(refusalOf(rig, where), each.text);
    }
  }
  // The loader does not look in the working folder.
  fs::copy(builtProgram("libplugin.so"), rig.board.home());
  CHECK_HAS(consoleOfRun(rig, "needy", {{"boardDir", "~"}}), "needs libplugin.so");

  // The library is found first through $ORIGIN, and then through LD_LIBRARY_PATH.
  for (const char* folder : {"libs", "Zoë's libs"}) {
    writeFile(rig.board.home() / folder / "libplugin.so", readFile(builtProgram("libplugin.so")));
    for (Json where : {Json{{"boardDir", "~"}}, onlyOnBoard(rig, builtProgram("needy"))}) {
      where["env"] = {{"LD_LIBRARY_PATH", rig.board.home() / "Zoë's libs"}};
      CHECK_HAS(runDoctorOnConfig(rig, "needy", where)["libraries"], "ok: ");
    }
    fs::remove_all(rig.board.home() / folder);
  }
}

TEST_CUSTOM_SETUP("doctor: it reads what the probe did not send of a large program") {
  const Rig rig(Setup::PlainGdb);
  writeFile(rig.board.home() / "large",
            readFile(sampleProgram("for_many")) + std::string(9000, '\0'), true);
  const DoctorReport doctor = runDoctorOnProgram(rig.board, "large");
  CHECK_HAS(doctor["sm"], "ok: large has GPU code for compute_100f, compute_90a, sm_80.");
  CHECK_HAS(doctor["device-debug"], "ok: large has debug information for its kernels.");
  CHECK_HAS(doctor["board"], "ok: Not a Jetson");
}

TEST_CUSTOM_SETUP("doctor: a machine with no GPU fails for CUDA code and passes for host code") {
  skipWithRealDriver();
  const Rig rig(Setup::CudaGdb);
  const fs::path program = sampleProgram("for_xavier");
  const DoctorReport noGpu = runDoctorOnProgram(rig.board, program);
  CHECK(noGpu.status == 1);
  CHECK_HAS(noGpu["driver"], "failure: " + (rig.board.home() / "lib/libcuda.so.1").string() +
                                 " is there, but the board has no NVIDIA GPU");
  CHECK(consoleOfRun(rig, "saxpy").find("NVIDIA") == std::string::npos);

  fs::remove(rig.board.home() / "lib/libcuda.so.1");
  CHECK_HAS(runDoctorOnProgram(rig.board)["driver"], "failure: There is no NVIDIA driver");
  const std::string console = consoleOfRun(rig, "for_xavier");
  CHECK(occurrences(console, "There is no NVIDIA driver") == 1);
  CHECK(occurrences(console, "for_xavier was built without -G") == 1);

  const DoctorReport host = runDoctorOnProgram(rig.board, builtProgram("no_kernel"));
  CHECK(host.status == 0);
  CHECK(host["driver"] + host["back-end"] + host["gpu-access"] == std::string());
  CHECK(consoleOfRun(rig, "no_kernel") == "Uploading no_kernel to the board.\n");
}

TEST_CUSTOM_SETUP("doctor: it checks a GPU server's driver and debugger back end and SM version") {
  skipWithRealDriver();
  const Rig rig(Setup::CudaGdb, {.files = gpuServerFiles()});
  const fs::path libraries = rig.board.home() / "lib";
  fs::rename(libraries / "libcuda.so.1", libraries / "libcuda.so.575.57.08");
  fs::create_symlink("libcuda.so.575.57.08", libraries / "libcuda.so.1");
  addToPath(rig.board, "nvidia-smi", "touch ~/asked; echo '575.57.08, NVIDIA A10, 8.6'");

  CHECK_HAS(consoleOfRun(rig, "saxpy"), "There is no libcudadebugger.so.1");
  CHECK_FALSE(fs::exists(rig.board.home() / "asked"));
  const DoctorReport lacking = runDoctorOnProgram(rig.board, builtProgram("saxpy"));
  CHECK_HAS(lacking["driver"], "ok: Driver 575.57.08, with NVIDIA A10 (sm_86).");
  CHECK_HAS(lacking["gpu-access"], "ok: board can open /dev/nvidiactl.");
  CHECK_HAS(lacking["back-end"], "failure: There is no libcudadebugger.so.1");
  CHECK_HAS(lacking["sm"], "none that runs on sm_86. Build it with `nvcc -arch=sm_86`");

  writeFile(libraries / "libcudadebugger.so.1", "");
  CHECK(runDoctorOnProgram(rig.board, sampleProgram("for_many")).status == 0);

  addToPath(rig.board, "nvidia-smi",
            "case $1 in *compute_cap) echo 'Not a valid field.'; exit 2 ;; esac\n"
            "echo '575.57.08, Tesla T4'");
  fs::permissions(rig.board.file(controlDevice), fs::perms::none);
  const DoctorReport denied = runDoctorOnProgram(rig.board);
  CHECK_HAS(denied["driver"], "ok: Driver 575.57.08, with Tesla T4.");
  CHECK_HAS(denied["gpu-access"], "failure: board may not open /dev/nvidiactl");

  writeFile(rig.board.file(moduleVersionFile), "570.133.20\n");
  addToPath(rig.board, "nvidia-smi", "echo 'Driver/library version mismatch'; exit 18");
  CHECK_HAS(runDoctorOnProgram(rig.board)["driver"],
            "failure: libcuda.so.1 is of driver 575.57.08, but the kernel has loaded 570.133.20.");
}

TEST_CUSTOM_SETUP("doctor: the server is checked only if it is used") {
  const Rig rig(Setup::CudaGdb);
  CHECK_HAS(runDoctorOnConfig(rig, "values", {{"useServer", true}})["server"],
            "cuda-gdbserver is cuda-gdbserver 12.9.");
  writeFile(rig.board.home() / "alone/cuda-gdb",
            "#!/bin/sh\nexec " + toolPath("cuda/bin/cuda-gdb").string() + " \"$@\"\n", true);
  Json attributes = {{"debuggerPath", "~/alone/cuda-gdb"}};
  CHECK_HAS(runDoctorOnConfig(rig, "values", attributes)["server"], "ok: None is needed");
  attributes["useServer"] = true;
  CHECK_HAS(runDoctorOnConfig(rig, "values", attributes)["server"],
            "failure: There is no debug server beside");
  CHECK_HAS(refusalOf(rig, attributes), "leave out \"useServer\"");
}

TEST_CUSTOM_SETUP("doctor: it reports mismatched and broken debuggers") {
  const Rig rig(Setup::CudaGdb);
  const fs::path older = toolPath("cuda-12.1/bin/cuda-gdb");
  const fs::path plain = toolPath("gdb-without-python/usr/bin/gdb");
  if (!fs::exists(older) || !fs::exists(plain))
    throw MissingTool("other releases of the debuggers");
  CHECK_HAS(
      runDoctorOnConfig(rig, "values", {{"debuggerOn", "host"}, {"debuggerPath", older}})["server"],
      "failure: /usr/local/cuda-12.9/bin/cuda-gdbserver is cuda-gdbserver 12.9, but cuda-gdb "
      "is 12.1.");
  CHECK_HAS(runDoctorOnConfig(rig, "values", {{"debuggerPath", plain}})["python"], "warning: ");

  writeFile(rig.board.home() / "broken", "#!/bin/sh\necho libncurses.so.5 is missing >&2\n", true);
  const DoctorReport broken = runDoctorOnConfig(rig, "values",
                                                {{"debuggerPath", "~/broken"},
                                                 {"serverPath", "~/broken"},
                                                 {"boardDir", "/dev/null/x"},
                                                 {"cwd", "/absent"}});
  for (const char* id : {"debugger", "server"})
    CHECK_HAS(broken[id], "broken does not run: libncurses.so.5 is missing");
  CHECK_HAS(broken["paths"], "failure: Cannot make the folder /dev/null/x");
  CHECK_HAS(broken["paths"], "failure: The working folder /absent");
}

TEST_CUSTOM_SETUP("doctor: it reports a bad program or configuration or address") {
  const Board board;
  const DoctorReport here = runDoctor(board, {});
  CHECK_HAS(here.output, "ok      board         ");
  CHECK(here.output.find("login") == std::string::npos);

  // This sparse file is as large as the whole disk.
  fs::copy(builtProgram("values"), board.host() / "huge");
  fs::resize_file(board.host() / "huge", fs::space(board.home()).capacity);
  CHECK_HAS(runDoctorOnProgram(board, "huge")["disk"], "failure: The program takes");
  CHECK_HAS(runDoctorOnProgram(board, "absent")["program"], "failure: There is no program");
  CHECK_HAS(runDoctor(board, {"--json", "--name", "any"})["configuration"], "failure: ");

  const DoctorReport unreachable =
      runDoctor(board, {"--ssh-config", board.sshConfig(), "board:" + std::to_string(freePort())});
  CHECK(unreachable.status == 1);
  CHECK_HAS(unreachable.output, "failure login         Cannot reach the board");
  CHECK_HAS(unreachable.output, "\n                      Fix: Check that it is on");
  CHECK_HAS(runDoctorOnProgram(Board({.sshdConfig = "ForceCommand true"}))["login"],
            "failure: The board takes the login");
}

}  // namespace cudap::test
