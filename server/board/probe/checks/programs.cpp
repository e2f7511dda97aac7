#include <functional>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "server/board/probe/checks/checks.hpp"
#include "server/support/text.hpp"

namespace cudap::board::checks {
namespace {

using enum Finding::Status;
using enum Finding::AtLaunch;

/// Translates what `uname -m` prints into `Elf::cpu`. Returns an empty string for a CPU that it
/// does not know.
std::string cpuOfBoard(const std::string& machine) {
  if (machine == "x86_64") return "x86-64";
  if (machine == "aarch64" || machine == "armv8l") return "aarch64";
  return machine.starts_with("armv") ? "armhf" : "";
}

/// A launch does not show this finding, because gdb reports the same itself.
Finding notAProgram(const Binary& binary) {
  if (binary.elf.kind == Elf::Kind::Script) {
    return {"program", Failure, binary.name + " is a script, which the debugger cannot load.",
            R"(Set "children" to debug what it starts, or name that executable.)"};
  }
  if (binary.elf.kind == Elf::Kind::Damaged)
    return {"program", Failure, binary.name + " is cut short or damaged.",
            "Build or copy it again."};
  return {"program", Failure, binary.name + " is not a Linux executable.",
          "Name the file that the linker wrote."};
}

Finding checkCpu(const ProbeResult& probe, const Binary& binary) {
  const std::string& own = binary.elf.cpu;
  const std::string boardCpu = cpuOfBoard(probe["cpu"]);
  if (own == boardCpu || boardCpu.empty())
    return {"cpu", Ok, fmt::format("{} is built for {}.", binary.name, own)};
  const std::string text = fmt::format("{} is built for {}, but {} is {}.", binary.name, own,
                                       probe.machineName(), boardCpu);
  std::string fix = fmt::format("Build it on {}", probe.machineName());
  if (boardCpu == "aarch64")
    fix += ", or cross-compile it with `nvcc -ccbin aarch64-linux-gnu-g++`";
  if (boardCpu == "armhf")
    fix += ", or cross-compile it with `nvcc -ccbin arm-linux-gnueabihf-g++`";
  if (!probe.launch.board) fix += ", or set \"board\" to where it runs";
  if ((own == "armhf" && boardCpu == "aarch64") || (own == "x86" && boardCpu == "x86-64"))
    return {"cpu", Warning, text + " It needs 32-bit libraries, and cannot use CUDA.", fix + ".",
            Notice};
  // Without a debugger, the kernel may run the program in an emulator. A server of the user's
  // choice may be an emulator too.
  const bool cannotRun = !probe.launch.noDebug && probe.launch.serverPath.empty() &&
                         probe.launch.mode == config::Mode::Launch;
  return {"cpu", Failure, text, fix + ".", cannotRun ? Refuse : Notice};
}

void checkLibraries(const ProbeResult& probe, const Binary& binary, Findings& findings) {
  std::set<std::string> missing;
  std::set<std::string> versions;
  std::string glibc;
  for (std::string_view line : linesOf(*binary.loaderErrors)) {
    // "libfoo.so => not found", or "app: /lib/libc.so.6: version `GLIBC_2.34' not found (...)"
    constexpr std::string_view mark = ": version `";
    if (const std::size_t arrow = line.find(" => not found"); arrow != std::string_view::npos)
      missing.emplace(trimmed(line.substr(0, arrow)));
    if (!contains(line, mark)) continue;
    line.remove_prefix(line.find(mark) + mark.size());
    const std::string version(line.substr(0, line.find('\'')));
    if (!version.starts_with("GLIBC_")) {
      versions.insert(version);
    } else if (releaseAfter(version) >= releaseAfter(glibc)) {
      glibc = version;
    }
  }

  const std::string rebuild = fmt::format(
      "Build it on {}, or against a copy of its root folder (`--sysroot`).", probe.machineName());
  if (!glibc.empty()) {
    // A program is refused only for glibc, because other libraries can be supplied in ways that the
    // probe does not see.
    findings.push_back(
        {"libraries", Failure,
         fmt::format("{} needs {}, but {} has {}.", binary.name, glibc, probe.machineName(),
                     probe["glibc"].empty() ? "an older one" : probe["glibc"]),
         rebuild, binary.elf.loader.empty() ? Notice : Refuse});
  } else if (!versions.empty()) {
    findings.push_back({"libraries", Failure,
                        fmt::format("{} needs {}, which the libraries on {} are too old to have.",
                                    binary.name, fmt::join(versions, ", "), probe.machineName()),
                        rebuild, Notice});
  }
  if (!missing.empty()) {
    findings.push_back(
        {"libraries", Failure,
         fmt::format("{} needs {}, which {} lacks.", binary.name, fmt::join(missing, ", "),
                     probe.machineName()),
         "Install or copy it there. If it is there, put its folder in LD_LIBRARY_PATH in \"env\".",
         Notice});
  }
  if (glibc.empty() && versions.empty() && missing.empty())
    findings.push_back({"libraries", Ok, fmt::format("{} finds its libraries.", binary.name)});
}

/// A launch does not show this finding, because gdb reports the same itself.
Finding checkHostDebugInfo(const Binary& binary) {
  if (binary.elf.debugInfo == Elf::DebugInfo::Present)
    return {"host-debug", Ok, binary.name + " has debug information for host code."};
  if (binary.elf.debugInfo == Elf::DebugInfo::Separate) {
    return {"host-debug", Warning, binary.name + " has its debug information in a separate file.",
            "Keep that file beside it, or in `.debug` or `.build-id`, where a launch finds it."};
  }
  return {"host-debug", Warning,
          binary.name + " has no debug information, so breakpoints on lines will not be hit.",
          "Build it with -g (in CMake, -DCMAKE_BUILD_TYPE=Debug), and do not strip it."};
}

bool hasDebugInfo(const GpuModule& module) { return std::ranges::any_of(module, &GpuImage::debug); }

Finding checkDeviceDebugInfo(const Binary& binary) {
  const std::vector<GpuModule>& modules = binary.elf.device.modules;
  const auto built = std::ranges::count_if(modules, hasDebugInfo);
  if (built == std::ssize(modules))
    return {"device-debug", Ok, binary.name + " has debug information for its kernels."};
  if (built > 0) {
    return {"device-debug", Ok,
            fmt::format("{} has debug information for {} of its {} GPU modules.", binary.name,
                        built, modules.size())};
  }
  return {
      "device-debug", Warning,
      binary.name + " was built without -G, so breakpoints and variables in kernels will not work.",
      "Build it with `nvcc -g -G` (in CMake, -DCMAKE_CUDA_FLAGS_DEBUG=\"-g -G\").", Notice};
}

/// The values are ordered from worst to best.
enum class Compatibility { None, SameMajor, Ptx, Exact };

Compatibility compatibilityOf(const GpuModule& module, int sm) {
  Compatibility best = Compatibility::None;
  for (const GpuImage& image : module) {
    const bool sameMajor = image.sm / 10 == sm / 10;
    if (image.sm > sm || (image.exactSm && image.sm != sm)) continue;
    if (image.ptx && (sameMajor || !image.familySm)) best = std::max(best, Compatibility::Ptx);
    if (!image.ptx && sameMajor)
      best = std::max(best, image.sm == sm ? Compatibility::Exact : Compatibility::SameMajor);
  }
  return best;
}

Finding checkSm(const Binary& binary, int sm, bool jetson) {
  // Only the modules built with -G are judged, if there are any. They are the user's, while
  // NVIDIA's static libraries have modules for single GPUs.
  std::vector<GpuModule> modules = binary.elf.device.modules;
  if (std::ranges::any_of(modules, hasDebugInfo)) std::erase_if(modules, std::not_fn(hasDebugInfo));
  Compatibility worst = Compatibility::Exact;
  Compatibility best = Compatibility::None;
  std::set<std::string> targets;
  for (const GpuModule& module : modules) {
    worst = std::min(worst, compatibilityOf(module, sm));
    best = std::max(best, compatibilityOf(module, sm));
    for (const GpuImage& image : module) {
      targets.insert(fmt::format("{}_{}{}{}", image.ptx ? "compute" : "sm", image.sm,
                                 image.exactSm ? "a" : "", image.familySm ? "f" : ""));
    }
  }
  const std::string text =
      fmt::format("{} has GPU code for {}", binary.name, fmt::join(targets, ", "));
  if (sm == 0 || worst == Compatibility::Exact || (worst == Compatibility::SameMajor && !jetson))
    return {"sm", Ok, text + "."};
  const std::string fix = fmt::format(
      "Build it with `nvcc -arch=sm_{0}` (in CMake, -DCMAKE_CUDA_ARCHITECTURES={0}).", sm);
  if (best == Compatibility::None && binary.elf.device.complete)
    return {"sm", Failure, fmt::format("{}, and none that runs on sm_{}.", text, sm), fix, Notice};
  const char* consequence = worst == Compatibility::None
                                ? "some of its kernels have none that runs on"
                            : worst == Compatibility::Ptx
                                ? "the driver must compile its PTX, and be no older than nvcc, for"
                                : "on a Jetson NVIDIA does not promise that this runs on";
  return {"sm", Warning, fmt::format("{}; {} sm_{}.", text, consequence, sm), fix, Notice};
}

/// With several kinds of GPU, the program may use any of them, so one that it cannot use gets only
/// a warning.
Finding checkSms(const ProbeResult& probe, const Binary& binary) {
  Findings each;
  for (const int sm : probe.sms()) each.push_back(checkSm(binary, sm, probe.jetson().has_value()));
  if (each.empty()) return checkSm(binary, 0, /*jetson=*/false);
  auto [best, worst] = std::ranges::minmax(each, {}, &Finding::status);
  if (best.status != Failure) worst.status = std::min(worst.status, Warning);
  return worst;
}

}  // namespace

void checkBinary(const ProbeResult& probe, const Binary& binary, Findings& findings) {
  const Elf& elf = binary.elf;
  if (elf.kind == Elf::Kind::Unread) return;
  if (elf.kind == Elf::Kind::Script && probe.launch.children.followed) {
    findings.push_back({"program", Ok, binary.name + " is a script, whose children are debugged."});
    return;
  }
  if (elf.kind != Elf::Kind::Loadable) {
    findings.push_back(notAProgram(binary));
    return;
  }
  findings.push_back(checkCpu(probe, binary));
  if (findings.back().status != Failure && binary.loaderErrors)
    checkLibraries(probe, binary, findings);
  if (elf.debugInfo != Elf::DebugInfo::Unknown) findings.push_back(checkHostDebugInfo(binary));
  if (!elf.device.modules.empty()) {
    if (!probe.launch.noDebug) findings.push_back(probe.forGpu(checkDeviceDebugInfo(binary)));
    findings.push_back(probe.forGpu(checkSms(probe, binary)));
  } else if (elf.device.complete) {
    findings.push_back({"device-debug", Ok, binary.name + " has no kernels of its own."});
  }
}

}  // namespace cudap::board::checks
