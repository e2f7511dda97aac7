#include "server/session/session.hpp"

#include <fmt/core.h>

#include "server/session/backends/child.hpp"
#include "server/session/backends/no_debug.hpp"
#include "server/session/inferior.hpp"
#include "server/support/async/when_all.hpp"

namespace cudap::session {
namespace {

/// Joins the coroutines of what a restart has replaced, and then destroys it. The server and the
/// connection are null if they are kept.
Task<> shutDownAndDestroy(std::unique_ptr<Inferior> inferior,
                          std::unique_ptr<DebugServer> server = nullptr,
                          std::shared_ptr<board::BoardConnection> connection = nullptr) {
  co_await inferior->shutDown();
  if (server) co_await server->shutDown();
  inferior.reset();
  server.reset();
  connection.reset();
}

}  // namespace

Session::Session(const Executor& executor, Log& log, SessionEvents& events,
                 std::shared_ptr<board::BoardConnection> connection)
    : tasks_(executor),
      log_(log),
      events_(events),
      connection_(connection ? std::move(connection)
                             : std::make_shared<board::BoardConnection>(executor, log)),
      inferior_(makeInferior()) {}

Session::~Session() = default;

std::unique_ptr<Inferior> Session::makeInferior() {
  return std::make_unique<Inferior>(tasks_.executor(), events_, breakpoints_, knownSources_,
                                    [this] { tasks_.spawn(end()); });
}

Task<> Session::launch(config::Launch launch, transport::Prompter* prompter) {
  return launchFirst(std::make_unique<DebugServer>(tasks_.executor(), log_, events_, *connection_,
                                                   launch, makeBackend),
                     prompter);
}

Task<> Session::openBoard(config::Launch launch, transport::Prompter* prompter) {
  const BackendFactory probeOnly = [](const Backend::Context& context) -> std::unique_ptr<Backend> {
    return std::make_unique<ProbeOnlyBackend>(context);
  };
  return launchFirst(std::make_unique<DebugServer>(tasks_.executor(), log_, events_, *connection_,
                                                   launch, probeOnly),
                     prompter);
}

Task<> Session::attachToChild(Session& parent, int id) {
  requireFirstLaunch();
  std::optional<board::ChildProcess> child;
  if (parent.hasBoard()) child = parent.board().children().claim(id);
  if (!child) {
    tasks_.spawn(end());
    // If the user has just stopped the parent, that needs no dialog.
    throw Error(parent.ending_ ? Error::Kind::Cancelled : Error::Kind::Configuration,
                fmt::format("Process {} does not wait for a debugger.", id),
                "It has ended, or has a session already.");
  }
  const std::shared_ptr<ChildSessions> siblings = parent.server_->childSessions();
  claim_ = std::make_unique<ChildClaim>(siblings, *child);
  board::Board& parentBoard = parent.board();
  const BackendFactory backend = [&parentBoard, child](const Backend::Context& context) {
    return std::make_unique<ChildBackend>(context, parentBoard.children(), *child);
  };
  tasks_.spawn(endWithParent(siblings));
  return launchFirst(std::make_unique<DebugServer>(tasks_.executor(), log_, events_, *connection_,
                                                   claim_->launch(), backend, &parentBoard),
                     nullptr);
}

Task<> Session::endWithParent(std::shared_ptr<ChildSessions> siblings) {
  co_await siblings->awaitParentsEnd();
  co_await end();
}

bool Session::releaseChild(int id) {
  const bool waits = hasBoard() && board().children().claim(id);
  if (waits) board().children().release(id);
  return waits;
}

bool Session::hasBoard() const { return server_ && server_->hasBoard(); }

void Session::requireFirstLaunch() const {
  if (!server_ && !ending_) return;
  throw Error(Error::Kind::BadRequest, "This cudap has had its launch.",
              "Start another for each run.");
}

Task<> Session::launchFirst(std::unique_ptr<DebugServer> server, transport::Prompter* prompter) {
  requireFirstLaunch();
  server_ = std::move(server);
  inferior_->bind(*server_);
  co_await superviseLaunch(inferior_->launch(prompter));
}

Task<> Session::superviseLaunch(Task<> steps) {
  launching_ = true;
  const ScopeExit done([this] {
    launching_ = false;
    launchEnded_.notify();
  });
  try {
    co_await std::move(steps);
  } catch (const std::exception&) {
    tasks_.spawn(end());
    throw;
  }
}

Task<> Session::configurationDone() { return inferior_->configurationDone(); }

Task<> Session::restart(config::Launch launch, transport::Prompter* prompter) {
  if (launching_ || ending_ || !(inferior_->active() || inferior_->awaitsChildren()))
    throw Error(Error::Kind::BadRequest, "No program is being debugged, so none can restart.");
  co_await superviseLaunch(replaceInferior(std::move(launch), prompter));
  if (ending_) throw Error::cancelled();
}

Task<> Session::replaceInferior(config::Launch launch, transport::Prompter* prompter) {
  if (inferior_->canLeaveServerFor(launch)) {
    const bool restarted = co_await restartInSameServer();
    if (restarted) co_return;
  }
  co_await restartInNewServer(std::move(launch), prompter);
}

Task<bool> Session::restartInSameServer() {
  inferior_->leaveServer();
  std::unique_ptr<Inferior> old = swapInferior();
  bool restarted = false;
  co_await whenAll(assignTo(restarted, inferior_->relaunch()), shutDownAndDestroy(std::move(old)));
  co_return restarted;
}

Task<> Session::restartInNewServer(config::Launch launch, transport::Prompter* prompter) {
  events_.progress("Ending the program", std::nullopt);
  co_await inferior_->end();
  // From `end` on, nothing is replaced, so that its callers can rely on what they refer to.
  if (ending_) throw Error::cancelled();

  std::shared_ptr<board::BoardConnection> oldConnection;
  if (!connection_->matches(launch)) {
    connection_->close();
    oldConnection = std::exchange(
        connection_, std::make_shared<board::BoardConnection>(tasks_.executor(), log_));
  }
  std::unique_ptr<DebugServer> oldServer =
      std::exchange(server_, std::make_unique<DebugServer>(tasks_.executor(), log_, events_,
                                                           *connection_, launch, makeBackend));
  std::unique_ptr<Inferior> old = swapInferior();
  co_await whenAll(
      inferior_->launch(prompter),
      shutDownAndDestroy(std::move(old), std::move(oldServer), std::move(oldConnection)));
}

std::unique_ptr<Inferior> Session::swapInferior() {
  inferior_->debugger().announceRestart();
  std::unique_ptr<Inferior> old = std::exchange(inferior_, makeInferior());
  inferior_->bind(*server_);
  return old;
}

Task<> Session::end(std::optional<bool> terminateProgram) {
  // An editor that finds the end slow may ask again with true, which must not end a process that
  // the user has detached from.
  if (!std::exchange(ending_, true) && terminateProgram)
    inferior_->setTerminateDebuggee(*terminateProgram);
  co_await inferior_->end();
  connection_->close();
  co_await launchEnded_.until([this] { return !launching_; });
  // Nothing may use the parent's board once the claim is gone.
  if (claim_ && server_) co_await server_->shutDown();
  if (!std::exchange(ended_, true)) events_.ended(inferior_->exitCode());
  claim_.reset();
}

Task<> Session::shutDown() {
  co_await end();
  tasks_.cancel();
  co_await tasks_.join();
  co_await inferior_->shutDown();
  if (server_) co_await server_->shutDown();
}

bool Session::running() const { return inferior_->running(); }

Task<> Session::type(std::string line) { return inferior_->type(std::move(line)); }

debugger::Debugger& Session::debugger() { return inferior_->debugger(); }

TaskGroup& Session::inferiorTasks() { return inferior_->tasks(); }

board::Board& Session::board() { return server_->board(); }

}  // namespace cudap::session
