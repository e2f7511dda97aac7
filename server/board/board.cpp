#include "server/board/board.hpp"

#include <fmt/core.h>

#include "server/agent/protocol/launch_settings.hpp"
#include "server/board/connection/container.hpp"
#include "server/board/deploy/program_upload.hpp"
#include "server/board/deploy/sync.hpp"
#include "server/board/files/file_transfer.hpp"
#include "server/board/process/backtrace.hpp"
#include "server/board/project/project.hpp"
#include "server/support/async/timer.hpp"
#include "server/support/async/when_all.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::board {
namespace {

std::string identityOfInput(const config::Launch& launch) {
  return transport::fileIdentity(launch.input.local ? launch.input.path : "");
}

/// A HostPath has forward slashes too, so this serves for both kinds.
std::string nameOf(const std::string& path) { return BoardPath(path).name(); }

}  // namespace

Board::Board(TaskGroup& tasks, Log& log, BoardConnection& connection, config::Launch& launch,
             const Hooks& hooks, Board* parent)
    : tasks_(tasks),
      log_(log),
      launch_(launch),
      hooks_(hooks),
      parent_(parent),
      agents_(tasks, connection, launch,
              {hooks.notice,
               [this](const std::string& cause) {
                 children_.stopWaiting();
                 hooks_.onLost(cause);
               },
               [this](const agent::Fields& event) {
                 watchdog_.onEvent(event);
                 children_.onEvent(event);
               }},
              parent != nullptr ? &parent->agent() : nullptr),
      watchdog_(agents_.target(), hooks.watchdog),
      children_(agents_.target(), {hooks.notice, hooks.onChild}),
      terminal_(tasks, [this](std::string text) { return showOutput(std::move(text)); }),
      editorTerminal_(tasks),
      runner_(tasks),
      host_(tasks, hooks.onLost),
      libraries_(hooks.notice),
      sources_(agents_.target()),
      uploads_(tasks) {}

Task<> Board::startAgents(Watchdog::Options options) {
  hooks_.progress("Checking the board", std::nullopt);
  co_await agents_.startLogin();
  if (launch_.container)
    containerHostFacts_ =
        co_await enterContainer(agents_.insideWithoutAgent(), agents_.login(), launch_);
  co_await agents_.startOthers();
  watchdog_.configure(options, launch_.stopTimeout);
  if (launch_.debugsChildren()) children_.follow(launch_.children);
  files_.emplace(
      userAgent(), uploads_,
      FileSession::Options{projectFolder(launch_), Project::launchKind(launch_), hooks_.notice});
  watchdog_.afterStart([this] { files_->close(); });
  if (!launch_.container) co_return;
  // The probe would do this, but a container may have no `mkdir`.
  FileService folderMaker(userAgent());
  folderMaker.setFailure("Cannot make the project's folder in the container", R"(Set "boardDir".)");
  const agent::Fields call = {"make_project_folder", projectFolder(launch_)};
  co_await folderMaker.call(call);
}

Task<> Board::joinParent(const ChildProcess& child) {
  paths_ = parent_->paths_;
  paths_.program = child.executable;
  paths_.cwd = child.cwd;
  debugFolders_ = parent_->debugFolders_;
  co_await agents_.startLogin();
  // As for any process that gdb attaches to, its group is not this run's to end.
  watchdog_.configure({}, launch_.stopTimeout);
  parent_->children_.share(agent());
}

bool Board::hasProjectWork() const { return Project::hasWork(launch_); }

Task<> Board::buildAndDeploy() {
  Project project(launch_, host_, userAgent(), *files_, containerHostFacts_,
                  {hooks_.notice, hooks_.progress, hooks_.buildOutput, hooks_.flushNotices});
  co_await project.prepare();
}

