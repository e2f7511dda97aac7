#include "server/board/process/watchdog.hpp"

#include <array>

#include <fmt/core.h>

#include "server/support/signal_names.hpp"

namespace cudap::board {
namespace {

std::string numberOfSignal(const std::string& name) {
  return std::to_string(signalNumber("SIG" + name));
}

}  // namespace

void Watchdog::configure(const Options& options, std::chrono::milliseconds stopTimeout) {
  constexpr std::array tracers = {"gdb", "server", "none"};
  stopSignal_ = options.stopSignal;
  stopTimeout_ = stopTimeout;
  agent_.send({"configure", numberOfSignal(stopSignal_), std::to_string(stopTimeout.count()),
               tracers.at(static_cast<std::size_t>(options.tracer))});
}

void Watchdog::terminateAtEnd(const std::string& stopSignal) {
  stopSignal_ = stopSignal;
  agent_.send({"terminate", numberOfSignal(stopSignal)});
}

void Watchdog::onProgramExit(int status) {
  // From 128 on, the status stands for a signal.
  if (status < 128) agent_.send({"spare-daemons"});
}

void Watchdog::sendSignal(const std::string& name) {
  agent_.send({"signal", numberOfSignal(name)});
}

Task<bool> Watchdog::sendSigstopIfRunning() {
  const std::string result = co_await call("stop-if-running");
  co_return result == "yes";
}

Task<> Watchdog::interruptDebugger() { co_await call("interrupt-debugger"); }

Task<> Watchdog::prepareForDetach() { co_await call("detach"); }

Task<> Watchdog::flushServerLines() { co_await call("flush"); }

Task<bool> Watchdog::resetForRestart() {
  const std::string result = co_await call("reset");
  co_return result == "yes";
}

void Watchdog::onEvent(const agent::Fields& event) {
  const std::string& kind = agent::fieldAt(event, 0);
  const std::string& text = agent::fieldAt(event, 1);
  if (kind == "disk-full") diskFull_ = true;
  if (kind == "breakpoints-remain") breakpointsRemain_ = true;
  if (kind == "started" && onStarted_) std::exchange(onStarted_, nullptr)();
  if (kind == "server-exited" && hooks_.onServerGone) hooks_.onServerGone();
  if (kind == "exited" && hooks_.onProgramGone) hooks_.onProgramGone();
  if (kind == "server" && hooks_.onServerLine) hooks_.onServerLine(text);
  if (kind == "killed" && hooks_.notice) {
    hooks_.notice(
        fmt::format("{} had not ended {:g} s after SIG{}, so it was killed. \"stopTimeout\" gives "
                    "it more time.",
                    text.empty() ? "The program" : "A child of the program", stopTimeout_.count(),
                    stopSignal_));
  }
  if (kind == "gpu-holder" && hooks_.notice) {
    hooks_.notice(fmt::format(
        "{} (process {}) has the GPU under another cuda-gdb. If this GPU takes only one debugger, "
        "end that session, or leave one of the two out of \"children\".",
        text, agent::numberAt(event, 2)));
  }
  if (kind == "daemon" && hooks_.notice) {
    hooks_.notice(fmt::format("The program started {} (process {}), which keeps running.", text,
                              agent::numberAt(event, 2)));
  }
}

}  // namespace cudap::board
