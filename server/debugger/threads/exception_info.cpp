#include "server/debugger/threads/exception_info.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mi/cli_output/stack.hpp"
#include "mi/cli_output/values.hpp"
#include "server/debugger/cuda/exceptions.hpp"
#include "server/debugger/cuda/faulting_thread.hpp"
#include "server/debugger/threads/crash_causes.hpp"
#include "server/debugger/variables/formatters/value_text.hpp"
#include "server/support/text.hpp"

namespace cudap::debugger {
namespace {

/// Whether the type is one of the C++ library's exceptions, whose first member is their message.
bool holdsMessage(std::string_view type) {
  return type.starts_with("std::") && !type.starts_with("std::bad_") && type != "std::exception" &&
         type != "std::nested_exception" && !contains(type, "<");
}

std::string headlineOf(const mi::Stop& why, const Stop& stop) {
  if (why.isDeviceException() && !stop.gpu) return deviceExceptionName(why) + " on the GPU";
  if (why.isDeviceException()) {
    return fmt::format("{} in {}{}", deviceExceptionName(why), stop.wholeWarp ? "the warp of " : "",
                       coordsText(*stop.gpu));
  }
  return why.isCudaSignal() ? why.signalMeaning
                            : fmt::format("{} ({})", why.signalMeaning, why.signal);
}

Task<std::optional<CrashCause>> findCauseOfBadAccess(StopCache& cache, Context top) {
  const std::vector<Query> queries = {
      once(R"(printf "%d", $_siginfo.si_code)"),
      once("output/x (unsigned long) $_siginfo._sifields._sigfault.si_addr"),
      once("output/x (unsigned long) $pc"), once("output/x (unsigned long) $sp"),
      queries::frameInfo()};
  const std::vector<Reply> replies = cache.ask(top, queries);
  for (const Reply& reply : replies) co_await reply.arrival();
  // The kernel's own codes are small and positive, and only those come with an address.
  const int code = mi::integerOf(replies[0].console()).value_or(0);
  if (code <= 0 || code >= 128 || !replies[1].ok()) co_return std::nullopt;
  const auto number = [&](std::size_t i) {
    return mi::parseAddress(replies[i].console()).value_or(1);
  };
  co_return causeOf({number(1), number(2), number(3), mi::cfaOf(replies[4].console()).value_or(0)});
}

Task<std::optional<CrashCause>> findCauseOfAbort(StopCache& cache, TargetControl& target,
                                                 Context top) {
  // glibc keeps the message for debuggers, after its size.
  const std::vector<Query> queries = {once(R"(printf "%.2000s", *(char **) &__abort_msg + 4)"),
                                      queries::topFrames()};
  const std::vector<Reply> replies = cache.ask(top, queries);
  for (const Reply& reply : replies) co_await reply.arrival();
  const std::vector<mi::Frame> frames = mi::framesOf(replies[1].results());
  const bool terminates = std::ranges::any_of(frames, [](const mi::Frame& frame) {
    return frame.function.starts_with("std::terminate") ||
           contains(frame.function, "terminate_handler") || contains(frame.library, "/libstdc++");
  });
  const bool sanitizes = std::ranges::any_of(frames, [](const mi::Frame& frame) {
    return frame.function.starts_with("__sanitizer") || contains(frame.library, "san.so");
  });
  if (replies[0].ok() && !sanitizes) co_return causeInAbortMessage(replies[0].console());
  if (!terminates && !sanitizes) co_return std::nullopt;
  const auto parse = sanitizes ? causeInSanitizerReport : causeOfTerminate;
  const std::function<bool(std::string_view)> hasCause = [parse](std::string_view output) {
    return output.ends_with('\n') && parse(output);
  };
  const std::string output = co_await target.lastOutput(hasCause);
  std::optional<CrashCause> cause = parse(output);
  const bool throws = std::ranges::count(frames, "__cxa_throw", &mi::Frame::function) > 0;
  if (!cause && throws) cause = {"", "an uncaught exception, which the program's output names"};
  co_return cause;
}

}  // namespace

Task<> describeSignal(StopCache& cache, TargetControl& target, Stop& stop, mi::Stop why) {
  if (stop.gpu && why.isDeviceException()) {
    const Context top = cache.top(*stop.gpu);
    const std::optional<GpuThread> thread = co_await findFaultingThread(cache, top, why);
    stop.wholeWarp = !thread;
    if (thread) stop.gpu = thread;
  }
  stop.description = headlineOf(why, stop);
  if (why.isCudaSignal()) co_return;
  const Context top = cache.top(stop.thread);
  std::optional<CrashCause> cause;
  if (why.signal == "SIGSEGV" || why.signal == "SIGBUS")
    cause = co_await findCauseOfBadAccess(cache, top);
  if (why.signal == "SIGABRT") cause = co_await findCauseOfAbort(cache, target, top);

  ExceptionInfo info{why.signal, why.signalMeaning, /*signal=*/true};
  if (cause) {
    if (!cause->name.empty()) info.name = cause->name;
    stop.description += ": " + cause->text;
    info.description += ": " + cause->text;
  } else if (why.signal == "SIGABRT") {
    info.description += ". The program's output may say why";
  }
  info.description += '.';
  stop.signal = info;
}

Task<ExceptionInfo> explainException(StopCache& cache, Context top, std::string event) {
  // libstdc++'s probes give the object and its type. `$_exception` also needs debug information.
  const std::vector<Query> queries = {once("info symbol $_probe_arg1"), once("output $_exception"),
                                      once(R"(printf "%.500s", ((char **) $_probe_arg0)[1])")};
  const std::vector<Reply> replies = cache.ask(top, queries);
  for (const Reply& reply : replies) co_await reply.arrival();

  ExceptionInfo info{"C++ exception", event == "throw" ? "It was thrown." : "It was caught."};
  const std::string_view type = mi::typeInfoNameOf(replies[0].console());
  if (!type.empty()) info.name = type;
  const std::string& object = replies[1].console();
  const bool derived =
      contains(object, "<std::runtime_error> = ") || contains(object, "<std::logic_error> = ");
  if ((holdsMessage(info.name) || derived) && replies[2].ok()) {
    info.description = replies[2].console();
  } else if (replies[1].ok()) {
    info.description = formatValue(object);
  }
  co_return info;
}

}  // namespace cudap::debugger
