#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/support/async/task.hpp"
#include "server/support/scope_exit.hpp"
#include "transport/pipe.hpp"

// These work on the terminal that cudap itself runs in, if there is one.
namespace cudap::transport {

bool inputIsTerminal();
bool outputGoesToTerminal();
bool errorsGoToTerminal();
/// Whether standard output and standard error are one file or pipe, as after `2>&1`.
bool errorsGoToOutput();

/// Writes the whole text to standard error, even if a Pipe on the same terminal has made that
/// non-blocking.
void printError(std::string_view text);

/// Waits for a line of standard input, and returns it without its end.
std::optional<std::string> readTypedLine();

/// Opens standard input, output or error, by its descriptor. Closing the result leaves that open.
std::unique_ptr<Pipe> openStandardStream(const Executor& executor, int descriptor);
/// Opens the terminal of standard input, or else of standard error. Returns null if neither is one.
std::unique_ptr<Pipe> openTerminal(const Executor& executor);

/// Returns the signals with which the user or the system asks cudap to end.
std::vector<int> terminationSignals();
/// Returns the signal that comes when the terminal's size changes, or 0 if there is none.
int resizeSignal();
/// Makes a write to a closed pipe fail, and not end the process.
void ignoreBrokenPipes();

struct TerminalSize {
  int columns = 80;
  int rows = 24;

  bool operator==(const TerminalSize&) const = default;
};
TerminalSize terminalSize();

/// Puts the terminal in raw mode until the result is destroyed.
ScopeExit makeTerminalRaw();

/// Turns the terminal's echo off until the result is destroyed.
ScopeExit disableEcho();

}  // namespace cudap::transport
