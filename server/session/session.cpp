#include "server/session/session.hpp"

#include "server/board/board.hpp"

namespace cudap::session {

Session::Session(const Executor& executor, Log& log, Listener& listener)
    : executor_(executor),
      listener_(listener),
      board_(std::make_unique<board::Board>(
          executor, log,
          board::Board::Hooks{
              [this](const std::string& text) { listener_.notice(text); },
              [this](std::string text) { return listener_.programOutput(std::move(text)); },
              [this](const std::string& cause) { debuggerFailed(cause); }})),
      debugger_(executor, log, launch_, listener, *this) {}

Session::~Session() = default;

Task<> Session::launch(config::Launch launch, transport::Prompter* prompter) {
  if (stage_ != Stage::New || stopReason_) {
    throw Error(Error::Kind::BadRequest, "This cudap has had its launch.",
                "Start another for each run.");
  }
  launch_ = std::move(launch);
  stage_ = Stage::Launching;
  std::exception_ptr failure;
  try {
    co_await prepare(prompter);
  } catch (const std::exception&) {
    // What stopped the run explains more than the step that it happened to break.
    failure = stopReason_ ? std::make_exception_ptr(*stopReason_) : std::current_exception();
  }
  if (failure) {
    stop(Error::cancelled());
    co_await cleanUp();
  }
  stage_ = failure ? Stage::LaunchFailed : Stage::Launched;
  changed_.notify();
  if (failure) std::rethrow_exception(failure);
  co_await startIfReady();
}

Task<> Session::prepare(transport::Prompter* prompter) {
  const board::Prepared prepared = co_await board_->prepare(launch_, prompter);
  co_await debugger_.load(prepared.debugger, prepared);
}

Task<> Session::configurationDone() {
  configured_ = true;
  return startIfReady();
}

Task<> Session::startIfReady() {
  if (stage_ != Stage::Launched || !configured_) co_return;
  stage_ = Stage::Started;
  try {
    co_await debugger_.start();
  } catch (const Error& error) {
    // Editors make little of a failed configurationDone, so this ends the run like any other fault.
    debuggerFailed(std::string("The program did not start: ") + error.what() +
                   "\nCheck that it runs on the board by itself.");
  }
}

Task<> Session::end() {
  stop(Error::cancelled());
  co_await cleanUp();
  co_await changed_.until([this] { return stage_ != Stage::Launching; });
  if (!std::exchange(ended_, true)) listener_.ended(exitCode_);
}

void Session::stop(const Error& reason) {
  if (!stopReason_) stopReason_ = reason;
  debugger_.close(reason);
}

Task<> Session::cleanUp() {
  const Finally turn = co_await cleaning_.lock();
  if (!std::exchange(clean_, true)) co_await board_->release();
}

void Session::programStarted(int pid) { board_->guard().watch(pid); }

void Session::interruptProgram() { board_->guard().pause(); }

void Session::debuggerSilent() { board_->guard().wakeServer(); }

Task<> Session::provideLibraries(std::vector<std::string> paths) {
  return board_->libraries().provide(std::move(paths));
}

void Session::programEnded(int exitCode) {
  exitCode_ = exitCode;
  stop(Error(Error::Kind::NotStopped, "The program has ended."));
  spawn(executor_, end());
}

void Session::debuggerFailed(const std::string& cause) {
  if (stopReason_) return;
  stop(Error(Error::Kind::Debugger, cause));
  if (stage_ == Stage::Launching) {
    spawn(executor_, cleanUp());  // The launch's own failure tells the user.
    return;
  }
  listener_.failed(cause);
  spawn(executor_, end());
}

}  // namespace cudap::session
