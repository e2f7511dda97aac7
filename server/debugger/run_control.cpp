#include "server/debugger/run_control.hpp"

#include <map>

#include <fmt/core.h>

#include "server/common/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;
using Reason = Stop::Reason;

Command commandFor(const Intent& intent) {
  switch (intent.motion) {
    case Motion::StepOver:
      return Command("-exec-next").inFrame(intent.thread, 0);
    case Motion::StepInto:
      return Command("-exec-step").inFrame(intent.thread, 0);
    case Motion::StepOut:
      return Command("-exec-finish").inFrame(intent.thread, 0);
    case Motion::Continue:
      break;
  }
  return Command("-exec-continue");
}

Task<Place> placeFrom(std::vector<Reply> replies) {
  for (const Reply& reply : replies) co_await reply.arrival();
  co_return Place{mi::framesOf(replies[0].results()), mi::frameBaseOf(replies[1].console())};
}

/// As a shell reports it, with the numbers of Linux.
int exitCodeFor(const std::string& signal) {
  static const std::map<std::string, int> numbers = {
      {"SIGHUP", 1},   {"SIGINT", 2},   {"SIGQUIT", 3},  {"SIGILL", 4},   {"SIGTRAP", 5},
      {"SIGABRT", 6},  {"SIGBUS", 7},   {"SIGFPE", 8},   {"SIGKILL", 9},  {"SIGUSR1", 10},
      {"SIGSEGV", 11}, {"SIGUSR2", 12}, {"SIGPIPE", 13}, {"SIGALRM", 14}, {"SIGTERM", 15}};
  return 128 + (numbers.contains(signal) ? numbers.at(signal) : 0);
}

}  // namespace

RunControl::RunControl(Executor executor, Gdb& gdb, Snapshot& snapshot, Supervisor& supervisor,
                       Hooks hooks)
    : executor_(std::move(executor)),
      gdb_(gdb),
      snapshot_(snapshot),
      supervisor_(supervisor),
      hooks_(std::move(hooks)),
      returnPoints_(gdb) {}

Task<> RunControl::start(bool stopAtEntry, bool autoResume) {
  autoResume_ = autoResume;
  state_ = State::Running;
  if (stopAtEntry) {
    const Reply entry = gdb_.send(Command("-break-insert", "-t main"));
    co_await entry.arrival();
    if (entry.ok()) entryBreakpoint_ = mi::breakpointOf(entry.results()).number;
    if (!entry.ok()) hooks_.notice("Cannot stop at entry: " + entry.error());
  }
  const Intent intent;
  const std::vector<Reply> noOrigin;
  const Command run("-exec-run");
  co_await begin(intent, noOrigin, run);
  interruptible_ = true;
  if (pauseWanted_ || holds_ > 0) interrupt();
}

Task<> RunControl::resume(Motion motion, int thread) {
  requireStopped();
  const Intent intent{motion, thread, {}, autoResume_};
  std::vector<Reply> origin;
  if (motion != Motion::Continue) origin = askPlace(thread);
  snapshot_.learn();
  state_ = State::Running;
  const Command command = commandFor(intent);
  co_await begin(intent, std::move(origin), command);
}

Task<> RunControl::begin(Intent intent, std::vector<Reply> origin, Command command) {
  Reply accepted = co_await move(command);
  co_await accepted.arrival();
  if (contains(accepted.error(), "not meaningful in the outermost frame")) {
    snapshot_.stay();
    intent.motion = Motion::Continue;  // Out of main, there is only the program's end.
    command = commandFor(intent);
    moving_ = false;
    changed_.notify();
    accepted = co_await move(command);
    co_await accepted.arrival();
  }
  if (!accepted.ok() && interruptible_ && programGone_) {
    lateError_ = accepted.error();  // This very command found it out, and follow() reports it.
  } else if (!accepted.ok()) {
    snapshot_.stay();
    state_ = State::Stopped;
    moving_ = false;
    pauseWanted_ = false;
    changed_.notify();
    throw Error(Error::Kind::Debugger, accepted.error());
  }
  spawn(executor_, follow(std::move(intent), std::move(origin), /*askedFor=*/true));
}

Task<Reply> RunControl::move(Command command) {
  co_await changed_.until([this] { return holds_ == 0; });
  moving_ = true;
  heard_.reset();
  lateError_.clear();
  if (pauseWanted_) interrupt();
  co_return snapshot_.resume(command);
}

Task<> RunControl::follow(Intent intent, std::vector<Reply> origin, bool askedFor) {
  try {
    if (!origin.empty()) intent.origin = co_await placeFrom(origin);
    for (;;) {
      const std::optional<StopFacts> facts = co_await nextStop();
      if (!facts) co_return;
      const Verdict verdict = askedFor ? judge(intent, *facts) : Verdict();
      if (verdict.action == Action::Report) co_return reportAsItIs(*facts);
      if (pauseWanted_) co_return report({Reason::Pause, facts->thread, "", {}});

      std::optional<Command> command = commandFor(intent);
      if (verdict.action == Action::FinishStep) command = co_await finishStep(intent);
      if (!command) co_return report({Reason::Step, intent.thread, "", {}});
      if (!verdict.note.empty()) hooks_.notice(verdict.note);
      const Reply accepted = co_await move(*command);
      co_await accepted.arrival();
      if (!accepted.ok()) lateError_ = accepted.error();
    }
  } catch (const Error& error) {
    if (!gdb_.closed()) supervisor_.debuggerFailed(error.what());
  }
}