Task<> Board::probe(AttachTarget process) {
  hooks_.progress("Checking the board", std::nullopt);
  programIdentity_ = transport::fileIdentity(launch_.program);
  inputIdentity_ = identityOfInput(launch_);
  std::vector<Task<>> steps;
  steps.push_back(
      assignTo(paths_, probeForLaunch(userAgent(), launch_, process, containerHostFacts_)));
  std::string current;
  if (deploys(launch_) && !programIdentity_.empty())
    steps.push_back(assignTo(current, lockProgram(programIdentity_)));
  co_await whenAll(std::move(steps));
  programIsCurrent_ = !current.empty();
  for (const std::string& warning : paths_.warnings) hooks_.notice(warning);
  launch_.env.merge(paths_.display);
  if (!launch_.build.sync.empty()) launch_.sourceMap.add(paths_.folder, launch_.build.sync);
  log_.write("run", fmt::format("on the board: program {}, debugger {}, server {}", paths_.program,
                                paths_.debugger.empty() ? "none" : paths_.debugger,
                                paths_.server.empty() ? "none" : paths_.server));
}

void Board::openTerminal() { terminal_.open(agent(), launch_.editorTerminal); }

Task<> Board::provideProgram() {
  bool inPlace = !deploys(launch_) || programIsCurrent_;
  if (!inPlace) {
    const std::string stamp =
        co_await uploadProgram(*files_, launch_.program, programIdentity_, paths_.program,
                               progressOf("Uploading " + nameOf(launch_.program)));
    std::string locked;
    if (!stamp.empty()) locked = co_await lockProgram(std::string());
    inPlace = !locked.empty() && locked == stamp;
  }
  co_await provideDebugFiles();
  co_await files_->unlock();
  if (!inPlace) co_await uploadUnderPrivateName();
}

Task<> Board::provideDebugFiles() {
  const elf::DebugFiles found = co_await debugFilesOf(launch_, nameOf(paths_.program));
  debugFolders_ = found.folders;
  if (found.files.empty() || launch_.debugsFromHost() || (!deploys(launch_) && !launch_.isRemote()))
    co_return;
  // gdb looks there for the file that a debug link names.
  const std::string folder = BoardPath(paths_.program).parent() / ".debug";
  debugFolders_ = {folder};
  const FileTree tree = co_await treeOfDebugFiles(found, folder, paths_.program);
  const SyncResult result =
      co_await syncTree(*files_, tree, progressOf("Uploading debug information"));
  if (result.copied > 0) {
    hooks_.notice(fmt::format("Copied {} of debug information to the board.",
                              counted(result.copied, "file")));
  }
}

Task<bool> Board::programIsScript() {
  const std::vector<elf::Range> magic(1, {0, 4});
  const std::vector<std::string> parts = co_await sources_.readRanges(paths_.program, magic);
  co_return !parts.empty() && parts.front() != "\177ELF";
}

std::vector<config::Deployment> Board::copies() const {
  if (parent_ != nullptr) return parent_->copies();
  std::vector<config::Deployment> all;
  for (const auto& [local, board] : launch_.deploy) {
    const std::string& typed = board;
    const BoardPath place =
        BoardPath(paths_.folder) / (typed.starts_with('~') ? paths_.home + typed.substr(1) : typed);
    all.push_back({local, place.name().empty() ? place / local.name() : place});
  }
  if (deploys(launch_)) all.push_back({launch_.program, paths_.program});
  return all;
}

Task<> Board::provideProgramAndLauncher() {
  co_await provideProgram();
  agent::LaunchSettings settings{paths_.program, launch_.args, paths_.cwd, "", {}};
  if (launch_.debugsChildren()) launchesScript_ = co_await programIsScript();
  if (launchesScript_) {
    const agent::Fields shell = {"-c", R"(exec "$0" "$@")", paths_.program};
    settings.arguments.insert(settings.arguments.begin(), shell.begin(), shell.end());
    settings.program = scriptShell;
  }
  if (launch_.editorTerminal) {
    hooks_.progress("Opening a terminal", std::nullopt);
    const std::string type = co_await editorTerminal_.open(hooks_.openTerminal, terminal_);
    if (!type.empty()) settings.environment.push_back("TERM=" + type);
  }
  settings.inputFile = co_await provideInput(launch_.input, paths_.input, "stdin");
  for (const auto& [name, value] : launch_.env)
    settings.environment.push_back(value ? name + "=" + *value : name);
  // cuda-gdb is slower to attach, and would also attach to the GPU.
  settings.stackDebuggers = {"/usr/bin/gdb", paths_.debugger, "/usr/local/cuda/bin/cuda-gdb"};
  agent().store("launch", settings.packed());
}

