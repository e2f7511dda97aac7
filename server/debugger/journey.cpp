#include "server/debugger/journey.hpp"

#include <fmt/core.h>

#include "server/debugger/display.hpp"

namespace cudap::debugger {

using mi::Command;
using PointKind = ReturnPoints::Point::Kind;

Journey::Journey(Gdb& gdb, Snapshot& snapshot, Sources& sources, Intent intent)
    : gdb_(gdb), snapshot_(snapshot), sources_(sources), intent_(std::move(intent)), points_(gdb) {
  if (intent_.isStep()) origin_ = askPlace(intent_.thread);
  if (intent_.waypoint) {
    waypoint_ = gdb.send(Command("-break-insert", "-p")
                             .argument(intent_.thread)
                             .word(fmt::format("*{:#x}", *intent_.waypoint)));
  }
}

Command Journey::command() const {
  if (intent_.motion == Motion::Jump && !begun_) {
    return Command("-exec-jump", fmt::format("*{:#x}", *intent_.waypoint))
        .inFrame(intent_.thread, 0);
  }
  if (!intent_.isStep()) return Command("-exec-continue");
  std::string operation = intent_.motion == Motion::StepOver ? "-exec-next" : "-exec-step";
  if (intent_.granularity == Granularity::Instruction) operation += "-instruction";
  return Command(intent_.motion == Motion::StepOut ? "-exec-finish" : operation)
      .inFrame(intent_.thread, 0);
}

Task<> Journey::readOrigin() {
  begun_ = true;
  if (origin_.empty()) co_return;
  intent_.origin = co_await placeFrom(origin_);
  shownSourcesOnly_ = intent_.origin.hasSource() && canShow(intent_.origin.frames.front());
  hideForeignSources(intent_.origin);
}

Task<Place> Journey::placeOf(int thread) { return placeFrom(askPlace(thread)); }

bool Journey::caused(const StopFacts& facts) const {
  return points_.find(facts.stop.breakpoint) || (intent_.isStep() && isAtWaypoint(facts)) ||
         (lastMove_ == StepMove::LeaveInline && facts.stop.endsStep());
}

bool Journey::isAtWaypoint(const StopFacts& facts) const {
  return waypoint_ && facts.stop.breakpoint == mi::breakpointOf(waypoint_->results()).number;
}

bool Journey::hasLanded(const StopFacts& facts) const {
  // By address, since gdb names a breakpoint of the user's first.
  return intent_.motion == Motion::Jump && facts.thread == intent_.thread &&
         facts.stop.breakpoint && !facts.place.frames.empty() &&
         facts.place.frames.front().address == intent_.waypoint;
}

void Journey::end() {
  tidy();
  const std::optional<Reply> inserted = std::exchange(waypoint_, std::nullopt);
  if (inserted && inserted->ok())
    gdb_.send(Command("-break-delete").argument(mi::breakpointOf(inserted->results()).number));
}

bool Journey::isStandstill(const StopFacts& facts) const {
  const Place& origin = intent_.origin;
  return facts.stop.endsStep() && !origin.frames.empty() && !facts.place.frames.empty() &&
         facts.place.base == origin.base &&
         facts.place.frames.front().address == origin.frames.front().address;
}

Task<std::optional<Command>> Journey::goOn(StopFacts facts) {
  if (isAtWaypoint(facts) && facts.place.base == intent_.origin.base) {
    end();
    intent_.motion = Motion::StepInto;
    intent_.origin = facts.place;
    co_return command();
  }
  const std::optional<ReturnPoints::Point> point = points_.find(facts.stop.breakpoint);
  if (point && point->kind == PointKind::Jump) {
    co_await followJump(point->target);
    co_return Command("-exec-continue");
  }

  const std::vector<Reply> replies = askPlace(intent_.thread);
  const Reply line = snapshot_.ask(snapshot_.top(intent_.thread), {Snapshot::lineInfo()}).front();
  const Place here = co_await placeFrom(replies);
  co_await line.arrival();
  if (here.frames.empty()) {  // The thread has ended.
    justContinue();
    co_return command();
  }
  const bool landed = point && point->kind == PointKind::Landing &&
                      (lastMove_ == StepMove::RunToBody || here.base >= intent_.origin.base);
  const std::optional<mi::LineSpan> span = mi::lineSpanOf(line.console());
  lastMove_ = landed ? StepMove::Done : nextMove(intent_, here, span);

  if (lastMove_ == StepMove::RunBack) {
    // On a signal stack or a coroutine's, a higher address is not shallower.
    points_.ignoreDeeper(intent_.thread, here.base <= intent_.origin.base);
    const bool planted = co_await points_.plant(intent_);
    co_return planted ? std::optional(Command("-exec-continue")) : std::nullopt;
  }
  points_.clear();
  if (lastMove_ == StepMove::RunToBody) {
    points_.ignoreDeeper(intent_.thread, false);
    co_await points_.addLanding(intent_.thread, span->end);
    co_return Command("-exec-continue");
  }
  if (lastMove_ == StepMove::LeaveInline)
    co_return Command("-exec-finish").inFrame(intent_.thread, 0);
  if (lastMove_ == StepMove::Done) co_return std::nullopt;
  intent_.origin = here;
  co_return command();
}

Task<> Journey::followJump(const char* target) {
  const Query query{Command::console(fmt::format(R"(printf "%#lx", (unsigned long) {})", target)),
                    "", false};
  const Reply reply = snapshot_.ask(snapshot_.top(intent_.thread), {query}).front();
  co_await reply.arrival();
  const std::optional<std::uint64_t> address = mi::parseAddress(reply.console());
  if (address) co_await points_.addLanding(intent_.thread, *address);
}

std::vector<Reply> Journey::askPlace(int thread) {
  return snapshot_.ask(snapshot_.top(thread),
                       {Snapshot::frames(0, Snapshot::topFrames - 1), Snapshot::frameInfo()});
}

Task<Place> Journey::placeFrom(std::vector<Reply> replies) {
  for (const Reply& reply : replies) co_await reply.arrival();
  Place place{mi::framesOf(replies[0].results()), mi::frameBaseOf(replies[1].console())};
  co_await sources_.locate(filesOf(place.frames));
  hideForeignSources(place);
  co_return place;
}

void Journey::hideForeignSources(Place& place) const {
  for (mi::Frame& frame : place.frames) {
    if (shownSourcesOnly_ && !canShow(frame)) frame.file.clear();
  }
}

bool Journey::canShow(const mi::Frame& frame) const {
  return !sources_.of(frame.file).path.empty();
}

}  // namespace cudap::debugger