Task<std::optional<StopFacts>> RunControl::nextStop() {
  // The answers count as the stop, since an error can halt the program with no `*stopped`.
  const bool alive = co_await snapshot_.arrive();
  moving_ = false;
  changed_.notify();
  StopFacts facts = heard_.value_or(StopFacts());

  if (facts.stop.reason == "exited-signalled") {
    hooks_.notice(fmt::format("The program was ended by {} ({}).", facts.stop.signal,
                              facts.stop.signalMeaning));
    facts.stop.exitCode = exitCodeFor(facts.stop.signal);
  }
  if (facts.stop.reason.starts_with("exited")) {
    supervisor_.programEnded(facts.stop.exitCode);
    co_return std::nullopt;
  }
  if (!alive) {
    throw Error(Error::Kind::Debugger,
                fmt::format("The debugger lost the program{}{}", lateError_.empty() ? "." : ": ",
                            lateError_),
                "\nIts server was killed or has crashed; `dmesg` on the board tells whether memory "
                "ran out.");
  }

  facts.thread = snapshot_.top().thread;
  facts.atReturnPoint = facts.stop.breakpoint && returnPoints_.contains(*facts.stop.breakpoint);
  std::vector<Reply> place = askPlace(facts.thread);
  facts.place = co_await placeFrom(std::move(place));
  co_return facts;
}

Task<std::optional<Command>> RunControl::finishStep(const Intent& intent) {
  std::vector<Reply> replies = askPlace(intent.thread);
  const Place here = co_await placeFrom(std::move(replies));
  const StepMove next = nextMove(intent, here);
  if (next == StepMove::RunBack) {
    const bool planted = co_await returnPoints_.plant(intent);
    if (planted) co_return Command("-exec-continue");
  } else if (next == StepMove::Repeat) {
    returnPoints_.clear();
    co_return commandFor(intent);
  }
  co_return std::nullopt;
}

std::vector<Reply> RunControl::askPlace(int thread) {
  return snapshot_.ask(snapshot_.top(thread),
                       {Snapshot::frames(0, Snapshot::topFrames - 1), Snapshot::frameInfo()});
}

void RunControl::reportAsItIs(const StopFacts& facts) {
  const mi::Stop& why = facts.stop;
  Stop stop{Reason::Fault, facts.thread, "", {}};
  if (why.reason == "breakpoint-hit") {
    stop.reason =
        why.breakpoint && why.breakpoint == entryBreakpoint_ ? Reason::Entry : Reason::Breakpoint;
  } else if (why.endsStep()) {
    stop.reason = Reason::Step;
  } else if (!why.signal.empty()) {
    stop.description = fmt::format("{} ({})", why.signalMeaning, why.signal);
  } else {
    stop.description =
        lateError_.empty() ? "The debugger stopped the program. " + why.reason : lateError_;
  }
  if (stop.reason == Reason::Fault) hooks_.notice(stop.description);
  report(std::move(stop), why.breakpoint);
}

void RunControl::report(Stop stop, std::optional<int> breakpoint) {
  if (state_ == State::Ended) return;
  returnPoints_.clear();
  state_ = State::Stopped;
  pauseWanted_ = false;
  hooks_.stopped(std::move(stop), breakpoint);
}

void RunControl::pause() {
  // Asked twice: the first signal may have been lost to a SIGCONT.
  if (pauseWanted_) interruptSent_ = false;
  pauseWanted_ = state_ == State::Running;
  if (moving_ || calls_ > 0) interrupt();
}

Task<Finally> RunControl::hold() {
  ++holds_;
  Finally release([this] {
    --holds_;
    changed_.notify();
  });
  if (moving_) interrupt();
  co_await changed_.until([this] { return !moving_ || gdb_.closed(); });
  co_return release;
}

Finally RunControl::calling() {
  ++calls_;
  return Finally([this] { --calls_; });
}

void RunControl::interrupt() {
  if (interruptible_ && !std::exchange(interruptSent_, true)) supervisor_.interruptProgram();
}

void RunControl::requireStopped() const {
  if (state_ == State::Running)
    throw Error(Error::Kind::NotStopped, "The program is running.", "Pause it first.");
  if (state_ != State::Stopped)
    throw Error(Error::Kind::NotStopped, "No program is being debugged.");
}

void RunControl::handle(const mi::Record& record) {
  if (record.text == "thread-group-started") {
    supervisor_.programStarted(record.results["pid"].integer().value_or(0));
  } else if (record.text == "thread-group-exited") {
    programGone_ = true;
  } else if (record.text == "error") {
    lateError_ = record.results["msg"].text;
  } else if (record.text == "stopped") {
    heard_ = StopFacts();
    heard_->stop = mi::stopOf(record.results);
    heard_->ownInterrupt = heard_->stop.signal == "SIGSTOP" && std::exchange(interruptSent_, false);
  }

  // A function that an expression calls can hit a breakpoint or exit, and the server can die at any
  // time. After a signal, gdb unwinds the call by itself and nothing has changed.
  const bool moved = record.text == "stopped" && heard_->stop.reason != "signal-received";
  if (state_ == State::Stopped && (moved || programGone_)) {
    if (!moved) heard_.reset();
    state_ = State::Running;
    snapshot_.refresh();
    spawn(executor_, follow({}, {}, /*askedFor=*/false));
  }
}

void RunControl::close() {
  state_ = State::Ended;
  interruptible_ = false;
  changed_.notify();
}

}  // namespace cudap::debugger
