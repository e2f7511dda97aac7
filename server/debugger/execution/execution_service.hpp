#pragma once

#include <optional>
#include <vector>

#include "server/config/launch.hpp"
#include "server/debugger/execution/model.hpp"
#include "server/debugger/modules/model.hpp"
#include "server/support/async/task.hpp"

namespace cudap::debugger {

class CodeLocations;
struct Context;
class ExecutionController;
class ExecutionState;
class Sources;
class Stacks;
class StopReporter;

/// Resumes, steps and pauses the program.
class ExecutionService {
 public:
  ExecutionService(const config::Launch& launch, ExecutionState& state,
                   ExecutionController& controller, StopReporter& reporter, Stacks& stacks,
                   CodeLocations& locations, Sources& sources)
      : launch_(launch),
        state_(state),
        controller_(controller),
        reporter_(reporter),
        stacks_(stacks),
        locations_(locations),
        sources_(sources) {}

  /// Returns once the program runs. The EventSink hears of the stop after the caller next suspends.
  /// `target` is one of `gotoTargets` for a jump, and may be one of `stepInTargets` for a step in.
  Task<> resume(ResumeKind kind, Granularity granularity, int thread,
                std::optional<int> target = {});
  Task<> resumeFrom(const Context& top, ResumeKind kind, Granularity granularity,
                    std::optional<int> target = {});
  void pause();
  /// As in ExecutionController.
  void restoreConditions();
  /// Whether the editor sees the program as running.
  [[nodiscard]] bool isRunning() const;

  Task<std::vector<CodeLocation>> gotoTargets(const Source& source, int line);
  Task<std::vector<CodeLocation>> stepInTargets(int frameId);

 private:
  const config::Launch& launch_;
  ExecutionState& state_;
  ExecutionController& controller_;
  StopReporter& reporter_;
  Stacks& stacks_;
  CodeLocations& locations_;
  Sources& sources_;
};

}  // namespace cudap::debugger
