#include "server/board/processes.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/ranges.h>

#include "scripts/processes.hpp"
#include "server/board/script.hpp"
#include "server/common/error.hpp"
#include "server/common/text.hpp"

namespace cudap::board {
namespace {

struct Running {
  bool mine = false;
  int id = 0;
  std::string name;
  std::string line;

  [[nodiscard]] bool isCalled(const std::string& wanted) const {
    const std::string command = line.substr(0, line.find('\t'));
    // The kernel keeps 15 bytes of a name. A script's whole name is among its interpreter's
    // arguments.
    return command == wanted || command.ends_with("/" + wanted) ||
           (name == wanted.substr(0, 15) && (wanted.size() <= 15 || contains(line, wanted)));
  }
};

int idAtStart(const std::string& text) {
  return static_cast<int>(std::strtol(text.c_str(), nullptr, 10));
}

/// The account's own first, and of those the newest.
std::vector<Running> processesIn(const Answers& answers) {
  std::vector<Running> processes;
  for (const auto& [key, text] : answers) {
    const auto line = answers.find(key + ".line");
    if (line == answers.end() || text.size() < 2) continue;
    processes.push_back({text[0] == '1', idAtStart(key), text.substr(2), line->second});
  }
  std::sort(processes.begin(), processes.end(), [](const Running& a, const Running& b) {
    return std::tie(a.mine, a.id) > std::tie(b.mine, b.id);
  });
  return processes;
}

std::vector<std::string> labelsOf(const std::vector<Running>& processes) {
  std::vector<std::string> labels;
  for (const Running& process : processes) {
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

}  // namespace

Task<int> findProcess(transport::Machine& machine, const config::Launch& launch,
                      transport::Prompter* prompter) {
  if (launch.processId != 0) co_return launch.processId;
  const transport::Command command = scriptCommand(scripts::processes, "processes", {});
  const transport::Outcome outcome =
      co_await transport::run(machine, command, std::chrono::seconds(30));
  std::vector<Running> processes = processesIn(answersIn(outcome.output));

  const std::string& name = launch.processName;
  if (!name.empty()) {
    std::erase_if(processes, [&](const Running& process) { return !process.isCalled(name); });
    if (processes.size() == 1) co_return processes.front().id;
    if (processes.empty()) {
      throw Error(Error::Kind::Board, fmt::format("No process is called \"{}\".", name),
                  "Start it first, or correct \"processName\".");
    }
  }
  if (prompter == nullptr) throw cannotChoose(name, labelsOf(processes));

  transport::Question question{transport::Question::Kind::Process, "The process to attach to"};
  question.choices = labelsOf(processes);
  const std::optional<std::string> answer = co_await prompter->ask(question);
  const int id = idAtStart(answer.value_or(""));
  if (id < 1) throw Error(Error::Kind::Cancelled, "No process was chosen.");
  co_return id;
}

}  // namespace cudap::board
