#include "server/board/probe/checks/checks.hpp"

#include <random>
#include <regex>
#include <set>

#include "e2e/fixture.hpp"
#include "server/tools/doctor/doctor.hpp"

namespace cudap::test {
namespace {

namespace checks = board::checks;
using Facts = std::map<std::string, std::string>;

board::Elf elfOf(const std::string& name) {
  if (!fs::exists(builtProgram(name))) throw MissingTool("nvcc and the aarch64 cross compiler");
  elf::LocalByteSource file(builtProgram(name));
  return board::readElf(file);
}

/// As "warning, notice: TEXT FIX".
std::string verdict(const std::string& id, const Facts& facts, const std::string& program = "",
                    config::Launch launch = {}) {
  launch.board.emplace();
  checks::ProbeResult evidence{launch, facts};
  if (!program.empty()) evidence.binaries.push_back({program, elfOf(program)});
  const checks::Findings findings = checks::checkAll(evidence);
  const auto found = std::ranges::find(findings, id, &checks::Finding::id);
  if (found == findings.end()) return "absent";
  return std::array{"ok", "warning", "failure"}.at(static_cast<std::size_t>(found->status)) +
         std::string(std::array{": ", ", notice: ", ", refusal: "}.at(
             static_cast<std::size_t>(found->atLaunch))) +
         found->text + " " + found->fix;
}

Facts onChip(const std::string& chip, Facts more = {}) {
  more["chip"] = "nvidia," + chip;
  return more;
}

}  // namespace

TEST_CUSTOM_SETUP("checks: the GPU code that is read is what cuobjdump lists") {
  for (const char* name : {"saxpy", "for_xavier", "separable", "for_many"}) {
    std::set<std::string> read;
    for (const board::GpuModule& module : elfOf(name).device.modules) {
      for (const board::GpuImage& image : module) {
        read.insert((image.ptx ? "ptx" : "elf") + std::to_string(image.sm) +
                    (image.debug ? " -G" : ""));
      }
    }
    const std::string dump = run({toolPath("cuda/bin/cuobjdump"), builtProgram(name)});
    const std::regex image(R"(Fatbin (\w+) code:\n=+\narch = sm_(\d+).*\n((?:.+\n)*))");
    std::set<std::string> listed;
    for (std::sregex_iterator at(dump.begin(), dump.end(), image); at != std::sregex_iterator();
         ++at) {
      const bool debug = at->str(3).find("has debug info") != std::string::npos;
      listed.insert(at->str(1) + at->str(2) + (debug ? " -G" : ""));
    }
    CHECK_FALSE(read.empty());
    CHECK_MESSAGE(read == listed, dump);
  }
  CHECK(elfOf("no_kernel").device.modules.empty());
  CHECK(elfOf("no_kernel").device.complete);
}

TEST_CUSTOM_SETUP("checks: real programs against scripted facts of each CPU and GPU") {
  CHECK_HAS(verdict("cpu", {{"cpu", "aarch64"}}, "for_aarch64"), "ok: ");
  CHECK_HAS(verdict("cpu", {{"cpu", "armv7l"}}, "for_armhf"), "ok: ");
  CHECK_HAS(verdict("cpu", {{"cpu", "aarch64"}}, "for_armhf"), "warning, notice: ");
  CHECK_HAS(verdict("cpu", {{"cpu", "armv7l"}}, "for_aarch64"), "failure, refusal: ");
  CHECK_HAS(
      verdict("cpu", {{"cpu", "aarch64"}}, "saxpy"),
      "failure, refusal: saxpy is built for x86-64, but the board is aarch64. Build it on the "
      "board, or cross-compile it with `nvcc -ccbin aarch64-linux-gnu-g++`.");
  CHECK(elfOf("for_aarch64").loader == "/lib/ld-linux-aarch64.so.1");
  CHECK(elfOf("for_aarch64").libraries.at("libc.so.6").size() == 1);

  CHECK_HAS(verdict("sm", onChip("tegra194"), "for_xavier"),
            "ok: for_xavier has GPU code for sm_72.");
  CHECK_HAS(verdict("sm", onChip("tegra234"), "for_xavier"), "failure, notice: ");
  CHECK_HAS(verdict("sm", onChip("tegra234"), "separable"), "ok: ");
  CHECK_HAS(verdict("sm", onChip("tegra194"), "saxpy"), "none that runs on sm_72");
  CHECK_HAS(verdict("sm", onChip("tegra264"), "saxpy"), "must compile its PTX");
  CHECK_HAS(verdict("sm", onChip("tegra234"), "for_many"),
            "does not promise that this runs on sm_87");
  CHECK_HAS(verdict("sm", onChip("tegra264"), "for_many"),
            "compute_100f, compute_90a, sm_80, and none that runs on sm_110");
  CHECK_HAS(verdict("sm", onChip("tegra234"), "no_kernel"), "absent");
  CHECK_HAS(verdict("device-debug", onChip("tegra234"), "for_xavier"), "warning, notice: ");
  CHECK_HAS(verdict("device-debug", {}, "for_xavier"), "warning, notice: ");
}

TEST_CUSTOM_SETUP("checks: scripted facts that the test board cannot give") {
  const Facts denied = {
      {"gpu.device", "/dev/d"}, {"account", "me"}, {"gpu.denied", "crw-rw---- debug"}};
  CHECK_HAS(verdict("gpu-access", onChip("tegra234", denied)), "`sudo usermod -aG debug me`");
  CHECK_HAS(verdict("gpu-access", onChip("tegra234", denied), "saxpy"), "failure, notice: ");
  CHECK_HAS(verdict("gpu-access", onChip("tegra234", denied), "no_kernel"), "warning: ");
  config::Launch attach;
  attach.mode = config::Mode::Attach;
  Facts running = onChip("tegra234", denied);
  running.insert({{"process.driver", "/usr/lib"}, {"debugger", "/usr/bin/gdb"}});
  CHECK(verdict("gpu-access", running, "", attach).find("refusal") == std::string::npos);
  running["debugger"] = "/usr/local/cuda/bin/cuda-gdb";
  CHECK_HAS(verdict("gpu-access", running, "", attach), "failure, refusal: me may not open");
  CHECK_HAS(verdict("gpu-access", onChip("tegra234")), "warning: The GPU has no debug device");
  CHECK_HAS(verdict("back-end", {{"l4t", "35.6.0"}}, "saxpy"), "ok: ");
  CHECK_HAS(verdict("back-end", {{"l4t", "36.4.0"}}, "saxpy"), "warning: ");
  CHECK_HAS(verdict("back-end", {{"l4t", "38.2.0"}}, "saxpy"), "failure, notice: ");
  CHECK_HAS(verdict("watchdog", {{"l4t", "32.7.1"}}, "saxpy"), "warning: ");
  CHECK_HAS(verdict("desktop", onChip("tegra210")), "ok: No desktop");
  CHECK_HAS(verdict("desktop", onChip("tegra234", {{"gpu.desktop", "Xorg"}})), "ok: Xorg shares");
  CHECK_HAS(verdict("disk", {{"folder.free", "9000000"}, {"tmp.free", "2000"}}),
            "warning, notice: Only 9.2 GB are free for , and 2 MB in /tmp.");

  const auto debugger = [](const char* banner) {
    return verdict(
        "debugger",
        {{"debugger", "gdb"}, {"debugger.is", "executable"}, {"debugger.banner", banner}});
  };
  CHECK_HAS(debugger("NVIDIA (R) CUDA Debugger|8.0 release|Portions|GNU gdb (GDB) 7.6.2|"),
            "failure: gdb is cuda-gdb 8.0, on GDB 7.6, which is older than cudap supports");
  CHECK_HAS(debugger("NVIDIA (R) CUDA Debugger|10.2 release|Portions|GNU gdb (GDB) 7.12|"), "ok: ");
  CHECK_HAS(debugger("GNU gdb (Ubuntu 7.11.1-0ubuntu1~16.5) 7.11.1|"),
            "plain GDB 7.11, which is older");

  CHECK(tools::checkRoundTrip(std::chrono::milliseconds(20)).status == checks::Finding::Status::Ok);
  CHECK(tools::checkRoundTrip(std::chrono::seconds(1)).status == checks::Finding::Status::Warning);
}

TEST_CUSTOM_SETUP("checks: scripted facts of GPU servers and their containers and WSL") {
  const auto server = [](const std::string& version, Facts more = {}) {
    more.insert({{"driver", "/lib/libcuda.so.1"},
                 {"driver.file", "/lib/libcuda.so." + version},
                 {"driver.module", version},
                 {"driver.device", "/dev/nvidiactl"}});
    return more;
  };
  CHECK_HAS(verdict("back-end", server("470.82.01"), "saxpy"), "ok: ");
  CHECK_HAS(verdict("back-end", server("520.61.05"), "saxpy"), "failure, notice: ");
  CHECK_HAS(verdict("back-end", server("520.61.05"), "no_kernel"), "warning: ");
  config::Launch legacy;
  legacy.env["CUDBG_USE_LEGACY_DEBUGGER"] = "1";
  CHECK_HAS(verdict("back-end", server("520.61.05"), "saxpy", legacy), "warning: ");

  const auto driver = [&](const Facts& more) {
    return verdict("driver", server("550.54", more), "saxpy");
  };
  CHECK_HAS(driver({}), "ok: Driver 550.54.");
  CHECK_HAS(driver({{"nvcc.banner", "tools, release 12.9, V12.9.86"}}), "ok: ");
  CHECK_HAS(driver({{"nvcc.banner", "tools, release 13.0, V13.0.48"}}),
            "warning: Driver 550.54 is too old");
  CHECK_HAS(driver({{"driver.module", "535.1"}}), "warning, notice: libcuda.so.1 is of driver");
  CHECK_HAS(driver({{"driver.module", "535.1"}, {"driver.file", "/cuda/compat/libcuda.so.550.54"}}),
            "ok: ");
  CHECK_HAS(driver({{"driver.file", "/cuda/lib64/stubs/libcuda.so"}}),
            "failure, notice: /lib/libcuda.so.1 is the toolkit's stub");
  CHECK_HAS(driver({{"smi.error", "No devices were found"}}), "failure: nvidia-smi finds no GPU");
  CHECK_HAS(driver({{"driver", ""}}), "warning: There is no libcuda.so.1 on the board, unless");
  CHECK_HAS(verdict("driver", onChip("tegra234", {{"driver", ""}}), "for_xavier"),
            "nvidia-l4t-cuda");

  // A container sees the board's kernel module, but cannot make the devices.
  config::Launch boxed;
  boxed.container.emplace();
  Facts noDevice = server("550.54");
  noDevice.erase("driver.device");
  CHECK_HAS(verdict("driver", noDevice, "saxpy"), "ok: ");
  CHECK_HAS(verdict("driver", noDevice, "saxpy", boxed), "failure, notice: ");
  CHECK_HAS(verdict("driver", noDevice, "saxpy", boxed), "--gpus all");
  CHECK_HAS(verdict("driver", noDevice, "no_kernel", boxed), "absent");
  CHECK_HAS(verdict("back-end", server("550.54"), "saxpy", boxed), "Container Toolkit");

  Facts wsl = {
      {"wsl", "yes"}, {"driver", "/usr/lib/wsl/lib/libcuda.so.1"}, {"driver.device", "/dev/dxg"}};
  CHECK_HAS(verdict("driver", wsl, "saxpy"), "ok: ");
  CHECK_HAS(verdict("gpu-access", wsl, "saxpy"), "EnableInterface");
  CHECK_HAS(verdict("back-end", wsl, "saxpy"), "warning: ");
  wsl["smi"] = "576.52, NVIDIA GeForce RTX 5090, 12.0";
  CHECK_HAS(verdict("driver", wsl, "saxpy"), "RTX 5090 (sm_120)");
  CHECK_HAS(verdict("back-end", wsl, "saxpy"), "failure, notice: ");
  CHECK_HAS(verdict("driver", {{"wsl", "yes"}, {"driver", ""}}, "saxpy"), "none inside WSL");

  const auto sm = [&](const char* table, const char* program) {
    return verdict("sm", {{"smi", table}}, program);
  };
  CHECK_HAS(sm("550.54, A10, 8.6", "for_many"), "ok: ");
  CHECK_HAS(sm("550.54, T4, 7.5", "for_many"), "failure, notice: ");
  CHECK_HAS(sm("550.54, T4, 7.5|550.54, A10, 8.6", "for_many"), "warning, notice: ");
  CHECK_HAS(sm("WARNING: infoROM is corrupted|550.54, T4, [N/A]", "for_many"), "ok: ");
}

TEST_CUSTOM_SETUP("checks: damaged programs are read to an end") {
  REQUIRE(elfOf("saxpy").kind == board::Elf::Kind::Loadable);
  const std::string whole = readFile(builtProgram("saxpy"));
  const auto kindOf = [](const std::string& bytes) {
    elf::SparseFile file(bytes.size());
    file.add(0, bytes);
    return board::readElf(file).kind;
  };
  CHECK(kindOf("") == board::Elf::Kind::Other);
  for (const std::size_t size :
       {std::size_t{4}, std::size_t{63}, whole.size() / 2, whole.size() - 1})
    CHECK(kindOf(whole.substr(0, size)) == board::Elf::Kind::Damaged);

  // Where the tables are: at both ends, and at the head of the GPU code.
  const std::array starts = {std::size_t{4}, whole.size() - 2600, whole.find("P\xED\x55\xBA")};
  const std::array sizes = {3000U, 2600U, 100U};
  std::mt19937 random(7);
  int damaged = 0;
  for (std::size_t round = 0; round < 1500; ++round) {
    std::string bytes = whole;
    for (int i = 0; i < 12; ++i) {
      bytes.at(starts.at(round % 3) + random() % sizes.at(round % 3)) =
          static_cast<char>(std::array<std::uint64_t, 3>{0, 0xFF, random()}.at(random() % 3));
    }
    damaged += kindOf(bytes) == board::Elf::Kind::Damaged ? 1 : 0;
  }
  CHECK(damaged > 100);
}

}  // namespace cudap::test
