#include "server/handlers/client/events.hpp"

#include <array>

#include "dap/events.hpp"
#include "dap/requests/lifecycle.hpp"
#include "server/handlers/client/conversions.hpp"

namespace cudap::handlers {
namespace {

const char* nameOf(debugger::Stop::Reason reason) {
  using Reason = debugger::Stop::Reason;
  switch (reason) {
    case Reason::Entry:
      return "entry";
    case Reason::Breakpoint:
      return "breakpoint";
    case Reason::FunctionBreakpoint:
      return "function breakpoint";
    case Reason::InstructionBreakpoint:
      return "instruction breakpoint";
    case Reason::DataBreakpoint:
      return "data breakpoint";
    case Reason::Jump:
      return "goto";
    case Reason::Step:
      return "step";
    case Reason::Pause:
      return "pause";
    case Reason::Exception:
      break;
  }
  return "exception";
}

}  // namespace

void EventSender::stopped(const debugger::Stop& stop) {
  client_.send(dap::Stopped{nameOf(stop.reason), stop.thread, stop.description, stop.breakpoints});
}

void EventSender::threadStarted(int id) { client_.send(dap::ThreadChanged{"started", id}); }

void EventSender::threadExited(int id) { client_.send(dap::ThreadChanged{"exited", id}); }

void EventSender::sourceLoaded(const debugger::Source& source) {
  client_.send(dap::SourceLoaded{toDap(source)});
}

void EventSender::continued(int thread) { client_.send(dap::Continued{thread}); }

void EventSender::breakpointChanged(const debugger::Breakpoint& breakpoint,
                                    debugger::Breakpoint::Change change) {
  constexpr std::array reasons = {"new", "changed", "removed"};
  client_.send(dap::BreakpointChanged{reasons.at(static_cast<std::size_t>(change)),
                                      toDap(breakpoint, client_)});
}

void EventSender::focusChanged(const std::optional<debugger::GpuFocus>& focus) {
  client_.send(toDap(focus));
}

void EventSender::progress(const std::string& doing, std::optional<int> percent) {
  dispatcher_.reportProgress(doing, percent);
}

void EventSender::openTerminal(const std::string& socket,
                               std::function<void(const std::string&)> failed) {
  terminalFailed_ = std::move(failed);
  terminalRequest_ =
      client_.ask(dap::RunInTerminal{"cudap", "/", {cudapCommand_, "terminal", socket}});
}

void EventSender::onResponse(const dap::ClientResponse& outcome) {
  if (outcome.requestSeq != terminalRequest_ || !terminalFailed_) return;
  const auto failed = std::exchange(terminalFailed_, nullptr);
  if (!outcome.success) failed(outcome.message.empty() ? "it refused" : outcome.message);
}

void EventSender::notice(const std::string& text) {
  client_.send(dap::Output{"console", text + "\n"});
}

void EventSender::buildOutput(const BuildMessage& message) {
  dap::Output output{
      "console", message.text + "\n", {message.path}, client_.lineToClient(message.line)};
  if (message.column > 0) output.column = message.column - 1 + client_.origins.column;
  client_.send(output);
}

Task<> EventSender::programOutput(std::string text) {
  client_.send(dap::Output{"stdout", std::move(text)});
  return client_.ready();
}

void EventSender::failed(const std::string& cause) {
  // The category is not "important", because dap-mode shows only stdout and stderr.
  client_.send(dap::Output{"stderr", "cudap: " + cause + "\n"});
}

void EventSender::ended(std::optional<int> exitCode) {
  if (skipsEnd_) return;
  if (exitCode) notice("The program exited with code " + std::to_string(*exitCode) + ".");
  if (exitCode) client_.send(dap::Exited{*exitCode});
  client_.send(dap::Terminated());
}

}  // namespace cudap::handlers
