#include "server/debugger/run_control.hpp"

#include <fmt/core.h>

#include "server/common/signal_names.hpp"
#include "server/common/text.hpp"
#include "server/debugger/display.hpp"
#include "server/debugger/faults.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;
using Reason = Stop::Reason;

constexpr std::chrono::seconds stallAfter{3};

std::string stallMessage(const Intent& intent, const config::AutoResume& settings) {
  const mi::Frame& from = intent.origin.frames.front();
  const std::string place =
      from.file.empty() ? frameName(from) : fmt::format("{}:{}", fileName(from.file), from.line);
  return fmt::format(
      "Still stepping from {}: a call or loop there has not ended, or waits for input. Pause shows "
      "where it is.{}",
      place,
      settings.interruptAfterSeconds
          ? ""
          : R"( If a CUDA call never comes back, set "autoResume": { "interruptAfterSeconds": 5 }.)");
}

}  // namespace

Error serverLost(const std::string& gdbsWords) {
  return {
      Error::Kind::Debugger,
      fmt::format("The debugger lost the program{}{}", gdbsWords.empty() ? "." : ": ", gdbsWords),
      "Its server was killed or has crashed; `dmesg` on the board tells whether memory ran out."};
}

RunControl::RunControl(Executor executor, const config::Launch& launch, Gdb& gdb,
                       Snapshot& snapshot, Libraries& libraries, Sources& sources,
                       Supervisor& supervisor, Hooks hooks)
    : executor_(std::move(executor)),
      launch_(launch),
      gdb_(gdb),
      snapshot_(snapshot),
      libraries_(libraries),
      sources_(sources),
      supervisor_(supervisor),
      hooks_(std::move(hooks)),
      signals_(gdb, snapshot),
      forks_(gdb),
      headers_(gdb) {}

Task<> RunControl::start() {
  setOut({});
  if (launch_.stopAtEntry) {
    const Reply entry = gdb_.send(Command("-break-insert", "-t main"));
    co_await entry.arrival();
    if (entry.ok()) entryBreakpoint_ = mi::breakpointOf(entry.results()).number;
    if (!entry.ok()) hooks_.notice("Cannot stop at entry: " + entry.error());
  }
  if (launch_.mode == config::Mode::Attach) {
    interruptible_ = true;
    co_await begin(journey_->command());
    co_return;
  }
  const Command run("-exec-run");
  co_await begin(run);
  interruptible_ = true;
  if (pauseWanted_ || holds_ > 0) interrupt();
}

Task<> RunControl::resume(Intent intent) {
  requireStopped();
  setOut(std::move(intent));
  snapshot_.learn();
  return begin(journey_->command());
}

Task<> RunControl::settle(std::optional<Context> top) {
  setOut({});
  interruptible_ = launch_.mode != config::Mode::CoreDump;
  if (top) snapshot_.select(*top);
  snapshot_.refresh();
  co_await snapshot_.arrive();
  if (state_ == State::Ended) throw Error::cancelled();
  state_ = State::Stopped;
  pauseWanted_ = false;
}

void RunControl::adopt(bool askedFor) {
  setOut({});
  snapshot_.refresh();
  spawn(executor_, follow(askedFor));
}

void RunControl::setOut(Intent intent) {
  journey_.emplace(gdb_, snapshot_, sources_, std::move(intent));
  signals_.forget();
  state_ = State::Running;
}

Task<> RunControl::begin(Command command) {
  Reply accepted = co_await move(command);
  if (contains(accepted.error(), "not meaningful in the outermost frame")) {
    snapshot_.stay();
    co_await journey_->runOff();
    moving_ = false;
    changed_.notify();
    command = journey_->command();
    accepted = co_await move(command);
  }
  if (accepted.error().starts_with("Remote connection closed") ||
      accepted.error().starts_with("Remote communication error"))
    supervisor_.debuggerFailed(serverLost(accepted.error()).what());
  // If this very command found that the program is gone, follow() reports that.
  if (!accepted.ok() && !(interruptible_ && programGone_)) {
    journey_->end();
    snapshot_.stay();
    state_ = State::Stopped;
    moving_ = false;
    pauseWanted_ = false;
    changed_.notify();
    throw Error(Error::Kind::Debugger, accepted.error());
  }
  spawn(executor_, follow(/*askedFor=*/true));
}

Task<Reply> RunControl::move(Command command) {
  co_await changed_.until([this] { return holds_ == 0; });
  moving_ = true;
  heard_.reset();
  lateError_.clear();
  if (pauseWanted_) interrupt();
  Reply accepted = snapshot_.resume(command, journey_->focus());
  headers_.locate();
  co_await accepted.arrival();
  if (!accepted.ok()) lateError_ = accepted.error();
  co_return accepted;
}

