#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "mi/command.hpp"
#include "server/debugger/console/model.hpp"
#include "server/debugger/execution/model.hpp"
#include "server/debugger/gdb/stop_cache.hpp"

// Reads what users type in the debug console.
namespace cudap::debugger {

/// Whether the text is `cuda …` or `info cuda …`, which no expression looks like.
bool isCudaCommand(std::string_view typed);

/// Returns such a command, or the gdb command after `-exec ` or a backtick. Returns nothing for an
/// expression.
std::optional<std::string> gdbCommandIn(std::string_view typed);

/// Whether a text with no prefix, which has failed as an expression, may be run as a command. One
/// that could be about a variable that is out of scope, such as `n` or `step + 1`, must not move or
/// change the program.
bool mayBeBareCommand(std::string_view typed);

struct ConsoleCommand {
  /// This is set for a plain step or continue, which cudap carries out as it does the editor's.
  std::optional<ResumeKind> kind;
  Granularity granularity = Granularity::Line;
  /// Whether it is known to run the program.
  bool resumes = false;
  mi::Command command;
};

/// Limits a command that acts on breakpoints to those with these numbers, and throws an Error if it
/// names another. Any other command is returned unchanged.
std::string restrictToBreakpoints(const std::string& line, const std::set<int>& numbers);

/// Throws an Error for a command that would take gdb or the program out of cudap's hands.
ConsoleCommand parseConsoleCommand(const std::string& line);

/// Returns what the command printed and warned of, or throws its failure.
std::string outputOf(const Reply& reply);

/// Returns the completions for the end of `typed`.
Task<Completions> complete(StopCache& cache, Context context, std::string typed);

}  // namespace cudap::debugger
