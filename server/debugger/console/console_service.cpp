#include "server/debugger/console/console_service.hpp"

#include "mi/errors.hpp"
#include "server/debugger/console/commands.hpp"
#include "server/debugger/execution/execution_service.hpp"
#include "server/debugger/execution/inferior_calls.hpp"
#include "server/debugger/threads/stop_reporter.hpp"

namespace cudap::debugger {

namespace {

using mi::Command;

/// Comparing two of these replies shows a `return`, or a change of `$pc` or `$sp`.
Reply queryTopFrames(StopCache& cache, Context context) {
  context.frame = 0;
  return cache.ask(context, queries::topFrames());
}

std::string outputUnlessRefused(const Reply& reply, const std::string& refusals) {
  if (!refusals.empty()) throw Error(Error::Kind::Expression, refusals);
  return outputOf(reply);
}

}  // namespace

bool ConsoleService::isCommand(std::string_view typed) const {
  // While the program runs, a line with no prefix is its input.
  return gdbCommandIn(typed) && (!state_->isRunning() || !isCudaCommand(typed));
}

Task<std::string> ConsoleService::run(std::string typed, std::optional<int> frameId,
                                      std::stop_token cancellation) {
  state_.requireLoaded();
  const ConsoleCommand parsed =
      parseConsoleCommand(restrictToBreakpoints(*gdbCommandIn(typed), breakpoints_.numbers()));
  if (!parsed.kind) gdb_.markNotReusable();
  if (!state_->isStopped() && !parsed.resumes)
    co_return co_await runInPrivateStop(parsed, cancellation);

  const Context context = stacks_.consoleContext(reporter_.contextOf(frameId));
  // gdb's `finish` returns from the selected frame, but cudap's Step Out only from the innermost.
  if (!parsed.kind || (parsed.kind == ResumeKind::StepOut && context.frame != 0))
    co_return co_await runAtStop(parsed, context, cancellation);
  co_await execution_.resumeFrom(context, *parsed.kind, parsed.granularity);
  reporter_.reportResume();
  co_return "";
}

Task<std::optional<std::string>> ConsoleService::tryAsCommand(std::string typed,
                                                              std::optional<int> frameId,
                                                              std::stop_token cancellation) {
  if (!mayBeBareCommand(typed)) co_return std::nullopt;
  try {
    co_return co_await run("-exec " + typed, frameId, cancellation);
  } catch (const Error& error) {
    if (!mi::containsMessage(error.what(), mi::Message::UndefinedCommand)) throw;
  }
  co_return std::nullopt;
}

Task<std::string> ConsoleService::runInPrivateStop(const ConsoleCommand& parsed,
                                                   std::stop_token cancellation) {
  const ScopeExit held = co_await state_.hold();
  std::optional<ScopeExit> call(co_await calls_.begin(cache_.top().thread, cancellation));
  execution_.restoreConditions();
  const Reply reply = send(parsed);
  co_await reply.arrival();
  call.reset();
  breakpoints_.addWithoutNotification(reply.results());
  const std::string refusals = co_await settings_.awaitUserValues();
  co_return outputUnlessRefused(reply, refusals);
}

Task<std::string> ConsoleService::runAtStop(const ConsoleCommand& parsed, const Context& context,
                                            std::stop_token cancellation) {
  std::optional<ScopeExit> call(co_await calls_.begin(context.thread, cancellation));
  execution_.restoreConditions();
  const Reply before = queryTopFrames(cache_, context);
  cache_.select(context);
  const Reply reply = send(parsed);
  const Reply focus = gdb_.features().cuda ? gdb_.send(focusQuery()) : Reply();
  const Reply frame = gdb_.send(Command("-stack-info-frame"));
  const Reply thread = gdb_.send(Command("-thread-list-ids"));
  co_await reply.arrival();
  call.reset();
  breakpoints_.addWithoutNotification(reply.results());
  std::string refusals;
  if (!reply.resumed()) refusals = co_await settings_.awaitUserValues();
  if (!reply.ok()) co_await calls_.awaitEnd();  // An interrupted call is being unwound.
  if (reply.resumed() || !cache_.isCurrent(context)) co_return outputOf(reply);

  cache_.clear();  // Other requests may have filled it while the command ran.
  const Reply after = queryTopFrames(cache_, context);
  co_await after.arrival();
  Context selected{context.stop,
                   thread.results()["current-thread-id"].integer().value_or(context.thread),
                   mi::frameOf(frame.results()["frame"]).level};
  if (const std::optional<GpuFocus> now = focusOf(focus.results())) selected.gpu = now->at;
  if (cancellation.stop_requested()) selected = context;
  const bool moved = mi::textOf(before.results()) != mi::textOf(after.results());
  const bool reselected = !selected.sameThread(context) || selected.frame != context.frame;
  if ((moved || reselected) && cache_.isCurrent(context))
    co_await reporter_.reportAgain(selected, moved);
  co_return outputUnlessRefused(reply, refusals);
}

Reply ConsoleService::send(const ConsoleCommand& parsed) {
  // Logpoints print while the program runs, and must do so under cudap's settings.
  if (!parsed.resumes) settings_.applyUserValues();
  Reply reply = calls_.sendInterruptible(parsed.command);
  if (!parsed.resumes) settings_.captureUserValues();
  return reply;
}

Task<Completions> ConsoleService::complete(std::string typed, std::optional<int> frameId) {
  if (state_->phase != RunState::Phase::Stopped) co_return Completions();
  const Context context = stacks_.consoleContext(reporter_.contextOf(frameId));
  co_return co_await debugger::complete(cache_, context, std::move(typed));
}

}  // namespace cudap::debugger
