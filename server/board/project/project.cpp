#include "server/board/project/project.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/ranges.h>

#include "scripts/build.hpp"
#include "scripts/facts.hpp"
#include "scripts/sm.hpp"
#include "server/board/probe/launch_probe.hpp"
#include "server/board/project/build_output.hpp"
#include "server/board/project/environment.hpp"
#include "server/board/project/rebuild.hpp"
#include "server/board/script.hpp"
#include "server/support/async/blocking.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {
namespace {

namespace fs = std::filesystem;

/// Separates what the login shell and build.sh print from the build's own output.
struct BuildLog {
  config::SourceMap sourceMap;
  std::optional<BuildOutput> output = {};
  /// This is the last line before the build began, and then the build's first error.
  std::string cause = {};
  bool causeHasLocation = false;

  /// Takes whole lines, and returns those to show to the user. Each line with a location is a
  /// message of its own.
  std::vector<BuildMessage> take(std::string_view lines) {
    std::vector<BuildMessage> shown;
    for (const std::string_view line : linesOf(lines)) {
      if (!output) {
        const ScriptValues own = parseScriptValues(std::string(line) + '\n');
        if (own.contains("folder")) output.emplace(sourceMap, own.at("folder"));
        cause = output ? "" : line;
      } else if (!line.empty()) {
        BuildMessage message = output->read(line);
        noteCause(message);
        if (message.path.empty() && !shown.empty() && shown.back().path.empty()) {
          shown.back().text += "\n" + message.text;
        } else {
          shown.push_back(std::move(message));
        }
      }
    }
    return shown;
  }

  /// An error with a location wins, since a healthy build also prints lines such as "Looking for
  /// pthread_create - not found" and "cc -Werror".
  void noteCause(const BuildMessage& message) {
    const std::string& text = message.text;
    const bool located =
        !message.path.empty() && (contains(text, " error") || text.starts_with("CMake Error"));
    const bool suspect = contains(text, "error") || contains(text, "not found");
    if (causeHasLocation || !(located || (cause.empty() && suspect))) return;
    cause = text.substr(0, 500);
    causeHasLocation = located;
  }
};

}  // namespace

Project::Project(config::Launch& launch, HostSide& host, transport::Machine& board,
                 FileSession& files, ScriptValues containerHostFacts, Hooks hooks)
    : launch_(launch),
      host_(host),
      board_(board),
      files_(files),
      containerHostFacts_(std::move(containerHostFacts)),
      hooks_(std::move(hooks)),
      folder_(projectFolder(launch)) {}

bool Project::hasWork(const config::Launch& launch) {
  return launch.mode == config::Mode::Launch &&
         (!launch.build.sync.empty() || !(launch.build.command + launch.setup).empty() ||
          !launch.deploy.empty() || launch.sudo);
}

std::string Project::launchKind(const config::Launch& launch) {
  if (!hasWork(launch) || (launch.build.sync.empty() && launch.deploy.empty())) return "";
  std::string text = fmt::format("{}\n{}\n{}\n{}", transport::hostName(), launch.build.sync,
                                 launch.build.command, launch.setup);
  for (const auto& [local, board] : launch.deploy) text += fmt::format("\n{}\n{}", local, board);
  return digestOf(text);
}

Task<> Project::prepare() {
  const config::Build& requested = launch_.build;
  if (requested.sync.empty() && !requested.command.empty()) {
    co_await host_.start();
    co_await build(host_.agent(), fs::current_path().string(), "");
  }
  std::vector<FileTree> trees;
  const BoardPath projectRoot = ".";
  bool inPlace = false;
  if (!requested.sync.empty()) inPlace = co_await isInPlace(requested.sync, projectRoot);
  const bool syncs = !requested.sync.empty() && !inPlace;
  if (syncs) {
    hooks_.progress("Looking for changed sources", std::nullopt);
    FileTree sources = co_await sourcesIn(launch_);
    for (const std::string& warning : sources.warnings) hooks_.notice(warning);
    trees.push_back(std::move(sources));
  }
  trees = co_await withDeployments(std::move(trees), launch_.deploy);

  auto tree = trees.begin();
  std::optional<Rebuild> rebuild;
  bool everything = false;
  if (syncs) {
    if (!requested.command.empty()) rebuild.emplace(files_, *tree, launch_.boardProgram);
    const SyncResult result = co_await copy(*tree++, "the sources");
    launch_.sourceMap.add(result.boardRoot, requested.sync);
    if (rebuild) everything = co_await rebuild->prepare(/*sourcesChanged=*/result.copied > 0);
  }
  for (const config::Deployment& deployment : launch_.deploy)
    co_await deploy(*tree++, deployment.local.name());
  if (!requested.sync.empty() && !requested.command.empty()) co_await buildOnBoard(everything);
  if (rebuild) co_await rebuild->finish();

  // `setup` runs again, since it may read files that the build has made.
  if (!launch_.setup.empty() || launch_.sudo || !libraryFolders_.empty()) {
    config::Environment provided = co_await setUp();
    launch_.env.merge(provided);
  }
  if (libraryFolders_.empty()) co_return;
  std::optional<std::string>& path = launch_.env["LD_LIBRARY_PATH"];
  if (!path.value_or("").empty()) libraryFolders_.push_back(*path);
  path = fmt::format("{}", fmt::join(libraryFolders_, ":"));
}

