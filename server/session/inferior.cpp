#include "server/session/inferior.hpp"

#include <fmt/core.h>

#include "server/support/async/when_all.hpp"
#include "server/support/signal_names.hpp"
#include "server/support/text.hpp"

namespace cudap::session {

Inferior::Inferior(const Executor& executor, SessionEvents& events,
                   debugger::BreakpointTable& breakpoints, debugger::KnownSources& knownSources,
                   std::function<void()> onEnded)
    : tasks_(executor),
      events_(events),
      onEnded_(std::move(onEnded)),
      debugger_(tasks_, launch_, breakpoints, knownSources, events, *this) {}

void Inferior::bind(DebugServer& server) {
  server_ = &server;
  server.setObserver(*this);
  launch_ = server.launch();
  stage_ = Stage::Launching;
}

Task<> Inferior::launch(transport::Prompter* prompter) {
  debugger_.beginLaunch();
  return launchBy(prepareAndLoad(prompter));
}

Task<> Inferior::prepareAndLoad(transport::Prompter* prompter) {
  co_await server_->prepare(prompter);
  launch_ = server_->launch();
  co_await server_->load(debugger_);
}

Task<bool> Inferior::relaunch() {
  reset_ = Reset::Pending;
  try {
    co_await launchBy(whenAll(resetBoard(), server_->load(debugger_)));
  } catch (const std::exception&) {
    if (reset_ != Reset::Refused) throw;
  }
  co_return reset_ != Reset::Refused;
}

Task<> Inferior::resetBoard() {
  const bool reusable = co_await server_->board().resetForRestart();
  if (reset_ == Reset::Pending) reset_ = reusable || endReason_ ? Reset::None : Reset::Refused;
  if (reset_ != Reset::Refused) co_return;
  close(Error::cancelled());
  throw Error::cancelled();
}

Task<> Inferior::launchBy(Task<> steps) {
  std::exception_ptr failure;
  try {
    co_await std::move(steps);
  } catch (const std::exception&) {
    // What ended the run explains more than the step that it happened to break.
    failure = endReason_ ? std::make_exception_ptr(*endReason_) : std::current_exception();
  }
  if (failure) {
    close(Error::cancelled());
    co_await releaseServer();
    // `debuggerFailed` knew of the failure, but not yet of its details.
    if (endReason_->kind() == Error::Kind::Debugger)
      throw Error(Error::Kind::Debugger, endReason_->what() + failureDetails_);
    std::rethrow_exception(failure);
  }
  stage_ = Stage::Launched;
  co_await startIfReady();
}

Task<> Inferior::configurationDone() {
  configured_ = true;
  return startIfReady();
}

Task<> Inferior::startIfReady() {
  if (stage_ != Stage::Launched || !configured_ || endReason_) co_return;
  stage_ = Stage::Started;
  const ScopeExit started = co_await starting_.lock();
  try {
    co_await server_->backend().start(debugger_, *this, tasks_);
  } catch (const Error& error) {
    // Editors make little of a failed configurationDone, so this ends the run like any other fault.
    debuggerFailed(std::string("The program did not start: ") + error.what() +
                   "\nCheck that it runs on the board by itself.");
  }
}

Task<> Inferior::type(std::string line) {
  if (!active() || launch_.mode != config::Mode::Launch || !launch_.input.path.empty()) {
    throw Error(Error::Kind::NotStopped, "The program is running, and takes no input from here.",
                "Pause it to evaluate.");
  }
  // A terminal drops what does not fit into its line.
  if (line.size() > 4095) {
    throw Error(Error::Kind::BadRequest, "A line of input can have 4,095 bytes at most.",
                "Put longer input in a file, and name it in \"stdin\".");
  }
  return server_->type(line == "^D" ? "\x04" : line + '\n');
}

void Inferior::setTerminateDebuggee(bool terminateProgram) {
  if (!active()) return;
  if (terminateProgram) {
    server_->backend().terminateAtEnd();
    return;
  }
  server_->backend().spareAtEnd();
  if (launch_.mode == config::Mode::Launch && stage_ == Stage::Started) {
    events_.notice(
        "A launched program cannot keep running, since its terminal closes with the session, so it "
        "is ended. To keep a program running, start it on the board and attach to it.");
  }
}

Task<> Inferior::end() {
  {
    const ScopeExit turn = co_await ending_.lock();
    if (active() && server_->backend().mustDetachFirst(debugger_)) {
      endReason_ = Error::cancelled();
      co_await debugger_.detach(watchdog().prepareForDetach());
    }
    close(Error::cancelled());
  }
  co_await releaseServer();
}

bool Inferior::canLeaveServerFor(const config::Launch& launch) const {
  return active() && server_->canServe(launch) && debugger_.isGdbReusable();
}

void Inferior::leaveServer() {
  serverReleased_ = true;
  debugger_.releaseGdb(server_->board().agent().folder());
  close(Error::cancelled());
}

Task<> Inferior::shutDown() {
  // Requests that were dispatched to this inferior start first, so that an edit of the breakpoints
  // is not lost, and so that those that are pending fail with the reason for the end.
  co_await yield();
  co_await yield();
  tasks_.cancel();
  co_await tasks_.join();
  const ScopeExit started = co_await starting_.lock();
}

void Inferior::close(const Error& reason) {
  if (!endReason_) endReason_ = reason;
  debugger_.close(reason);
}

Task<> Inferior::releaseServer() {
  const ScopeExit turn = co_await ending_.lock();
  if (server_ == nullptr || std::exchange(serverReleased_, true)) co_return;
  co_await server_->release();
  if (!server_->hasBoard()) co_return;
  if (endReason_->kind() == Error::Kind::Debugger) co_await collectFailureDetails();
  if (stage_ >= Stage::Launched) reportCleanUp();
}

Task<> Inferior::collectFailureDetails() {
  const auto add = [this](const char* title, std::string_view text) {
    if (!text.empty() && !contains(endReason_->what(), text))
      failureDetails_ += fmt::format("\n{}{}", title, text);
  };
  add("From the debugger: ", trimmed(debugger_.runWarnings()));
  if (watchdog().cleanUpPending()) co_return;
  const std::string errors = co_await serverErrors();
  add("", trimmed(errors));
  // A full disk makes the server quit, and gdb knows only that it did.
  if (watchdog().foundDiskFull())
    add("", "No space left on device: the debugger needs some in the board's /tmp.");
}

void Inferior::reportCleanUp() {
  if (!failureDetails_.empty()) events_.alert(failureDetails_.substr(1));
  if (endReason_->kind() != Error::Kind::Debugger) {
    if (watchdog().cleanUpPending())
      events_.alert(
          "The board did not confirm its clean-up. It does that by itself when it sees the "
          "connection closed, or after \"reconnectSeconds\".");
  } else if (server_->backend().mayHaveLeftBreakpoints()) {
    events_.alert(
        "Breakpoints may still be in the attached process, and crash it. Restart it when you can.");
  }
}

void Inferior::programStarted(int pid) {
  goneSince_.reset();
  server_->backend().onProgramStarted(pid);
}

void Inferior::onServerGone() {
  // gdb reports the server's death while the program runs, but does not notice it at a stop.
  if (active() && !running()) debuggerFailed(debugger::programLost().what());
}

void Inferior::onProgramGone() {
  // During the launch, the failure of the attach says more.
  if (!active()) return;
  if (debugger_.hasNoResumedThreads()) {
    endWithoutExitCode();
  } else if (running()) {
    // The wait for gdb's report is longer than a stall of the connection.
    if (!goneSince_) goneSince_ = Clock::now();
    if (Clock::now() - *goneSince_ > std::chrono::seconds(8)) endWithoutExitCode();
  } else {
    // gdb would learn of that only at the next resume.
    events_.notice(
        "The program was ended by SIGKILL while it was stopped. `dmesg` on the board tells whether "
        "memory ran out.");
    programEnded(128 + signalNumber("SIGKILL"));
  }
}

void Inferior::endWithoutExitCode() {
  events_.notice(
      "The program has ended, but the debugger missed that, so its exit code is not known.");
  close(Error(Error::Kind::NotStopped, "The program has ended."));
  onEnded_();
}

void Inferior::programEnded(int exitCode) {
  if (endReason_) return;
  exitCode_ = exitCode;
  watchdog().onProgramExit(exitCode);
  close(Error(Error::Kind::NotStopped, "The program has ended."));
  awaitsChildren_ = launch_.debugsChildren();
  if (awaitsChildren_) {
    tasks_.spawn(endAfterChildren());
  } else {
    onEnded_();
  }
}

Task<> Inferior::endAfterChildren() {
  co_await server_->board().children().awaitEnd();
  awaitsChildren_ = false;
  if (!serverReleased_) onEnded_();
}

void Inferior::debuggerFailed(const std::string& cause) {
  // If gdb dies as it detaches from the earlier program, that is only a reason to take a fresh one.
  if (reset_ == Reset::Pending && !endReason_) {
    reset_ = Reset::Refused;
    endReason_ = Error::cancelled();
  }
  if (endReason_) {
    debugger_.close(*endReason_);  // It may be detaching.
    return;
  }
  if (debugger_.hasNoResumedThreads()) {
    endWithoutExitCode();  // cuda-gdb 12.1 aborts then.
    return;
  }
  close(Error(Error::Kind::Debugger, cause));
  // During the launch, its own failure tells the user.
  if (stage_ != Stage::Launching) events_.failed(cause);
  onEnded_();
}

void Inferior::sendSigstop() { watchdog().sendSignal("STOP"); }

Task<bool> Inferior::sendSigstopIfRunning() { return watchdog().sendSigstopIfRunning(); }

void Inferior::sendSigcont() { watchdog().sendSignal("CONT"); }

int Inferior::missedPings() const {
  return server_ != nullptr && server_->hasBoard() ? server_->board().agent().missedPings() : 0;
}

void Inferior::gpuRefused() { watchdog().nameGpuHolders(); }

void Inferior::debuggerSilent() { watchdog().wakeDebugger(); }

Task<> Inferior::interruptDebugger() {
  return server_->backend().gdbWatchdog().interruptDebugger();
}

Task<std::string> Inferior::serverErrors() { return server_->backend().serverErrors(); }

Task<> Inferior::provideLibraries(std::vector<std::string> paths) {
  return server_->board().libraries().provide(std::move(paths));
}

Task<std::vector<debugger::FileStatus>> Inferior::findOnBoard(std::vector<std::string> paths) {
  const std::vector<board::BoardFile> files = co_await server_->findSources(std::move(paths));
  std::vector<debugger::FileStatus> found;
  found.reserve(files.size());
  for (const board::BoardFile& file : files)
    found.push_back({file.path, file.size, file.modified()});
  co_return found;
}

Task<std::vector<std::string>> Inferior::readRangesFromBoard(std::string path,
                                                             std::vector<elf::Range> ranges) {
  return server_->readRanges(std::move(path), std::move(ranges));
}

Task<std::string> Inferior::lastOutput(std::function<bool(std::string_view)> isEnough) {
  return server_->board().terminal().lastOutput(std::move(isEnough));
}

Task<std::string> Inferior::readFromBoard(std::string path) {
  if (!active()) throw Error(Error::Kind::NotStopped, "No program is being debugged.");
  return server_->readSource(std::move(path));
}

}  // namespace cudap::session
