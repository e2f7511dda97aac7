#include "server/debugger/breakpoints.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "server/common/text.hpp"

namespace cudap::debugger {
namespace {

namespace fs = std::filesystem;
using mi::Command;
using State = Breakpoint::State;

constexpr const char* notLoadedYet =
    "No code for this line is loaded yet. If it never is, build the file with -g (kernels: -G) or "
    "set \"sourceMap\".";

bool saysNoSuchFile(const std::string& warnings) {
  return contains(warnings, "No source file named") || contains(warnings, "No symbol table");
}

std::string objectionTo(const std::string& path, int line) {
  if (path.empty() || path.find('\0') != std::string::npos) return "This source is not a file.";
  return line < 1 ? "There is no such line." : "";
}

}  // namespace

Task<std::vector<Breakpoint>> Breakpoints::set(std::string path, std::vector<int> lines) {
  const Finally turn = co_await editing_.lock();
  std::vector<Entry>& entries = files_[path];
  std::multimap<int, Entry> earlier;
  for (Entry& entry : std::exchange(entries, {}))
    earlier.emplace(entry.requestedLine, std::move(entry));

  for (const int line : lines) {
    const auto kept = earlier.lower_bound(line);
    if (kept != earlier.end() && kept->first == line) {
      entries.push_back(std::move(earlier.extract(kept).mapped()));
    } else if (const std::string objection = objectionTo(path, line); !objection.empty()) {
      entries.push_back({line, std::nullopt, {++lastId_, State::Failed, path, line, objection}});
    } else {
      entries.push_back(
          {line,
           std::nullopt,
           {++lastId_, State::Pending, path, line, "The debugger has not started yet."}});
    }
  }
  for (auto& [line, entry] : earlier) remove(entry);
  if (active_ && !gdb_.closed()) co_await place(path, entries);

  std::vector<Breakpoint> answers;
  answers.reserve(entries.size());
  for (const Entry& entry : entries) answers.push_back(entry.shown);
  co_return answers;
}

Task<> Breakpoints::activate() {
  const Finally turn = co_await editing_.lock();
  active_ = true;
  for (auto& [path, entries] : files_) {
    co_await place(path, entries);
    for (const Entry& entry : entries) observer_.breakpointChanged(entry.shown);
  }
}

Task<> Breakpoints::place(std::string path, std::vector<Entry>& entries) {
  const bool unknown = co_await insert(entries, sourceMap_.toBuilt(path));
  if (!unknown) co_return;
  const std::optional<std::string> otherName = co_await otherNameOf(path);
  if (!otherName) co_return;
  for (Entry& entry : entries) {
    if (entry.shown.state == State::Pending) remove(entry);
  }
  co_await insert(entries, *otherName);
}

Task<bool> Breakpoints::insert(std::vector<Entry>& entries, std::string builtPath) {
  std::vector<std::pair<Entry*, Reply>> sent;
  for (Entry& entry : entries) {
    if (entry.number || !objectionTo(entry.shown.path, entry.requestedLine).empty()) continue;
    // An explicit location, since FILE:LINE has quoting rules that no path with a quote survives.
    sent.emplace_back(&entry, gdb_.send(Command("-break-insert", "-f --source")
                                            .argument(builtPath)
                                            .word("--line")
                                            .argument(entry.requestedLine)));
  }
  bool unknown = false;
  for (const auto& [entry, reply] : sent) {
    co_await reply.arrival();
    if (reply.ok()) {
      update(*entry, mi::breakpointOf(reply.results()), reply.warnings());
      unknown = unknown || saysNoSuchFile(reply.warnings());
    } else {
      entry->shown.state = State::Failed;
      entry->shown.message = reply.error();
    }
  }
  co_return unknown;
}

Task<std::optional<std::string>> Breakpoints::otherNameOf(std::string path) {
  const Reply files = gdb_.send(Command("-file-list-exec-source-files"));
  co_await files.arrival();
  const fs::path wanted = fs::path(path).lexically_normal();
  for (const std::string& built : mi::sourceFilesOf(files.results())) {
    if (!built.ends_with(wanted.filename().string())) continue;
    const fs::path local = sourceMap_.toLocal(built);
    std::error_code missing;
    if (local == wanted || fs::equivalent(local, wanted, missing)) co_return built;
  }
  co_return std::nullopt;
}

void Breakpoints::remove(Entry& entry) {
  if (entry.number) gdb_.send(Command("-break-delete").argument(*entry.number));
  entry.number.reset();
}

void Breakpoints::update(Entry& entry, const mi::Breakpoint& state, const std::string& warnings) {
  entry.number = state.number;
  Breakpoint& shown = entry.shown;
  shown.line = state.placed && state.line > 0 ? state.line : entry.requestedLine;
  if (state.placed) {
    shown.state = State::Placed;
    shown.message.clear();
  } else if (contains(warnings, "No line ") || contains(warnings, "No compiled code")) {
    shown.state = State::Failed;
    shown.message = fmt::format(
        "The program has no code at or after line {} of this file. Rebuild it if the file has "
        "changed.",
        entry.requestedLine);
  } else if (shown.state != State::Failed) {
    shown.state = State::Pending;
    shown.message = notLoadedYet;
  }
}

void Breakpoints::handle(const mi::Record& record) {
  if (record.text != "breakpoint-modified") return;
  const mi::Breakpoint state = mi::breakpointOf(record.results);
  for (auto& [path, entries] : files_) {
    const auto entry = std::ranges::find(entries, std::optional(state.number), &Entry::number);
    if (entry == entries.end()) continue;
    const Breakpoint before = entry->shown;
    update(*entry, state, "");
    if (entry->shown != before) observer_.breakpointChanged(entry->shown);
  }
}

std::vector<int> Breakpoints::idsAt(int number) const {
  std::vector<int> ids;
  for (const auto& [path, entries] : files_) {
    const auto hit = std::ranges::find(entries, std::optional(number), &Entry::number);
    if (hit == entries.end()) continue;
    for (const Entry& entry : entries) {
      if (entry.shown.line == hit->shown.line) ids.push_back(entry.shown.id);
    }
  }
  return ids;
}

}  // namespace cudap::debugger
