#include "server/tools/doctor.hpp"

#include <filesystem>
#include <iostream>

#include <boost/asio/this_coro.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/board/examination.hpp"
#include "server/common/error.hpp"
#include "server/common/text.hpp"
#include "server/config/parse.hpp"
#include "server/tools/visit.hpp"
#include "transport/host.hpp"
#include "transport/local_machine.hpp"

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

config::Launch launchToExamine(const DoctorOptions& options) {
  namespace fs = std::filesystem;
  nlohmann::json attributes = nlohmann::json::object();
  if (options.board && !options.board->empty()) attributes["board"] = *options.board;
  if (!options.sshConfig.empty()) attributes["sshConfig"] = options.sshConfig;
  if (!options.program.empty()) {
    const bool local =
        !attributes.contains("board") || fs::exists(transport::expandHome(options.program));
    attributes[local ? "program" : "boardProgram"] = options.program;
    // As for ssh and scp, a relative path there starts in the home folder.
    if (!local) attributes["boardDir"] = "~";
  }
  // Only a configuration that attaches can do without a program.
  config::Launch launch = config::parseLaunch(attributes, /*attach=*/options.program.empty());
  if (options.board || (!options.choice && !fs::exists(Choice().file))) return launch;

  config::Launch chosen = enter(options.choice.value_or(Choice()));
  chosen.noDebug = false;
  if (!launch.sshConfig.empty()) chosen.sshConfig = launch.sshConfig;
  return chosen;
}

/// The least of a few, since the first also waits for the login shell.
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
        if (more.empty()) throw transport::Cancelled();
        heard.erase(0, heard.size() - std::min(heard.size(), line.size())).append(more);
      }
      least = std::min(least, Clock::now() - start);
    }
  } catch (const transport::Cancelled&) {
    throw Error(Error::Kind::Board, "The board takes the login, but does not run commands.",
                "The account needs a login shell that starts without waiting for input, and no "
                "forced command.");
  }
  co_return least;
}

Task<int> examineAll(Visit& visit, const config::Launch& launch, Findings& findings) {
  co_await visit.logIn(launch);
  if (launch.board) {
    const Clock::duration roundTrip = co_await measureRoundTrip(visit.machine());
    findings.push_back({"login", Finding::Status::Ok, "Logged in to " + launch.board->host + "."});
    findings.push_back(checkRoundTrip(roundTrip));
  }
  transport::LocalMachine here;
  board::Machines machines(visit.machine(), visit.sudoPassword());
  const Findings found = co_await board::examine(machines, here, launch);
  findings.insert(findings.end(), found.begin(), found.end());
  co_return 0;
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

/// A name from the board must not steer the terminal.
std::string forChecklist(const std::string& text) {
  std::string shown;
  for (const char c : text) {
    shown += c == '\n' || static_cast<unsigned char>(c) >= ' ' ? c : '?';
    if (c == '\n') shown.append(22, ' ');
  }
  return shown;
}

void printAsChecklist(const Findings& findings, bool ok) {
  for (const Finding& finding : findings) {
    std::cout << fmt::format("{:<8}{:<14}{}\n", wordFor(finding.status), finding.id,
                             forChecklist(finding.text));
    if (!finding.fix.empty())
      std::cout << fmt::format("{:22}Fix: {}\n", "", forChecklist(finding.fix));
  }
  std::cout << (ok ? "\nNo check failed.\n"
                   : "\nDebugging cannot work until the failures are fixed.\n");
}

}  // namespace

Finding checkRoundTrip(Clock::duration roundTrip) {
  const double milliseconds = std::chrono::duration<double, std::milli>(roundTrip).count();
  const std::string text = fmt::format("{:.1f} ms", milliseconds);
  if (milliseconds <= 150) return {"round-trip", Finding::Status::Ok, text + "."};
  return {"round-trip", Finding::Status::Warning, text + ", which each step will take at least.",
          "Use a cable. On Wi-Fi, try `sudo iw dev wlan0 set power_save off` on the board."};
}

int doctor(const DoctorOptions& options) {
  Findings findings;
  const char* stage = "configuration";
  try {
    const config::Launch launch = launchToExamine(options);
    stage = "login";
    Visit visit;
    const int status = visit.run([&] { return examineAll(visit, launch, findings); });
    if (visit.interrupted()) return status;
  } catch (const std::runtime_error& error) {
    findings.push_back(failureFrom(findings.empty() ? stage : "board", error.what()));
  }
  const bool ok = std::ranges::count(findings, Finding::Status::Failure, &Finding::status) == 0;
  (options.json ? printAsJson : printAsChecklist)(findings, ok);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace cudap::tools
