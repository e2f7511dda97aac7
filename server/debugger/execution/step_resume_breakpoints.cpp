#include "server/debugger/execution/step_resume_breakpoints.hpp"

#include <set>

#include <fmt/core.h>

#include "mi/cli_output/disassembly.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;
using SiteKind = StepResumeBreakpoints::Site::Kind;

constexpr std::size_t maxFunctions = 4;
constexpr const char* deepEnough = "(unsigned long) $sp >= $cudap_sp";

}  // namespace

Task<bool> StepResumeBreakpoints::insertAll(const ResumeRequest& request) {
  if (inserted_) co_return true;
  const bool staysInFrame =
      request.kind == ResumeKind::StepOut || request.granularity == Granularity::Instruction;
  // The frames' own addresses are where a signal handler and a tail call come back to.
  std::map<std::uint64_t, Site> addresses;
  std::set<std::string> functions;
  std::vector<Reply> listings;
  for (const mi::Frame& frame : request.origin.frames) {
    const bool needsSource =
        request.userCodeOnly ? frame.level > 0 : request.origin.hasSource() && !staysInFrame;
    if (frame.file.empty() && needsSource) continue;
    addresses.try_emplace(frame.address);
    if ((frame.level == 0 || !frame.file.empty()) && functions.insert(frame.function).second) {
      listings.push_back(
          gdb_.send(Command::console(fmt::format("disassemble {:#x}", frame.address))));
    }
  }
  for (std::size_t i = 0; i < listings.size(); ++i) {
    co_await listings[i].arrival();
    for (const mi::Call& call : mi::callsOf(listings[i].console())) {
      // longjmp itself gets no breakpoint, since the CUDA runtime calls it hundreds of times as it
      // starts.
      if (contains(call.instruction, "setjmp")) {
        addresses[call.returnAddress].kind = SiteKind::LongjmpTarget;
      } else if (i < (staysInFrame ? 1 : maxFunctions)) {
        addresses[call.returnAddress].followsCall = true;
      }
    }
  }

  std::vector<Entry> sent;
  sent.reserve(addresses.size());
  for (const auto& [address, site] : addresses)
    sent.push_back({insert(request.thread, address), site});
  // These are the hooks at which gdb itself learns, during a step, where an exception goes.
  // `-break-insert` would make gdb abort on a probe.
  const Command atProbe =
      Command::console(fmt::format("break -probe-stap libgcc:unwind thread {}", request.thread));
  const Command atHook =
      Command("-break-insert", "-p").argument(request.thread).word("_Unwind_DebugHook");
  sent.push_back({internals_.insert(atProbe), {SiteKind::UnwinderHook, "$_probe_arg1"}});
  sent.push_back({internals_.insert(atHook), {SiteKind::UnwinderHook, "handler"}});
  for (const Entry& entry : sent) {
    const bool added = co_await add(entry);
    inserted_ = inserted_ || (added && entry.site.kind == SiteKind::Return);
  }
  co_return inserted_;
}

Task<> StepResumeBreakpoints::addLongjmpTarget(int thread, std::uint64_t address) {
  // Of two breakpoints at one address gdb names the first, so the kind is noted by address.
  if (const auto known = numberAt_.find(address); known != numberAt_.end()) {
    byNumber_[known->second].site.kind = SiteKind::LongjmpTarget;
    co_return;
  }
  const Entry target{insert(thread, address), {SiteKind::LongjmpTarget}};
  co_await add(target);
}

void StepResumeBreakpoints::setStopDepth(int thread, Depth depth) {
  std::string lowest = depth == Depth::Any ? "0" : "(unsigned long) $sp";
  if (depth == Depth::Shallower) lowest += " + 1";
  gdb_.send(Command::evaluate("$cudap_sp = " + lowest).inFrame(thread, 0));
}

void StepResumeBreakpoints::clear() {
  inserted_ = false;
  numberAt_.clear();
  for (auto& [number, entry] : std::exchange(byNumber_, {})) internals_.remove(entry.breakpoint);
}

std::optional<StepResumeBreakpoints::Site> StepResumeBreakpoints::find(
    std::optional<int> number) const {
  const auto found = byNumber_.find(number.value_or(0));
  return found == byNumber_.end() ? std::nullopt : std::optional(found->second.site);
}

InternalBreakpoint StepResumeBreakpoints::insert(int thread, std::uint64_t address) {
  thread_ = thread;
  return internals_.insert(Command("-break-insert", "-p")
                               .argument(thread)
                               .word("-c")
                               .argument(deepEnough)
                               .word(fmt::format("*{:#x}", address)));
}

Task<bool> StepResumeBreakpoints::add(Entry entry) {
  const Reply insertion = entry.breakpoint.insertion();
  co_await insertion.arrival();
  if (!insertion.ok()) co_return false;
  const mi::Value& made = insertion.results()["bkpt"];
  const int number = entry.breakpoint.number();
  byNumber_[number] = entry;
  // cuda-gdb 9.2 drops the thread and the condition silently.
  if (entry.site.kind != SiteKind::UnwinderHook && made.find("cond") == nullptr) {
    gdb_.send(Command::console(
        fmt::format("condition {} $_thread == {:#x} && {}", number, thread_, deepEnough)));
  }
  if (const auto address = mi::parseAddress(made["addr"].text)) numberAt_[*address] = number;
  co_return true;
}

}  // namespace cudap::debugger
