#include "server/board/project.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/ranges.h>

#include "scripts/build.hpp"
#include "server/board/build_output.hpp"
#include "server/board/environment.hpp"
#include "server/board/probe.hpp"
#include "server/board/script.hpp"
#include "server/board/sync.hpp"
#include "server/common/error.hpp"
#include "server/common/text.hpp"
#include "transport/host.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

/// Sorts build.sh's lines into its own and the build's.
struct BuildLog {
  const config::SourceMap& sourceMap;
  std::string token;
  std::optional<BuildOutput> output = {};
  std::optional<std::string> status = {};
  /// What came before the build began; then its first error.
  std::string cause = {};

  /// Returns what to show of these whole lines.
  std::string take(std::string_view lines) {
    std::string shown;
    for (const std::string_view line : linesOf(lines)) {
      const Answers own = answersIn(std::string(line) + '\n');
      if (own.contains(token + ".folder")) {
        output.emplace(sourceMap, own.at(token + ".folder"));
        cause.clear();
      } else if (own.contains(token + ".status")) {
        status = own.at(token + ".status");
      } else if (!output) {
        cause = line;
      } else if (!line.empty()) {
        const std::string local = output->localised(line);
        if (cause.empty() && (contains(local, "error") || contains(local, "not found")))
          cause = local.substr(0, 500);
        shown += (shown.empty() ? "" : "\n") + local;
      }
    }
    return shown;
  }
};

}  // namespace

Project::Project(config::Launch& launch, Place here, Place board, Hooks hooks)
    : launch_(launch),
      here_(std::move(here)),
      board_(std::move(board)),
      hooks_(std::move(hooks)),
      folder_(projectFolder(launch)) {}

bool Project::hasWork(const config::Launch& launch) {
  return launch.mode == config::Mode::Launch &&
         (!(launch.build.sync + launch.build.command + launch.setup).empty() ||
          !launch.deploy.empty() || launch.sudo);
}

Task<> Project::prepare() {
  const config::Build& wanted = launch_.build;
  const config::Environment none;
  if (buildsHere(launch_)) co_await build(here_, fs::current_path(), none);
  if (!wanted.sync.empty() && !isInPlace(wanted.sync, ".")) {
    hooks_.progress("Looking for changed sources", std::nullopt);
    FileTree sources = co_await sourcesIn(here_.machine, wanted.sync);
    const std::string onBoard = co_await copy(std::move(sources), "the sources");
    launch_.sourceMap.add(onBoard, wanted.sync);
  }
  co_await deploy();
  if (!wanted.sync.empty() && !wanted.command.empty()) {
    config::Environment forBuild;
    if (!launch_.setup.empty()) forBuild = co_await setUp();
    co_await build(board_, folder_, forBuild);
  }

  // Again, since what `setup` reads may be the build's own work.
  if (!launch_.setup.empty() || launch_.sudo || !libraryFolders_.empty()) {
    config::Environment provided = co_await setUp();
    launch_.env.merge(provided);
  }
  if (libraryFolders_.empty()) co_return;
  std::optional<std::string>& path = launch_.env["LD_LIBRARY_PATH"];
  if (!path.value_or("").empty()) libraryFolders_.push_back(*path);
  path = fmt::format("{}", fmt::join(libraryFolders_, ":"));
}

bool Project::isInPlace(const std::string& local, const std::string& boardRoot) const {
  using transport::expandHome;
  std::error_code absent;
  return !launch_.isRemote() &&
         fs::equivalent(local,
                        fs::path(expandHome("~")) / expandHome(folder_) / expandHome(boardRoot),
                        absent);
}

Task<std::string> Project::copy(FileTree tree, std::string what) {
  if (tree.localName.empty() && isInPlace(tree.localRoot, tree.boardRoot)) co_return tree.localRoot;
  const Sync sync{here_.machine, board_.machine, board_.token, folder_,
                  [&](int percent) { hooks_.progress("Copying " + what, percent); }};
  const Sync::Outcome outcome = co_await sync.update(tree);
  if (outcome.copied > 0)
    hooks_.notice(
        fmt::format("Copied {} of {} to the board.", counted(outcome.copied, "file"), what));
  if (outcome.removed > 0)
    hooks_.notice(
        fmt::format("Removed {} of {} from the board.", counted(outcome.removed, "file"), what));
  co_return outcome.boardRoot;
}

Task<> Project::deploy() {
  for (const config::Deployment& deployment : launch_.deploy) {
    const FileTree tree = treeOf(deployment);
    const fs::path root = co_await copy(tree, fs::path(deployment.local).filename());
    for (const auto& [name, entry] : tree.entries) {
      const fs::path path = root / name;
      const std::string file = path.filename();
      const bool library =
          file.starts_with("lib") && (file.ends_with(".so") || contains(file, ".so."));
      if (library && std::ranges::count(libraryFolders_, path.parent_path().string()) == 0)
        libraryFolders_.push_back(path.parent_path());
    }
  }
}

Task<config::Environment> Project::setUp() {
  if (!launch_.setup.empty()) hooks_.progress("Running \"setup\"", std::nullopt);
  return environmentAfter(board_.machine, board_.token, folder_, launch_.setup);
}

Task<> Project::build(Place place, std::string folder, config::Environment environment) {
  constexpr std::size_t longestLine = std::size_t{64} << 10;
  hooks_.progress("Building", std::nullopt);
  const transport::Command command =
      projectCommand(scripts::build, "build", {place.token, folder, launch_.build.command});
  const auto process = co_await place.machine.start(command);
  co_await process->write(exportsOf(environment));
  co_await process->closeInput();

  BuildLog log{launch_.sourceMap, place.token};
  for (std::string unread; !log.status;) {
    const std::string more = co_await process->read();
    if (more.empty()) break;
    unread += more;
    std::size_t whole = unread.rfind('\n') + 1;
    if (unread.size() - whole > longestLine) whole = wholeCharactersIn(unread);
    const std::string shown = log.take(std::string_view(unread).substr(0, whole));
    unread.erase(0, whole);
    if (!shown.empty()) hooks_.notice(shown);
    if (hooks_.caughtUp) co_await hooks_.caughtUp();
  }
  if (log.status == "0") co_return;
  throw Error(Error::Kind::Board,
              fmt::format("The build {}{}{}\n",
                          log.status ? "failed with status " + *log.status : "did not finish",
                          log.cause.empty() ? "." : ":\n", log.cause),
              "Its output has more.");
}

}  // namespace cudap::board
