#include "server/board/sync.hpp"

#include <cstring>
#include <fstream>

#include <fmt/core.h>

#include "scripts/archive.hpp"
#include "scripts/sync.hpp"
#include "server/board/script.hpp"
#include "server/common/error.hpp"
#include "server/common/text.hpp"
#include "transport/crypto.hpp"

namespace cudap::board {
namespace {

std::string digestOf(std::string_view text) {
  return transport::toHex(transport::Sha256().add(text).finish());
}

/// What sync.sh's survey is if nothing has changed.
std::string surveyOf(const FileTree& tree) {
  std::string survey;
  for (const auto& [path, entry] : tree.entries)
    survey += fmt::format("{}{}\t{}", survey.empty() ? "" : "\n", entry.stamp, path);
  return survey;
}

struct SyncPlan {
  /// As sync.sh reads it.
  std::string text;
  /// The local files to copy, each ended by a NUL.
  std::string names;
  std::uintmax_t archiveSize = 1;
  int copies = 0;
  int removals = 0;
};

void requireReadable(const std::string& path) {
  if (std::ifstream(path)) return;
  throw Error(Error::Kind::Configuration,
              fmt::format("Cannot read {}: {}.", path, std::strerror(errno)),
              "Check its permissions.");
}

SyncPlan planFor(const FileTree& tree, std::string_view survey) {
  std::map<std::string_view, std::string_view> onBoard;
  for (const std::string_view line : linesOf(survey))
    onBoard[line.substr(line.find('\t') + 1)] = line.substr(0, line.find('\t'));

  SyncPlan plan;
  for (const auto& [path, stamp] : onBoard) {
    if (stamp == "-" || tree.entries.contains(std::string(path))) continue;
    plan.text += fmt::format("D\t-\t{}\n", path);
    ++plan.removals;
  }
  for (const auto& [path, entry] : tree.entries) {
    const bool kept = onBoard[path] == entry.stamp;
    plan.text += fmt::format("{}\t{}\t{}\n", kept ? 'K' : 'C', entry.stamp, path);
    if (kept) continue;
    const std::string name = tree.localName.empty() ? path : tree.localName;
    if (entry.size > 0) requireReadable(tree.localRoot + "/" + name);
    plan.names.append("./" + name).push_back('\0');
    plan.archiveSize += entry.size + 1024;
    ++plan.copies;
  }
  return plan;
}

Error syncFailure(const FileTree& tree, std::string_view output) {
  std::string words;
  for (const std::string_view line : linesOf(output)) {
    if (!line.empty() && !line.starts_with("cudap:") && words.size() < 1000)
      words.append("\n").append(line);
  }
  // tar names the cause only if a write fails whole.
  if (contains(words, "Wrote only")) words += "\nNo space left on device.";
  return {Error::Kind::Board,
          fmt::format("Cannot copy {} to the board:{}\n", tree.localRoot,
                      words.empty() ? " it arrived incomplete." : words),
          "Free some space there, or set \"boardDir\" to a folder that you can write to."};
}

/// The survey is one line, which can be megabytes long.
Task<Answers> readSurvey(transport::Process& script, const FileTree& tree) {
  std::string output;
  for (std::size_t start = std::string::npos;
       start == std::string::npos || !output.ends_with('\n');) {
    const std::string more = co_await script.read();
    if (more.empty() || output.size() > (std::size_t{256} << 20)) throw syncFailure(tree, output);
    output += more;
    if (start == std::string::npos) start = output.find("\ncudap:survey=");
  }
  co_return answersIn(output);
}

Task<> sendArchive(const Sync& sync, const FileTree& tree, const SyncPlan& plan,
                   transport::Process& script) {
  const transport::Command command = scriptCommand(scripts::archive, "archive", {tree.localRoot});
  const auto tar = co_await sync.here.start(command);
  co_await tar->write(plan.names);
  co_await tar->closeInput();
  std::uintmax_t sent = 0;
  for (int told = -1;;) {
    const auto percent =
        static_cast<int>(std::min<std::uintmax_t>(sent * 100 / plan.archiveSize, 100));
    if (std::exchange(told, percent) != percent) sync.progress(percent);
    std::string bytes = co_await tar->read();
    if (bytes.empty()) break;
    sent += bytes.size();
    const bool taken = co_await script.write(std::move(bytes));
    if (!taken) co_return;
  }
  co_await tar->wait();  // The board counts what arrives.
}

}  // namespace

Task<Sync::Outcome> Sync::update(const FileTree& tree) const {
  const transport::Command command = projectCommand(
      scripts::sync, "sync",
      {token, folder, tree.boardRoot, digestOf(tree.key).substr(0, 16), digestOf(surveyOf(tree)),
       tree.localName.empty() ? "" : tree.entries.begin()->first,
       tree.key == FileTree::sourcesKey ? "yes" : ""});
  const auto script = co_await board.start(command);
  Answers answers = co_await readSurvey(*script, tree);
  if (answers["survey"] == "current") co_return Outcome{answers["root"]};

  const SyncPlan plan = planFor(tree, transport::fromBase64(answers["survey"]));
  co_await script->write(fmt::format("{}\n{}", plan.text.size(), plan.text));
  if (plan.copies > 0) co_await sendArchive(*this, tree, plan, *script);
  co_await script->closeInput();
  const transport::Outcome outcome = co_await transport::finish(*script);
  if (!answersIn(outcome.output).contains("synced")) throw syncFailure(tree, outcome.output);
  co_return Outcome{answers["root"], plan.copies, plan.removals};
}

}  // namespace cudap::board
