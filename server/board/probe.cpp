#include "server/board/probe.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "scripts/probe.hpp"
#include "server/board/script.hpp"
#include "server/common/error.hpp"
#include "server/common/text.hpp"
#include "transport/crypto.hpp"
#include "transport/host.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

std::string projectFolder(const config::Launch& launch) {
  if (!launch.boardDir.empty()) return launch.boardDir;
  if (launch.program.empty() && launch.boardProgram.empty()) return "~";
  const fs::path program = launch.program.empty() ? launch.boardProgram : launch.program;
  if (!launch.board) return launch.program.empty() ? fs::current_path() : program.parent_path();
  // People share boards and accounts, and many programs are called "app".
  const std::string origin =
      transport::Sha256().add(transport::hostName()).add(program.string()).finish();
  return fmt::format("~/.cache/cudap/{}-{}", program.filename().string(),
                     transport::toHex(origin).substr(0, 8));
}

std::string programOnBoard(const config::Launch& launch) {
  if (!launch.boardProgram.empty()) return launch.boardProgram;
  return deploys(launch) ? "./" + fs::path(launch.program).filename().string() : launch.program;
}

std::string localSize(const std::string& program) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(program, error);
  if (!error) return std::to_string(size);
  throw Error(Error::Kind::Configuration,
              fmt::format("Cannot read the program {}: {}.", program, error.message()),
              "Set \"program\" to an executable file.");
}

class Findings {
 public:
  Findings(Answers answers, const config::Launch& launch, bool onBoard)
      : answers_(std::move(answers)),
        launch_(launch),
        place_(onBoard ? "the board" : "this machine") {}

  Layout check() {
    answers_["program"] = withoutDots(answers_["program"]);
    if (answers_["folder.is"] != "folder") {
      fail(fmt::format("Cannot make the folder {} on {}: {}.", answers_["folder"], place_,
                       answers_["folder.error"]),
           "Set \"boardDir\" to a folder that you can write to.");
    }
    if (answers_["cwd.is"] != "folder") {
      fail(fmt::format("The working folder {} does not exist on {}.", answers_["cwd"], place_),
           fmt::format("Set \"cwd\" to a folder on {}, or leave it out.", place_));
    }
    requireReadable("input", launch_.mode == config::Mode::Launch ? "stdin" : "coreFile");
    requireReadable("gpu_dump", "gpuCoreFile");
    if (launch_.mode == config::Mode::Attach) {
      if (answers_["process.owner"].empty()) {
        fail(fmt::format("There is no such process on {}.", place_),
             "\"processId\" must be its id there. Leave it out to choose from a list, or use "
             "\"processName\".");
      }
    } else if (programOnBoard(launch_).empty()) {
      answers_["program"].clear();
    } else if (!deploys(launch_)) {
      requireExecutable("program", launch_.boardProgram.empty() ? "program" : "boardProgram");
    } else if (answers_["program.is"] == "folder") {
      fail(fmt::format("The program cannot be uploaded as {}, which is a folder.",
                       answers_["program"]),
           "Set \"boardProgram\" to a file name, or \"boardDir\" to another folder.");
    }
    if (launch_.noDebug) {
      answers_["server"].clear();
    } else if (!launch_.debugsFromHost()) {
      checkDebugger();
    } else if (answers_["server"].empty()) {
      fail("There is no cuda-gdbserver or gdbserver on the board.",
           "Install it there, set \"serverPath\", or leave out \"debuggerOn\".");
    }
    std::ranges::replace(answers_["server.banner"], '|', '\n');
    if (!answers_["server"].empty()) requireExecutable("server", "serverPath");
    return {answers_["program"],
            answers_["cwd"],
            answers_["debugger"],
            answers_["server"],
            releaseIn(answers_["server.banner"]),
            answers_["program.sha256"],
            answers_["input"],
            answers_["gpu_dump"],
            attachAdvice()};
  }

  std::string checkDebugger() {
    if (answers_["debugger"].empty()) {
      fail(fmt::format("There is no debugger on {}: cuda-gdb is not on PATH or under "
                       "/usr/local/cuda*, and neither is gdb.",
                       place_),
           "Install it there (`sudo apt install nvidia-jetpack`, or the `cuda-gdb-X-Y` package of "
           "your CUDA version), or set \"debuggerPath\".");
    }
    requireExecutable("debugger", "debuggerPath");
    return answers_["debugger"];
  }

