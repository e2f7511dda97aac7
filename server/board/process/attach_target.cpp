#include "server/board/process/attach_target.hpp"

#include <algorithm>
#include <sstream>
#include <tuple>

#include <fmt/ranges.h>

#include "server/board/agent/file_service.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"

namespace cudap::board {
namespace {

struct ListedProcess {
  bool mine = false;
  int id = 0;
  std::string name;
  std::string line;
  bool held = false;

  [[nodiscard]] std::string command() const { return line.substr(0, line.find('\t')); }

  /// Each login, including cudap's own, brings such processes, so they are always the newest.
  [[nodiscard]] bool servesLogin() const {
    return name.starts_with("sshd") || name == "sftp-server" || name == "(sd-pam)" ||
           contains(command(), "/cudap-agent") || contains(command(), "/cudap/agent-") ||
           line.starts_with('-') || line.ends_with("systemd\t--user\t");
  }

  [[nodiscard]] bool isCalled(const std::string& wanted) const {
    const auto names = [&](const std::string& path) {
      return path == wanted || path.ends_with("/" + wanted);
    };
    // The kernel keeps 15 bytes of a name. A script's whole name is among its interpreter's
    // arguments.
    if (names(command()) ||
        (name == wanted.substr(0, 15) && (wanted.size() <= 15 || contains(line, wanted))))
      return true;
    // Only the script counts, or `ros2 run demo talker` would be taken for the talker that it
    // starts.
    std::istringstream words(line.substr(command().size()));
    std::string script;
    while (std::getline(words, script, '\t') && (script.empty() || script.starts_with('-'))) {
    }
    if (contains(command(), "python") && names(script)) return true;
    std::string spaced = line;
    std::ranges::replace(spaced, '\t', ' ');
    return wanted.find_first_of(" =") != std::string::npos && contains(spaced, wanted);
  }
};

/// Describes a process that the launch prefix holds as the program that it will become.
ListedProcess withoutHoldPrefix(ListedProcess process) {
  constexpr std::string_view mark = "\tcudap-hold\t";
  const std::size_t at = process.line.find(mark);
  process.held = at != std::string::npos && process.command().ends_with("sh");
  if (!process.held) return process;
  process.line.erase(0, at + mark.size());
  process.name.clear();
  return process;
}

int leadingProcessId(const std::string& text) {
  return static_cast<int>(std::strtol(text.c_str(), nullptr, 10));
}

/// Returns the account's own programs first, and of those the newest first. What serves logins
/// comes last. With a word, it first waits until the processes that have that word are others than
/// at the last call.
Task<std::vector<ListedProcess>> listProcesses(FileService& service, std::string word) {
  const agent::Fields call = {"list_processes", word};
  const std::vector<agent::Fields> reply = co_await service.call(call);
  std::vector<ListedProcess> processes;
  for (const agent::Fields& fields : reply) {
    std::string line = agent::fieldAt(fields, 4);
    std::ranges::replace(line, '\0', '\t');
    std::ranges::replace(line, '\n', ' ');
    processes.push_back(withoutHoldPrefix({!agent::fieldAt(fields, 2).empty(),
                                           leadingProcessId(agent::fieldAt(fields, 1)),
                                           agent::fieldAt(fields, 3), line}));
  }
  std::sort(processes.begin(), processes.end(), [](const ListedProcess& a, const ListedProcess& b) {
    return std::tuple(!a.servesLogin(), a.mine, a.id) > std::tuple(!b.servesLogin(), b.mine, b.id);
  });
  co_return processes;
}

std::vector<std::string> labelsOf(const std::vector<ListedProcess>& processes) {
  std::vector<std::string> labels;
  for (const ListedProcess& process : processes) {
    labels.push_back(fmt::format("{} {}", process.id, trimmed(process.line)));
    std::ranges::replace(labels.back(), '\t', ' ');
  }
  return labels;
}

Error cannotChoose(const std::string& name, std::vector<std::string> labels) {
  if (name.empty()) {
    return {Error::Kind::Configuration, "The configuration names nothing to attach to.",
            R"(Set "processId", "processName", "coreFile" or "gpuCoreFile".)"};
  }
  const std::size_t count = labels.size();
  labels.resize(std::min<std::size_t>(count, 20));
  return {Error::Kind::Configuration,
          fmt::format("{} processes are called \"{}\":\n{}\nSet \"processId\" to one of them.",
                      count, name, fmt::join(labels, "\n"))};
}

AttachTarget attachTargetOf(const ListedProcess& process) {
  return {process.id, process.held ? process.command() : ""};
}

Task<AttachTarget> waitForProcess(FileService& service, std::string name) {
  // A command line has NULs where the name has spaces.
  const std::string word(trimmed(name).substr(0, trimmed(name).find(' ')));
  for (;;) {
    std::vector<ListedProcess> processes = co_await listProcesses(service, word);
    std::erase_if(processes, [&](const ListedProcess& process) { return !process.isCalled(name); });
    if (processes.size() == 1) co_return attachTargetOf(processes.front());
    if (!processes.empty()) throw cannotChoose(name, labelsOf(processes));
  }
}

}  // namespace

Task<AttachTarget> findProcess(AgentClient& agent, const config::Launch& launch,
                               transport::Prompter* prompter) {
  if (launch.processId != 0) co_return AttachTarget{launch.processId};
  FileService service(agent);
  if (launch.waitFor) co_return co_await waitForProcess(service, launch.processName);
  std::vector<ListedProcess> processes = co_await listProcesses(service, std::string());

  const std::string& name = launch.processName;
  if (!name.empty()) {
    std::erase_if(processes, [&](const ListedProcess& process) { return !process.isCalled(name); });
    if (processes.size() == 1) co_return attachTargetOf(processes.front());
    if (processes.empty()) {
      throw Error(Error::Kind::Board, fmt::format("No process is called \"{}\".", name),
                  R"(Start it first, set "waitFor", or correct "processName".)");
    }
  }
  if (prompter == nullptr) throw cannotChoose(name, labelsOf(processes));

  transport::Question question{transport::Question::Kind::Process, "The process to attach to"};
  question.choices = labelsOf(processes);
  const std::optional<std::string> answer = co_await prompter->ask(question);
  const int id = leadingProcessId(answer.value_or(""));
  if (id < 1) throw Error(Error::Kind::Cancelled, "No process was chosen.");
  const auto chosen = std::ranges::find(processes, id, &ListedProcess::id);
  co_return chosen == processes.end() ? AttachTarget{id} : attachTargetOf(*chosen);
}

}  // namespace cudap::board