Task<std::string> Board::lockProgram(std::string localStamp) {
  if (!programLock_) programLock_.emplace(userAgent());
  const agent::Fields call = {"lock_program", projectFolder(launch_), programOnBoard(launch_),
                              localStamp};
  const std::vector<agent::Fields> reply = co_await programLock_->call(call);
  co_return reply.empty() ? "" : agent::fieldAt(reply.front(), 2);
}

Task<> Board::uploadUnderPrivateName() {
  // It goes in the same folder, where $ORIGIN and paths from the executable lead to the same files.
  const std::string privateName = paths_.program + "." + agent().token().substr(0, 8);
  hooks_.notice(fmt::format("Another run is using {}, so this run's program is {}.", paths_.program,
                            nameOf(privateName)));
  paths_.program = privateName;
  watchdog_.removeAtEnd(privateName);
  co_await upload(userAgent(), launch_.program, privateName, programMode(launch_.program),
                  progressOf("Uploading " + nameOf(launch_.program)));
}

ProgressHook Board::progressOf(std::string doing) const {
  return [this, doing = std::move(doing)](int percent) { hooks_.progress(doing, percent); };
}

Task<std::string> Board::provideInput(const config::LocalOrBoardPath& input, std::string boardPath,
                                      const char* name) {
  if (input.path.empty()) co_return "";
  std::string path = agent().folder() + "/" + name;
  if (input.local && launch_.isRemote()) {
    co_await upload(agent(), input.path, path, 0600, progressOf("Uploading " + nameOf(input.path)));
    co_return path;
  }
  // gdb gets a link, because its releases differ in how the name of a core dump is quoted.
  FileService files(agent());
  const agent::Fields link = {"symlink", input.local ? input.path : boardPath, path};
  co_await files.call(link);
  co_return path;
}

Task<int> Board::runProgram(RunOptions options) {
  const ExitStatus exit = co_await runner_.run(agent(), std::move(options));
  if (!released_) watchdog_.onProgramExit(exit.status);
  if (exit.cause.empty() || released_) co_return exit.status;
  const std::string backtrace = co_await readBacktrace();
  hooks_.notice("The program ended: " + exit.cause + "." + backtrace);
  co_return exit.status;
}

Task<std::string> Board::readBacktrace() {
  const std::vector<elf::Range> whole(1, {0, 1 << 20});
  const std::vector<std::string> parts =
      co_await sources_.readRanges(agent().folder() + "/backtrace", whole);
  co_return parts.empty() ? "" : localBacktrace(parts.front(), launch_.sourceMap);
}

Task<bool> Board::download(std::string boardPath, std::string localPath) {
  return board::download(agent(), std::move(boardPath), localPath,
                         progressOf("Fetching " + nameOf(localPath)));
}

Task<> Board::showOutput(std::string text) {
  const bool shown = co_await editorTerminal_.show(text);
  if (!shown) co_await hooks_.output(std::move(text));
}

bool Board::filesAreCurrent() const {
  return !hasProjectWork() && transport::fileIdentity(launch_.program) == programIdentity_ &&
         identityOfInput(launch_) == inputIdentity_;
}

Task<> Board::release() {
  released_ = true;
  children_.stopWaiting();
  co_await agents_.finish();
  // A terminal that takes no more output must not hold up the end.
  const Timer stuck(tasks_.executor(), std::chrono::seconds(5),
                    [this] { editorTerminal_.close(); });
  // A board that has not cleaned up is out of reach, and sends no more output.
  if (watchdog_.cleanUpPending()) agent().close();
  co_await terminal_.drain();
  co_await runner_.drain();
  editorTerminal_.close();
  co_await agents_.hangUp();
  co_await host_.release();
  co_await uploads_.drain();
}

}  // namespace cudap::board
