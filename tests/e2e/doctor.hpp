#pragma once

#include <fmt/core.h>

#include "e2e/fixture.hpp"

namespace cudap::test {

struct DoctorReport {
  int status = 0;
  std::string output;

  /// Returns the checks with that id as "warning: TEXT FIX", or nothing if there is none.
  [[nodiscard]] std::string operator[](const std::string& id) const {
    const Json report = Json::parse(output);
    CHECK(report.at("ok") == (status == 0));
    std::string lines;
    for (const Json& check : report.at("checks")) {
      if (check.at("id") != id) continue;
      lines += check.at("status").get<std::string>() + ": " + check.at("text").get<std::string>() +
               " " + check.at("fix").get<std::string>();
    }
    return lines;
  }
};

/// Runs `cudap doctor` in the host's folder.
inline DoctorReport runDoctor(const Board& board, std::vector<std::string> words) {
  words.insert(words.begin(), {"env", "-C", board.host(), cudapPath(), "doctor"});
  Child child(words, board.host() / "errors", {{"HOME", board.host()}});
  DoctorReport doctor;
  doctor.output = readToEnd(child);
  doctor.status = child.wait();
  return doctor;
}

inline DoctorReport runDoctorOnProgram(const Board& board, const std::string& program = "") {
  return runDoctor(board, {"--json", "--ssh-config", board.sshConfig(), "board", program});
}

/// Runs `cudap doctor` on a launch.json with these attributes.
inline DoctorReport runDoctorOnConfig(const Rig& rig, const std::string& program, const Json& more,
                                      std::vector<std::string> words = {}) {
  writeFile(rig.board.host() / ".vscode/launch.json",
            Json{{"configurations", {rig.configuration(program, more)}}}.dump());
  words.emplace_back("--json");
  return runDoctor(rig.board, words);
}

inline constexpr const char* controlDevice = "/dev/nvidiactl";
inline constexpr const char* moduleVersionFile = "/sys/module/nvidia/version";

/// Returns the files that NVIDIA's kernel driver exposes on a machine that is not a Jetson.
inline std::map<std::string, std::string> gpuServerFiles() {
  return {{controlDevice, ""}, {moduleVersionFile, "575.57.08\n"}};
}

/// Installs a shell script as a command on the board's PATH.
inline void addToPath(const Board& board, const std::string& name, const std::string& script) {
  writeFile(board.home() / "bin" / name, "#!/bin/sh\n" + script + "\n", true);
  writeFile(board.home() / ".bashrc", "PATH=~/bin:$PATH\n");
}

/// Returns a script that runs the real nvcc, but links the simulator's runtime instead of NVIDIA's.
/// `home` holds the board's lib folder, and the script writes the build folder's path to
/// `home`/built-in. The shell line `first` runs before nvcc.
inline std::string nvccForSimulator(const fs::path& home, const std::string& first = ":") {
  return fmt::format(
      "[ \"$1\" = --version ] && exec {0} --version\necho \"$PWD\" >{1}/built-in\n{2}\n"
      "exec {0} -cudart none -cudadevrt none -Xfatbin -compress=false \"$@\" "
      "{1}/lib/libcudart_static.a",
      toolPath("cuda/bin/nvcc").string(), home.string(), first);
}

inline void skipWithRealDriver() {
  skipIf(run({"/sbin/ldconfig", "-p"}).find("libcuda.so.1") != std::string::npos,
         "a board cannot hide this machine's own driver");
}

}  // namespace cudap::test
