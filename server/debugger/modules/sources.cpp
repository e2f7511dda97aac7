#include "server/debugger/modules/sources.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "server/debugger/threads/frame_names.hpp"
#include "server/support/error.hpp"

namespace cudap::debugger {
namespace {

constexpr std::size_t maxRecentPaths = 64;

template <class File>
std::optional<FileTime> modifiedTimeOf(const File* file) {
  return file != nullptr ? std::optional(file->modified) : std::nullopt;
}

}  // namespace

Task<> Sources::onProgramLoaded() {
  library_.emplace(launch_);
  for (const HostPath& path : {launch_.program, launch_.build.sync}) noteEditorPath(path);
  co_await resolveEditorPaths();
  if (launch_.program.empty() || modules_.all().empty()) co_return;
  const std::vector<std::string> program(1, launch_.program);
  co_await local_.lookUp(program);
  buildTimes_[modules_.all().front().path] = modifiedTimeOf(local_.find(launch_.program));
}

void Sources::onStep() {
  lookUpAgain();
  steppedAt_ = Clock::now();
}

void Sources::onStop() {
  constexpr std::chrono::milliseconds shortStep{50};
  const std::optional<Clock::time_point> start = std::exchange(steppedAt_, std::nullopt);
  if (!start || Clock::now() - *start > shortStep) lookUpAgain();
}

void Sources::lookUpAgain() {
  local_.expire();
  tasks_.spawn(local_.lookUp({recentPaths_.begin(), recentPaths_.end()}));
  recentPaths_.clear();
}

void Sources::noteEditorPath(const std::string& path) {
  if (!HostPath(path).isAbsolute()) return;
  for (HostPath part = HostPath(path).normal(); !part.isRoot(); part = part.parent())
    known_.unresolvedPaths.push_back(part);
}

Task<> Sources::resolveEditorPaths() {
  if (known_.unresolvedPaths.empty()) co_return;
  const std::vector<std::string> paths = std::exchange(known_.unresolvedPaths, {});
  co_await local_.refresh(paths);
  for (const std::string& path : paths) {
    if (const LocalFiles::File* file = local_.find(path))
      known_.editorPaths.add(path, file->realPath);
    const HostPath folder =
        path == launch_.build.sync ? launch_.build.sync : HostPath(path).parent();
    if (folder.isRoot() || std::ranges::count(known_.folders, folder.string()) > 0) continue;
    known_.folders.push_back(folder);
    std::erase_if(inProject_, [](const auto& item) { return item.second.empty(); });
  }
}

std::string Sources::localPathOf(const std::string& builtPath) const {
  const auto found = inProject_.find(builtPath);
  return found != inProject_.end() && !found->second.empty()
             ? found->second
             : launch_.sourceMap.toLocal(builtPath).string();
}

Task<> Sources::findInProject(std::vector<std::string> builtPaths) {
  std::vector<std::pair<std::string, std::string>> candidates;
  for (const std::string& built : builtPaths) {
    if (built.empty() || !launch_.sourceMap.toLocal(built).isRelative() ||
        inProject_.contains(built))
      continue;
    // gdb puts the compiler's folder before a name that is relative to the project's root already.
    const std::size_t joint = built.rfind("/./");
    for (const std::string& folder : known_.folders) {
      for (const std::string& name : {built, joint == built.npos ? built : built.substr(joint + 1)})
        candidates.emplace_back(built, (HostPath(folder) / name).normal());
    }
  }
  if (candidates.empty()) co_return;
  std::vector<std::string> paths;
  paths.reserve(candidates.size());
  for (const auto& [built, path] : candidates) paths.push_back(path);
  co_await local_.lookUp(paths);
  for (const auto& [built, path] : candidates) {
    if (inProject_[built].empty() && local_.find(path) != nullptr) inProject_[built] = path;
  }
}

Task<> Sources::locateOnHost(std::vector<std::string> builtPaths) {
  co_await resolveEditorPaths();
  co_await findInProject(builtPaths);
  std::set<std::string> localPaths;
  for (const std::string& path : builtPaths) localPaths.insert(localPathOf(path));
  // A longer list is of all the program's sources, which the next stop will not need.
  if (localPaths.size() <= maxRecentPaths)
    recentPaths_.insert(localPaths.begin(), localPaths.end());
  builtPaths.assign(localPaths.begin(), localPaths.end());
  co_await local_.lookUp(std::move(builtPaths));
}

Task<> Sources::locate(std::vector<std::string> builtPaths) {
  std::ranges::sort(builtPaths);
  builtPaths.erase(std::unique(builtPaths.begin(), builtPaths.end()), builtPaths.end());
  co_await locateOnHost(builtPaths);
  if (!launch_.isRemote()) co_return;
  std::erase_if(builtPaths, [this](const std::string& path) {
    return !path.starts_with('/') || showsBoardCopy_.contains(path) ||
           (localFileOf(path) != nullptr && !boardMayHaveOwnCopy(path));
  });
  co_await board_.lookUp(builtPaths);
  for (const std::string& path : builtPaths) {
    if (!board_.isCached(path)) continue;
    bool shown = false;
    if (const FileStatus* file = board_.find(path)) shown = co_await prefersBoardCopy(*file);
    showsBoardCopy_[path] = shown;
    if (shown && std::ranges::count(known_.references, path) == 0)
      known_.references.push_back(path);
  }
}

const LocalFiles::File* Sources::localFileOf(const std::string& builtPath) const {
  return local_.find(localPathOf(builtPath));
}

bool Sources::boardMayHaveOwnCopy(const std::string& builtPath) const {
  const bool mapped = launch_.sourceMap.toLocal(builtPath) != HostPath(builtPath).normal();
  return !mapped && (launch_.program.empty() || !launch_.build.sync.empty());
}

Task<bool> Sources::prefersBoardCopy(FileStatus onBoard) {
  const LocalFiles::File* file = localFileOf(onBoard.path);
  if (file == nullptr) co_return true;
  const FileTime modifiedHere = file->modified;
  if (file->size == onBoard.size) {
    // A package gives its files the same times everywhere, which spares reading them.
    if (modifiedHere == onBoard.modified) co_return false;
    const std::optional<std::string> here = co_await local_.read(onBoard.path);
    const std::optional<std::string> there = co_await board_.tryRead(onBoard.path);
    if (!there || there == here) co_return false;
  }
  if (!launch_.build.sync.empty()) co_return true;
  if (modules_.all().empty()) co_return false;
  // The program may have been built here and copied by hand, so the dates decide. A cross compiler
  // keeps its headers apart, so a system header must be the board's.
  const std::vector<std::string> program(1, modules_.all().front().path);
  const std::optional<FileTime> built = co_await buildTimeOf(program);
  co_return onBoard.path.starts_with("/usr/") || onBoard.path.starts_with("/opt/") ||
      (built && onBoard.modified <= *built && modifiedHere > *built);
}

Task<std::optional<FileTime>> Sources::buildTimeOf(std::vector<std::string> modules) {
  // The board's clock may be wrong, but the build has all that was saved before the launch.
  if (!launch_.build.sync.empty()) co_return launched_;
  std::vector<std::string> unknown;
  for (const std::string& path : modules) {
    if (path.starts_with('/') && !buildTimes_.contains(path)) unknown.push_back(path);
  }
  if (launch_.isRemote()) {
    co_await board_.lookUp(unknown);
  } else {
    co_await local_.lookUp(unknown);
    for (const std::string& path : unknown) buildTimes_[path] = modifiedTimeOf(local_.find(path));
  }
  std::optional<FileTime> newest;
  for (const std::string& path : modules) {
    newest = std::max(newest, buildTimes_.contains(path) ? buildTimes_.at(path)
                                                         : modifiedTimeOf(board_.find(path)));
  }
  co_return newest;
}

Task<> Sources::checkAge(Source source, std::optional<std::uint64_t> address) {
  if (source.path.empty() || source.reference != 0 || reportedAsEdited_.contains(source.path))
    co_return;
  recentPaths_.insert(source.path);
  const std::vector<std::string> paths(1, source.path);
  co_await resolveEditorPaths();
  co_await local_.lookUp(paths);
  const std::vector<std::string> modules = modules_.candidatesFor(address);
  const std::optional<FileTime> built = co_await buildTimeOf(modules);
  if (!built || modifiedTimeOf(local_.find(source.path)) <= built ||
      !reportedAsEdited_.insert(source.path).second)
    co_return;
  const bool isLibrary = modules.size() == 1 && modules.front() != modules_.all().front().path;
  sink_.notice(fmt::format("{} is older than {}, so its lines may not match. Build it again.",
                           isLibrary ? fileName(modules.front()) : "The program", source.path));
}

Source Sources::of(const std::string& builtPath) const {
  if (const auto copy = showsBoardCopy_.find(builtPath);
      copy != showsBoardCopy_.end() && copy->second) {
    const auto index = std::ranges::find(known_.references, builtPath) - known_.references.begin();
    return {builtPath, static_cast<int>(index) + 1};
  }
  const std::string path = localPathOf(builtPath);
  if (HostPath(path).isAbsolute() && !local_.wasLookedUp(path))
    return {known_.editorPaths.of(path, path)};
  const LocalFiles::File* file = local_.find(path);
  return file != nullptr ? Source{known_.editorPaths.of(path, file->realPath)} : Source();
}

Task<std::optional<std::string>> Sources::findBuiltPath(std::string localPath,
                                                        std::vector<std::string> builtPaths) {
  const std::string wanted = HostPath(localPath).normal();
  std::erase_if(builtPaths,
                [&](const std::string& path) { return !path.ends_with(fileName(wanted)); });
  co_await resolveEditorPaths();
  co_await findInProject(builtPaths);
  // Cached identities would not do, since saving a file can give it a new inode.
  std::vector<std::string> paths(1, wanted);
  for (const std::string& path : builtPaths) paths.push_back(localPathOf(path));
  co_await local_.refresh(std::move(paths));
  const LocalFiles::File* file = local_.find(wanted);
  for (const std::string& path : builtPaths) {
    const LocalFiles::File* other = localFileOf(path);
    if (localPathOf(path) == wanted ||
        (file != nullptr && other != nullptr && file->identity == other->identity))
      co_return path;
  }
  co_return std::nullopt;
}

Task<std::vector<LineRange>> Sources::deviceCodeOf(std::string localPath) {
  const std::optional<std::string> text = co_await local_.read(std::move(localPath));
  co_return deviceCodeIn(text.value_or(""));
}

Task<std::string> Sources::textOfLine(std::string builtPath, int line) {
  const std::optional<std::string> text = co_await local_.read(localPathOf(builtPath));
  const std::vector<std::string_view> lines = linesOf(text ? *text : std::string_view());
  if (line < 1 || line > std::ssize(lines)) co_return "";
  co_return std::string(lines[static_cast<std::size_t>(line - 1)]);
}

std::string Sources::boardPathOf(int reference) const {
  if (reference < 1 || reference > std::ssize(known_.references)) {
    throw Error(Error::Kind::BadRequest, "That source is neither on this machine nor on the board.",
                "If it has moved, set \"sourceMap\".");
  }
  return known_.references[static_cast<std::size_t>(reference - 1)];
}

}  // namespace cudap::debugger
