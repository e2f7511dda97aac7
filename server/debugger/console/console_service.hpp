#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "server/debugger/console/model.hpp"
#include "server/support/async/task.hpp"

namespace cudap::debugger {

class UserBreakpoints;
struct ConsoleCommand;
struct Context;
class ExecutionService;
class ExecutionState;
class GdbClient;
class InferiorCalls;
class Reply;
class Settings;
class Stacks;
class StopCache;
class StopReporter;

/// Runs the gdb commands of the debug console, and keeps the editor in step with what they do.
class ConsoleService {
 public:
  ConsoleService(GdbClient& gdb, Settings& settings, StopCache& cache, ExecutionState& state,
                 InferiorCalls& calls, ExecutionService& execution, StopReporter& reporter,
                 Stacks& stacks, UserBreakpoints& breakpoints)
      : gdb_(gdb),
        settings_(settings),
        cache_(cache),
        state_(state),
        calls_(calls),
        execution_(execution),
        reporter_(reporter),
        stacks_(stacks),
        breakpoints_(breakpoints) {}

  /// Whether the console's input is a gdb command, and not an expression or the program's input.
  [[nodiscard]] bool isCommand(std::string_view typed) const;
  /// Returns the command's output. This is allowed while the program runs. If `cancellation` is
  /// requested, the command is interrupted.
  Task<std::string> run(std::string typed, std::optional<int> frameId,
                        std::stop_token cancellation);
  /// Runs a text that has failed as an expression, if it is a command that lacks only its prefix.
  Task<std::optional<std::string>> tryAsCommand(std::string typed, std::optional<int> frameId,
                                                std::stop_token cancellation);
  Task<Completions> complete(std::string typed, std::optional<int> frameId);

 private:
  Task<std::string> runInPrivateStop(const ConsoleCommand& parsed, std::stop_token cancellation);
  Task<std::string> runAtStop(const ConsoleCommand& parsed, const Context& context,
                              std::stop_token cancellation);
  /// Sends the command under the user's settings, unless it resumes the program.
  Reply send(const ConsoleCommand& parsed);

  GdbClient& gdb_;
  Settings& settings_;
  StopCache& cache_;
  ExecutionState& state_;
  InferiorCalls& calls_;
  ExecutionService& execution_;
  StopReporter& reporter_;
  Stacks& stacks_;
  UserBreakpoints& breakpoints_;
};

}  // namespace cudap::debugger