Task<> RunControl::follow(bool askedFor) {
  try {
    co_await journey_->readOrigin();
    watchForStall();
    for (;;) {
      const std::optional<StopFacts> facts = co_await nextStop();
      if (!facts) co_return;
      const Verdict verdict =
          askedFor ? judge(launch_.autoResume, journey_->intent(), *facts) : Verdict();
      const std::optional<Command> command = co_await actOn(*facts, verdict);
      if (!command) co_return;
      co_await move(*command);
    }
  } catch (const std::runtime_error& error) {
    if (!gdb_.closed()) supervisor_.debuggerFailed(error.what());
  }
}

Task<std::optional<StopFacts>> RunControl::nextStop() {
  // The answers count as the stop, since an error can halt the program with no `*stopped`.
  const bool alive = co_await snapshot_.arrive();
  moving_ = false;
  changed_.notify();
  StopFacts facts = heard_.value_or(StopFacts());

  if (facts.stop.reason.starts_with("exited")) {
    endJourney();
    if (!facts.stop.signal.empty()) {
      hooks_.notice(fmt::format("The program was ended by {} ({}).", facts.stop.signal,
                                facts.stop.signalMeaning));
      facts.stop.exitCode = 128 + signalNumber(facts.stop.signal);  // As a shell reports it.
    }
    hooks_.ending();
    supervisor_.programEnded(facts.stop.exitCode);
    co_return std::nullopt;
  }
  if (!alive) {
    // With no server, gdb cannot resume a program that is exiting.
    if (contains(lateError_, "No such process")) ranOutOfThreads_ = true;
    throw serverLost(lateError_);
  }

  co_await headers_.cache();
  co_await libraries_.update();
  facts.thread = snapshot_.top().thread;
  facts.place = co_await journey_->placeOf(snapshot_.top());
  const Intent& intent = journey_->intent();
  if (heard_ && facts.stop.reason.empty() && lateError_.empty() &&
      intent.motion == Motion::StepOut) {
    facts.stop.reason =
        "function-finished";  // gdb leaves it out for code without debug information.
  }
  // If another thread's stop overtakes a single step, the server keeps that step's end, and gives
  // it as the end of the thread's next step, in which nothing has moved.
  const bool leftOver = overtaken_.erase(facts.thread) > 0 && journey_->isStandstill(facts);
  if (intent.isStep() && !intent.gpu && facts.thread != intent.thread)
    overtaken_.insert(intent.thread);
  if (!heard_ && lateError_.empty()) facts.own = co_await hooks_.excusesHalt();
  if (!heard_ && !facts.own) facts.own = co_await journey_->outliveStepper();
  const bool forking = co_await forks_.examine(facts);
  facts.own = facts.own || forking || leftOver || journey_->caused(facts) ||
              libraries_.caused(facts.stop) || hooks_.isMisplaced(facts.stop);
  if (!facts.own && !facts.stop.signal.empty() && !facts.stop.onDevice && !facts.stop.isCudas() &&
      launch_.autoResume.enabled) {
    const std::uint64_t address =
        facts.place.frames.empty() ? 0 : facts.place.frames.front().address;
    facts.signal = co_await signals_.examine(programPid_, address);
  }
  co_return facts;
}

Task<std::optional<Command>> RunControl::actOn(StopFacts facts, Verdict verdict) {
  notes_.add(verdict.note);
  signals_.dispose(facts, verdict.signal);
  if (verdict.action == Verdict::Action::Report) {
    reportAsItIs(facts);
    co_return std::nullopt;
  }
  co_await changed_.until([this] { return holds_ == 0; });
  // Breakpoints may have changed. Of two at one address gdb names the older, which must be the
  // user's.
  if (facts.stop.signal == "SIGSTOP") journey_->tidy();
  if (pauseWanted_) {
    report({Reason::Pause, facts.thread, "", {}, snapshot_.top().gpu});
    co_return std::nullopt;
  }
  if (forks_.imminent()) {
    co_await forks_.lift();
    co_return Command("-exec-continue");
  }
  if (verdict.action == Verdict::Action::Resume) co_return journey_->command();
  std::optional<Command> command = co_await journey_->goOn(facts);
  if (!command) report({Reason::Step, journey_->intent().thread, "", {}, journey_->intent().gpu});
  co_return command;
}

