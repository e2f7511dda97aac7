#pragma once

#include "server/session/backends/gdb.hpp"

namespace cudap::session {

/// gdb attaches to a child that the agent of another session holds at its first instruction.
class ChildBackend final : public GdbBackend {
 public:
  /// `children` must live until the board is released.
  ChildBackend(const Context& context, board::ChildProcesses& children, board::ChildProcess child)
      : GdbBackend(context), children_(children), child_(std::move(child)) {}

  Task<> load(debugger::Debugger& debugger) override;
  Task<> start(debugger::Debugger& debugger, debugger::TargetControl& inferior,
               TaskGroup& tasks) override;
  void onProgramStarted(int pid) override;
  void spareAtEnd() override { board_.watchdog().terminateAtEnd(""); }

 private:
  [[nodiscard]] board::Watchdog::Options watchdogOptions() const override { return {}; }
  Task<> prepareProject() override { return board_.joinParent(child_); }
  Task<std::string> locate(transport::Prompter* /*prompter*/) override {
    co_return board_.paths().debugger;
  }
  Task<> provideTarget() override { co_return; }

  board::ChildProcesses& children_;
  board::ChildProcess child_;
};

}  // namespace cudap::session
