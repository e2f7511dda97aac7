#include "server/requests/events.hpp"

#include "dap/events.hpp"

namespace cudap::requests {
namespace {

const char* nameOf(debugger::Stop::Reason reason) {
  using Reason = debugger::Stop::Reason;
  switch (reason) {
    case Reason::Entry:
      return "entry";
    case Reason::Breakpoint:
      return "breakpoint";
    case Reason::Step:
      return "step";
    case Reason::Pause:
      return "pause";
    case Reason::Fault:
      break;
  }
  return "exception";
}

}  // namespace

void Events::stopped(const debugger::Stop& stop) {
  editor_.send(dap::Stopped{nameOf(stop.reason), stop.thread, stop.description, stop.breakpoints});
}

void Events::threadStarted(int id) { editor_.send(dap::ThreadChanged{"started", id}); }

void Events::threadExited(int id) { editor_.send(dap::ThreadChanged{"exited", id}); }

void Events::breakpointChanged(const debugger::Breakpoint& breakpoint) {
  editor_.send(dap::BreakpointChanged{toDap(breakpoint, editor_)});
}

void Events::notice(const std::string& text) { editor_.send(dap::Output{"console", text + "\n"}); }

Task<> Events::programOutput(std::string text) {
  editor_.send(dap::Output{"stdout", std::move(text)});
  return editor_.ready();
}

void Events::failed(const std::string& cause) {
  // Not "important": dap-mode shows only stdout and stderr.
  editor_.send(dap::Output{"stderr", "cudap: " + cause + "\n"});
}

void Events::ended(std::optional<int> exitCode) {
  if (exitCode) editor_.send(dap::Exited{*exitCode});
  editor_.send(dap::Terminated());
}

dap::Breakpoint toDap(const debugger::Breakpoint& breakpoint, const Editor& editor) {
  using State = debugger::Breakpoint::State;
  const bool placed = breakpoint.state == State::Placed;
  const char* reason = breakpoint.state == State::Pending ? "pending" : "failed";
  return {breakpoint.id,
          placed,
          editor.lineToEditor(breakpoint.line),
          breakpoint.path,
          breakpoint.message,
          placed ? "" : reason};
}

}  // namespace cudap::requests
