#include "server/session/debug_server.hpp"

#include "server/support/async/when_all.hpp"
#include "server/support/scope_exit.hpp"

namespace cudap::session {
namespace {

struct SharedOutcome {
  std::exception_ptr failure = std::make_exception_ptr(Error::cancelled());
  bool ended = false;
  AsyncEvent changed;
};

/// `notify` is destroyed with the task, even if that never starts.
Task<> recordOutcome(Task<> task, std::shared_ptr<SharedOutcome> outcome, ScopeExit /*notify*/) {
  try {
    co_await std::move(task);
    outcome->failure = nullptr;
  } catch (const std::exception&) {
    outcome->failure = std::current_exception();
  }
}

/// Runs the task in that group, and waits for it. Cancelling the caller ends only the wait.
Task<> runIn(TaskGroup& group, Task<> task) {
  const auto outcome = std::make_shared<SharedOutcome>();
  ScopeExit notify([outcome] {
    outcome->ended = true;
    outcome->changed.notify();
  });
  group.spawn(recordOutcome(std::move(task), outcome, std::move(notify)));
  while (!outcome->ended) co_await outcome->changed.wait();
  if (outcome->failure) std::rethrow_exception(outcome->failure);
}

template <class Result>
Task<> storeResult(std::shared_ptr<Result> result, Task<Result> task) {
  *result = co_await std::move(task);
}

template <class Result>
Task<Result> resultIn(TaskGroup& group, Task<Result> task) {
  const auto result = std::make_shared<Result>();
  co_await runIn(group, storeResult(result, std::move(task)));
  co_return std::move(*result);
}

}  // namespace

DebugServer::DebugServer(const Executor& executor, Log& log, SessionEvents& events,
                         board::BoardConnection& connection, const config::Launch& launch,
                         BackendFactory backendFactory, board::Board* parent)
    : tasks_(executor),
      log_(log),
      events_(events),
      connection_(connection),
      requested_(launch),
      launch_(launch),
      backendFactory_(std::move(backendFactory)),
      parent_(parent) {}

Task<> DebugServer::prepare(transport::Prompter* prompter) {
  if (stage_ != Stage::Open) throw Error::cancelled();
  if (parent_ == nullptr) {
    events_.progress("Logging in", std::nullopt);
    co_await connection_.open(launch_, prompter);
  }
  if (stage_ != Stage::Open) throw Error::cancelled();
  board_.emplace(tasks_, log_, connection_, launch_, boardHooks(), parent_);
  childSessions_ = std::make_shared<ChildSessions>(*board_);
  backend_ = backendFactory_({*board_, launch_, events_, log_});
  std::shared_ptr<transport::Process> gdb;
  // Releasing the board ends a wait for a process, but not a wait for the local file system.
  co_await whenAny(assignTo(gdb, backend_->prepare(prompter)), throwOnceReleased());
  if (!gdb) co_return;
  events_.progress("Loading the program", std::nullopt);
  stream_.emplace(tasks_, log_, gdb);
}

Task<> DebugServer::throwOnceReleased() {
  co_await stageChanged_.until([this] { return stage_ == Stage::Released; });
  throw Error::cancelled();
}

board::Board::Hooks DebugServer::boardHooks() {
  return {std::bind_front(&SessionEvents::notice, &events_),
          std::bind_front(&SessionEvents::progress, &events_),
          std::bind_front(&SessionEvents::buildOutput, &events_),
          std::bind_front(&SessionEvents::awaitOutputDrained, &events_),
          std::bind_front(&SessionEvents::programOutput, &events_),
          std::bind_front(&SessionEvents::openTerminal, &events_),
          [this](const std::string& cause) { observer_->onBoardLost(cause); },
          {std::bind_front(&SessionEvents::notice, &events_),
           [this] { observer_->onProgramGone(); }, [this] { observer_->onServerGone(); },
           [this](const std::string& line) {
             log_.write("srv", line);
             backend_->onServerLine(line);
             observer_->onServerLine(line);
           }},
          [this](const board::ChildProcess& child) { events_.childWaits(child.id, child.name); }};
}

Task<> DebugServer::load(debugger::Debugger& debugger) {
  if (stream_) debugger.connect(*stream_);
  co_await backend_->load(debugger);
}

bool DebugServer::canServe(const config::Launch& launch) const {
  return launch == requested_ && backend_->isReusable();
}

Task<> DebugServer::release() {
  stage_ = Stage::Releasing;
  if (board_) co_await whenAll(childSessions_->end(), board_->release());
  stage_ = Stage::Released;
  stageChanged_.notify();
}

Task<> DebugServer::shutDown() {
  tasks_.cancel();
  co_await tasks_.join();
}

Task<> DebugServer::type(std::string bytes) {
  return runIn(tasks_, board_->terminal().type(std::move(bytes)));
}

Task<std::vector<board::BoardFile>> DebugServer::findSources(std::vector<std::string> paths) {
  return resultIn(tasks_, board_->sources().readable(std::move(paths)));
}

Task<std::vector<std::string>> DebugServer::readRanges(std::string path,
                                                       std::vector<elf::Range> ranges) {
  return resultIn(tasks_, board_->sources().readRanges(std::move(path), std::move(ranges)));
}

Task<std::string> DebugServer::readSource(std::string path) {
  return resultIn(tasks_, board_->sources().read(std::move(path)));
}

}  // namespace cudap::session
