#include "server/tools/doctor/doctor.hpp"

#include <cstring>
#include <filesystem>
#include <iostream>
#include <system_error>

#include <boost/asio/this_coro.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/board/probe/doctor_checks.hpp"
#include "server/config/parse.hpp"
#include "server/config/values.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "server/tools/command_context.hpp"
#include "server/tools/doctor/bug_report.hpp"
#include "server/tools/doctor/live_check.hpp"
#include "transport/local/local_machine.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::tools {
namespace {

using board::checks::Finding;
using board::checks::Findings;

/// An error's first sentence is its cause, and the rest its fix.
Finding failureFrom(const char* id, const std::string& message) {
  const std::size_t stop = std::min(message.find(". "), message.find(".\n"));
  if (stop == std::string::npos) return {id, Finding::Status::Failure, message};
  return {id, Finding::Status::Failure, message.substr(0, stop + 1), message.substr(stop + 2)};
}

bool usesLaunchFile(const DoctorOptions& options) {
  return !options.board && (options.selector || std::filesystem::exists(ConfigSelector().file));
}

config::Launch launchToCheck(const DoctorOptions& options) {
  namespace fs = std::filesystem;
  nlohmann::json attributes = nlohmann::json::object();
  if (options.board && !options.board->empty()) attributes["board"] = *options.board;
  if (!options.sshConfig.empty()) attributes["sshConfig"] = options.sshConfig;
  if (!options.program.empty()) {
    const bool local =
        !attributes.contains("board") || fs::exists(transport::expandHome(options.program));
    attributes[local ? "program" : "boardProgram"] = options.program;
    // A relative path on the board starts in the home folder, as it does for ssh and scp.
    if (!local) attributes["boardDir"] = "~";
  }
  if (usesLaunchFile(options)) {
    // Loading the configuration changes the working folder.
    const HostPath sshConfig = config::Value(nlohmann::json(options.sshConfig), "sshConfig")
                                   .localFile("Name an SSH configuration file, or leave it out.");
    config::Launch chosen = loadLaunch(options.selector.value_or(ConfigSelector()));
    chosen.noDebug = false;
    if (!sshConfig.empty()) chosen.sshConfig = sshConfig;
    return chosen;
  }
  // Only a configuration that attaches can do without a program.
  return config::parseLaunch(attributes, /*attach=*/options.program.empty());
}

/// Returns the shortest of a few round trips, since the first also waits for the login shell.
Task<Clock::duration> measureRoundTrip(transport::Machine& machine) {
  const Executor executor = co_await boost::asio::this_coro::executor;
  transport::Command command;
  command.argv = {"cat"};
  const std::shared_ptr<transport::Process> echo = co_await machine.start(command);
  const transport::Deadline deadline(executor, std::chrono::seconds(30), *echo);
  Clock::duration least = Clock::duration::max();
  try {
    for (int round = 0; round < 4; ++round) {
      const std::string line = fmt::format("cudap:round={}\n", round);
      const Clock::time_point start = Clock::now();
      co_await echo->write(line);
      for (std::string heard; !contains(heard, line);) {
        const std::string more = co_await echo->read();
        if (more.empty()) throw Error::cancelled();
        heard.erase(0, heard.size() - std::min(heard.size(), line.size())).append(more);
      }
      least = std::min(least, Clock::now() - start);
    }
  } catch (const Error& error) {
    if (!error.isCancellation()) throw;
    throw Error(Error::Kind::Board, "The board takes the login, but does not run commands.",
                "The account needs a login shell that starts without waiting for input, and no "
                "forced command.");
  }
  co_return least;
}

const char* wordFor(Finding::Status status) {
  constexpr std::array words = {"ok", "warning", "failure"};
  return words.at(static_cast<std::size_t>(status));
}

void printAsJson(const Findings& findings, bool ok) {
  using Json = nlohmann::ordered_json;
  Json checks = Json::array();
  for (const Finding& finding : findings) {
    checks.push_back({{"id", finding.id},
                      {"status", wordFor(finding.status)},
                      {"text", finding.text},
                      {"fix", finding.fix}});
  }
  const Json report = {{"ok", ok}, {"checks", checks}};
  std::cout << report.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

/// Indents continuation lines, and replaces control characters so that text from the board cannot
/// send escape sequences to the terminal.
std::string forChecklist(const std::string& text) {
  std::string shown;
  for (const char c : text) {
    shown += c == '\n' || static_cast<unsigned char>(c) >= ' ' ? c : '?';
    if (c == '\n') shown.append(22, ' ');
  }
  return shown;
}

std::string checklistLines(const Finding& finding) {
  std::string lines = fmt::format("{:<8}{:<14}{}\n", wordFor(finding.status), finding.id,
                                  forChecklist(finding.text));
  if (!finding.fix.empty()) lines += fmt::format("{:22}Fix: {}\n", "", forChecklist(finding.fix));
  return lines;
}

void writeReport(const std::string& path, const std::string& text) {
  if (transport::createPrivateFile(path) << text << std::flush) return;
  throw Error(Error::Kind::Configuration,
              fmt::format("Cannot write the report {}: {}.", path, std::strerror(errno)),
              "Give --report a file in a folder that exists and is yours.");
}

/// Holds the state of one run of `cudap doctor`.
class Doctor {
 public:
  explicit Doctor(const DoctorOptions& options) : options_(options), report_{options.version} {}

  int run() {
    const int status = collectFindings();
    if (reportWritable_) finishReport();
    if (context_.interrupted()) return status;
    const bool ok = std::ranges::count(findings_, Finding::Status::Failure, &Finding::status) == 0;
    if (options_.json) {
      printAsJson(findings_, ok);
    } else {
      std::cout << (ok ? "\nNo check failed.\n"
                       : "\nDebugging cannot work until the failures are fixed.\n");
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  /// Runs the checks. The caller uses the returned exit status only after Ctrl+C.
  int collectFindings() {
    const char* stage = "configuration";
    try {
      if (!options_.report.empty()) {
        // Writing the file now reveals a wrong path before the checks, which can take a minute.
        writeReport(options_.report, "");
        reportWritable_ = true;
        context_.log().copyTo([this](std::string_view line) { report_.log += line; });
      }
      // With no program, the question is whether the board can debug kernels.
      const bool forGpu = options_.live || (options_.program.empty() && !usesLaunchFile(options_));
      report_.launch = launchToCheck(options_);
      stage = "login";
      return context_.run([&] { return runChecks(report_.launch, forGpu); });
    } catch (const std::runtime_error& error) {
      add(failureFrom(findings_.empty() ? stage : "board", error.what()));
    }
    return EXIT_FAILURE;
  }

  Task<int> runChecks(config::Launch launch, bool forGpu) {
    // A core dump configuration would skip checks that the live check needs, such as those of the
    // driver and the server.
    if (options_.live && launch.mode == config::Mode::CoreDump) {
      launch.mode = config::Mode::Attach;
      launch.program.clear();
      launch.boardProgram.clear();
      launch.coreFile = launch.gpuCoreFile = {};
    }
    co_await context_.logIn(launch);
    if (launch.board) {
      const Clock::duration roundTrip = co_await measureRoundTrip(context_.machine());
      add({"login", Finding::Status::Ok, "Logged in to " + launch.board->host + "."});
      add(checkRoundTrip(roundTrip));
    }
    transport::LocalMachine here;
    board::TargetMachine machines(context_.machine(), context_.sudoPassword());
    const board::DoctorResult checked =
        co_await board::runDoctorChecks(machines, here, launch, forGpu);
    report_.facts = checked.facts;
    for (const Finding& finding : checked.findings) add(finding);
    if (!options_.live || !canDebug() || context_.interrupted()) co_return 0;
    LiveCheck live(context_, launch, checked);
    co_await live.run([this](const Finding& finding) { add(finding); });
    co_return 0;
  }

  /// Returns whether the live check is worth trying. Failed GPU checks do not count, since they
  /// rest on indirect evidence.
  [[nodiscard]] bool canDebug() const {
    return std::ranges::none_of(findings_, [](const Finding& finding) {
      return finding.status == Finding::Status::Failure &&
             (finding.id == "sudo" || finding.id == "setup" || finding.id == "debugger" ||
              finding.id == "server");
    });
  }

  void add(const Finding& finding) {
    findings_.push_back(finding);
    if (!options_.json) std::cout << checklistLines(finding) << std::flush;
  }

  void finishReport() {
    for (Finding finding : findings_) {
      // These findings quote the user's own files and commands, which may contain secrets.
      if (finding.status != Finding::Status::Ok &&
          (finding.id == "configuration" || finding.id == "login" || finding.id == "setup"))
        finding = {finding.id, finding.status, "Its text is left out, as it may hold a secret."};
      report_.checklist += checklistLines(finding);
    }
    try {
      writeReport(options_.report, report_.text());
      context_.printer().print(
          fmt::format("Wrote {}. It names the board and its folders.", options_.report));
    } catch (const Error& error) {
      add(failureFrom("configuration", error.what()));
    }
  }

  const DoctorOptions& options_;
  Findings findings_;
  BugReport report_;
  bool reportWritable_ = false;
  CommandContext context_;
};

}  // namespace

Finding checkRoundTrip(Clock::duration roundTrip) {
  const double milliseconds = std::chrono::duration<double, std::milli>(roundTrip).count();
  const std::string text = fmt::format("{:.1f} ms", milliseconds);
  if (milliseconds <= 150) return {"round-trip", Finding::Status::Ok, text + "."};
  return {"round-trip", Finding::Status::Warning, text + ", which each step will take at least.",
          "Use a cable. On Wi-Fi, try `sudo iw dev wlan0 set power_save off` on the board."};
}

int doctor(const DoctorOptions& options) { return Doctor(options).run(); }

}  // namespace cudap::tools