Task<bool> Project::isInPlace(const HostPath& local, const BoardPath& boardRoot) const {
  using transport::expandHome;
  const HostPath target = HostPath(expandHome("~")) / expandHome(folder_) / expandHome(boardRoot);
  return runBlocking<bool>([local, target, remote = launch_.isRemote()] {
    std::error_code absent;
    return !remote && fs::equivalent(local, target, absent);
  });
}

Task<SyncResult> Project::copy(const FileTree& tree, std::string what) {
  SyncResult result{tree.localRoot};
  const bool inPlace = co_await isInPlace(tree.localRoot, tree.boardRoot);
  if (inPlace && tree.localName.empty()) co_return result;
  const std::function<void(int)> progress = [&](int percent) {
    hooks_.progress("Copying " + what, percent);
  };
  result = co_await syncTree(files_, tree, progress);
  if (result.copied > 0)
    hooks_.notice(
        fmt::format("Copied {} of {} to the board.", counted(result.copied, "file"), what));
  if (result.removed > 0)
    hooks_.notice(
        fmt::format("Removed {} of {} from the board.", counted(result.removed, "file"), what));
  co_return result;
}

Task<> Project::deploy(const FileTree& tree, std::string what) {
  const SyncResult result = co_await copy(tree, std::move(what));
  for (const auto& [name, entry] : tree.entries) {
    const BoardPath path = BoardPath(result.boardRoot) / name;
    const std::string file = path.name();
    const bool library =
        file.starts_with("lib") && (file.ends_with(".so") || contains(file, ".so."));
    if (library && std::ranges::count(libraryFolders_, path.parent().string()) == 0)
      libraryFolders_.push_back(path.parent());
  }
}

Task<config::Environment> Project::setUp() {
  if (!launch_.setup.empty()) hooks_.progress("Running \"setup\"", std::nullopt);
  return environmentAfter(board_, folder_, launch_.setup);
}

Task<std::string> Project::exportOfSm() {
  // nvidia-smi can take seconds, so only a build that asks waits for it.
  const std::string& line = launch_.build.command;
  if (!contains(line, "CUDAP_SM") && !contains(line, "CUDAP_NVCC_FLAGS")) co_return "";
  const transport::Command command =
      commonScriptCommand(std::string(scripts::facts) + scripts::sm, "sm", {});
  const transport::CommandResult result =
      co_await transport::run(board_, command, std::chrono::minutes(1));
  checks::ProbeResult probe{launch_, parseScriptValues(result.output)};
  for (const auto& [name, value] : containerHostFacts_) {
    if (!value.empty()) probe.facts[name] = value;
  }
  const std::vector<checks::Gpu> gpus = probe.gpus();
  if (gpus.empty() || gpus.front().sm == 0) co_return "";
  co_return fmt::format("CUDAP_SM=${{CUDAP_SM:-{}}}\n", gpus.front().sm);
}

Task<> Project::buildOnBoard(bool everything) {
  config::Environment environment;
  if (!launch_.setup.empty()) environment = co_await setUp();
  std::string exports = exportsOf(environment);
  if (everything) {
    hooks_.notice(
        "Building everything again, since the board has files that are dated in the future, or "
        "another project built this program last.");
    exports += "export MAKEFLAGS=\"${MAKEFLAGS-} -B\"\n";
  }
  co_await build(board_, folder_, exports);
}

Task<> Project::build(transport::Machine& machine, std::string folder, std::string exports) {
  constexpr std::size_t maxLineLength = std::size_t{64} << 10;
  hooks_.progress("Building", std::nullopt);
  exports += co_await exportOfSm();
  std::vector<std::string> arguments = {folder, launch_.build.command};
  std::ranges::copy(launch_.build.rebuildOn, std::back_inserter(arguments));
  const transport::Command command = commonScriptCommand(scripts::build, "build", arguments);
  const auto process = co_await machine.start(command);
  co_await process->write(std::move(exports));
  co_await process->closeInput();

  const auto log = std::make_shared<BuildLog>(BuildLog{launch_.sourceMap});
  std::string unread;
  for (bool ended = false; !ended;) {
    const std::string more = co_await process->read();
    ended = more.empty();
    unread += ended ? "\n" : more;
    std::size_t whole = unread.rfind('\n') + 1;
    if (unread.size() - whole > maxLineLength) whole = wholeCharactersIn(unread);
    // The log looks on the disk for each path in the output.
    const std::function<std::vector<BuildMessage>()> take = [log, lines = unread.substr(0, whole)] {
      return log->take(lines);
    };
    const std::vector<BuildMessage> shown = co_await runBlocking(take);
    unread.erase(0, whole);
    for (const BuildMessage& message : shown) hooks_.buildOutput(message);
    if (hooks_.flushNotices) co_await hooks_.flushNotices();
  }
  const int status = co_await process->wait();
  if (status == 0) co_return;
  throw Error(Error::Kind::Board,
              fmt::format("The build failed with status {}{}{}\n", status,
                          log->cause.empty() ? "." : ":\n", log->cause),
              "Its output has more.");
}

}  // namespace cudap::board