 private:
  std::string attachAdvice() {
    if (answers_["process.tracer"] != "0") {
      return fmt::format("Process {} is debugging it already; end that first.",
                         answers_["process.tracer"]);
    }
    if (answers_["process.owner"] != answers_["user"] && answers_["user"] != "0") {
      return fmt::format("It belongs to another user (uid {}); log in as that user or as root.",
                         answers_["process.owner"]);
    }
    if (!answers_["ptrace_scope"].empty() && answers_["ptrace_scope"] != "0") {
      return fmt::format(
          "kernel.yama.ptrace_scope is {} on {}. Run `sudo sysctl kernel.yama.ptrace_scope=0` "
          "there, or have the program call prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY).",
          answers_["ptrace_scope"], place_);
    }
    return "The process forbids it, as one does that is set-user-ID, has capabilities or has "
           "turned PR_SET_DUMPABLE off. Log in as root, or launch it from cudap.";
  }

  static std::string withoutDots(const fs::path& path) {
    fs::path result;
    for (const fs::path& part : path) {
      if (part != ".") result /= part;
    }
    return result;
  }

  void requireReadable(const std::string& what, const char* attribute) {
    if (answers_[what].empty() || !answers_[what + ".is"].empty()) return;
    fail(fmt::format("The \"{}\" is not on this machine, and there is no file {} to read on {}.",
                     attribute, answers_[what], place_),
         "Correct the path.");
  }

  void requireExecutable(const std::string& what, const char* attribute) {
    const std::string& kind = answers_[what + ".is"];
    if (kind == "executable") return;
    if (kind == "file") {
      fail(fmt::format("The {} {} on {} is not executable.", what, answers_[what], place_),
           "Run `chmod +x` on it.");
    }
    fail(fmt::format("There is no {} {} on {}.", what, answers_[what], place_),
         fmt::format("Correct \"{}\"; an absolute path or one that starts with ~/ is safest.",
                     attribute));
  }

  [[noreturn]] static void fail(const std::string& cause, const std::string& fix) {
    throw Error(Error::Kind::Board, cause, fix);
  }

  Answers answers_;
  const config::Launch& launch_;
  const char* place_;
};

Task<Answers> ask(transport::Machine& machine, std::vector<std::string> arguments) {
  const transport::Command command = scriptCommand(scripts::probe, "probe", arguments);
  // Long enough to hash a large program on an SD card.
  const transport::Outcome outcome =
      co_await transport::run(machine, command, std::chrono::minutes(2));
  Answers answers = answersIn(outcome.output);
  if (answers.contains("complete")) co_return answers;
  throw Error(Error::Kind::Board,
              fmt::format("The board did not run cudap's probe: {}.",
                          trimmed(outcome.output).substr(0, 1000)),
              "The account needs a login shell that can start /bin/sh, and no forced command.");
}

}  // namespace

bool deploys(const config::Launch& launch) {
  return !launch.program.empty() && (launch.board || !launch.boardProgram.empty());
}

const config::EitherPath& inputOf(const config::Launch& launch) {
  return launch.mode == config::Mode::Launch ? launch.input : launch.coreFile;
}

Task<Layout> probe(transport::Machine& machine, const config::Launch& launch, int processId) {
  const bool launches = launch.mode == config::Mode::Launch;
  const std::vector<std::string> arguments = {
      launch.debugsFromHost() ? "server" : "both",
      projectFolder(launch),
      launch.debuggerPath,
      launch.serverPath,
      programOnBoard(launch),
      deploys(launch) ? localSize(launch.program) : "",
      launches ? launch.cwd : "",
      inputOf(launch).local ? "" : inputOf(launch).path,
      processId != 0 ? std::to_string(processId) : "",
      launch.gpuCoreFile.local ? "" : launch.gpuCoreFile.path};
  Answers answers = co_await ask(machine, arguments);
  co_return Findings(std::move(answers), launch, launch.board.has_value()).check();
}

Task<std::string> findDebuggerHere(transport::Machine& here, const config::Launch& launch) {
  const std::vector<std::string> arguments = {"gdb", fs::current_path(), launch.debuggerPath};
  Answers answers = co_await ask(here, arguments);
  co_return Findings(std::move(answers), launch, /*onBoard=*/false).checkDebugger();
}

}  // namespace cudap::board