void RunControl::watchForStall() {
  const Intent& intent = journey_->intent();
  if (!intent.isStep() || intent.origin.frames.empty() || gdb_.closed()) return;
  stallNotice_.emplace(
      executor_, stallAfter,
      [this, message = stallMessage(intent, launch_.autoResume)] { hooks_.notice(message); });
  const std::optional<double> seconds = launch_.autoResume.interruptAfterSeconds;
  if (!seconds) return;
  const auto delay =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(*seconds));
  stallInterrupt_.emplace(executor_, delay, [this] {
    hooks_.notice("Interrupted the step once, in case the debugger had missed a wake-up.");
    interrupt();
  });
}

void RunControl::reportAsItIs(const StopFacts& facts) {
  const mi::Stop& why = facts.stop;
  Stop stop{Reason::Fault, facts.thread, "", {}, snapshot_.top().gpu};
  if (journey_->hasLanded(facts)) {
    stop.reason = Reason::Jump;
  } else if (why.breakpoint) {
    stop.reason = why.breakpoint == entryBreakpoint_ ? Reason::Entry : Reason::Breakpoint;
  } else if (why.reason == "breakpoint-hit") {
    stop.reason = Reason::Entry;  // Only `break_on_launch` stops with no number.
    stop.description = "Kernel launch";
  } else if (why.endsStep() || why.reason == "location-reached") {
    stop.reason = Reason::Step;
    const std::optional<GpuThread>& stepped = journey_->intent().gpu;
    if (stepped && stop.gpu && stop.gpu != stepped)
      hooks_.notice(fmt::format("The focus moved on from {}, which has ended or must wait.",
                                placeText(*stepped)));
  } else if (!why.signal.empty()) {
    stop.description = headlineOf(why, stop.gpu);
  } else {
    stop.description =
        lateError_.empty() ? "The debugger stopped the program. " + why.reason : lateError_;
  }
  endJourney();
  if (stop.reason == Reason::Fault) hooks_.notice(stop.description);
  report(std::move(stop), why);
}

void RunControl::report(Stop stop, const mi::Stop& why) {
  if (state_ == State::Ended) return;
  if (journey_->leftKernel()) hooks_.notice("The step left the kernel, so the program ran on.");
  endJourney();
  state_ = State::Stopped;
  pauseWanted_ = false;
  hooks_.stopped(std::move(stop), why);
}

void RunControl::endJourney() {
  journey_->end();
  stallNotice_.reset();
  stallInterrupt_.reset();
  for (const std::string& line : notes_.take()) hooks_.notice(line);
}

void RunControl::pause() {
  // Asked twice: the first signal may have been lost to a SIGCONT.
  if (pauseWanted_) interruptSent_ = false;
  pauseWanted_ = state_ == State::Running;
  if (moving_ || calls_ > 0) interrupt();
}

void RunControl::interruptCall() {
  if (calls_ > 0 && state_ == State::Stopped) interrupt();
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
    programPid_ = record.results["pid"].integer().value_or(0);
    programGroup_ = record.results["id"].text;
    supervisor_.programStarted(programPid_);
  } else if (record.text == "thread-group-exited") {
    programGone_ = programGone_ || record.results["id"].text == programGroup_;
  } else if (record.kind == mi::Record::Kind::Result && record.text == "running" &&
             state_ == State::Stopped) {
    heard_.reset();
    lateError_.clear();
    moving_ = true;
    adopt(/*askedFor=*/true);
    hooks_.resumed();
  } else if (record.text == "error") {
    lateError_ = record.results["msg"].text;
  } else if (record.text == "stopped") {
    heard_ = StopFacts();
    heard_->stop = mi::stopOf(record.results);
    heard_->own = heard_->stop.signal == "SIGSTOP" && std::exchange(interruptSent_, false);
  }

  // A function that an expression calls can hit a breakpoint or exit, and the server can die at any
  // time. After a signal, gdb unwinds the call by itself and nothing has changed.
  const bool moved = record.text == "stopped" && heard_->stop.reason != "signal-received";
  if (state_ == State::Stopped && (moved || programGone_)) {
    if (!moved) heard_.reset();
    adopt(/*askedFor=*/false);
  }
}

void RunControl::overhear(const mi::Record& record) {
  if (record.kind == mi::Record::Kind::Result && record.text == "running") ranOutOfThreads_ = false;
  if (record.text.starts_with("No unwaited-for children left")) ranOutOfThreads_ = true;
}

void RunControl::close() {
  if (journey_) endJourney();
  state_ = State::Ended;
  interruptible_ = false;
  changed_.notify();
}

}  // namespace cudap::debugger
