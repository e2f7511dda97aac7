#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/debugger/event_sink.hpp"
#include "server/support/build_message.hpp"

namespace cudap::session {

/// Receives all that the user should see of a session.
class SessionEvents : public debugger::EventSink {
 public:
  /// Gets what a launch is doing, and how far it is if that is known.
  virtual void progress(const std::string& doing, std::optional<int> percent) = 0;
  virtual void buildOutput(const BuildMessage& message) { notice(message.text); }
  /// Must have `cudap terminal SOCKET` run in a terminal, or call `failed` with the cause.
  virtual void openTerminal(const std::string& socket,
                            std::function<void(const std::string&)> failed) = 0;
  /// A child of the program is held until `Session::attachToChild` or `Session::releaseChild`.
  virtual void childWaits(int id, const std::string& name) = 0;
  /// The program is held up until the task ends.
  virtual Task<> programOutput(std::string text) = 0;
  /// Gets why the run ends, when neither the user nor the program ended it.
  virtual void failed(const std::string& cause) = 0;
  /// This is the last event. All output has been passed on, and the board is clean.
  virtual void ended(std::optional<int> exitCode) = 0;
};

/// Receives the events of a session that has no editor, and ignores those of the debugger's views.
class HeadlessSessionEvents : public SessionEvents {
 public:
  void continued(int /*thread*/) override {}
  void threadStarted(int /*id*/) override {}
  void threadExited(int /*id*/) override {}
  void breakpointChanged(const debugger::Breakpoint& /*breakpoint*/,
                         debugger::Breakpoint::Change /*change*/) override {}
  void focusChanged(const std::optional<debugger::GpuFocus>& /*focus*/) override {}
  void childWaits(int /*id*/, const std::string& /*name*/) override {}
  Task<> awaitOutputDrained() override { co_return; }
  void openTerminal(const std::string& /*socket*/,
                    std::function<void(const std::string&)> failed) override {
    failed("there is no editor");
  }
};

}  // namespace cudap::session
