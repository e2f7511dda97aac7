#include "transport/local/tty.hpp"

#include <cerrno>
#include <csignal>
#include <iostream>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

namespace cudap::transport {
namespace {

int terminalDescriptor() { return inputIsTerminal() ? STDIN_FILENO : STDERR_FILENO; }

ScopeExit changeTerminal(int descriptor, void (*change)(termios*)) {
  termios before{};
  if (::tcgetattr(descriptor, &before) != 0) return ScopeExit(nullptr);
  termios after = before;
  change(&after);
  ::tcsetattr(descriptor, TCSANOW, &after);
  return ScopeExit([descriptor, before] { ::tcsetattr(descriptor, TCSANOW, &before); });
}

}  // namespace

bool inputIsTerminal() { return ::isatty(STDIN_FILENO) != 0; }

bool outputGoesToTerminal() { return ::isatty(STDOUT_FILENO) != 0; }

bool errorsGoToOutput() {
  struct stat output {};
  struct stat errors {};
  return ::fstat(STDOUT_FILENO, &output) == 0 && ::fstat(STDERR_FILENO, &errors) == 0 &&
         output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

bool errorsGoToTerminal() { return ::isatty(STDERR_FILENO) != 0; }

void printError(std::string_view text) {
  while (!text.empty()) {
    pollfd writable{STDERR_FILENO, POLLOUT, 0};
    ::poll(&writable, 1, -1);
    const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
    if (written < 0 && errno != EAGAIN && errno != EINTR) return;
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
}

std::optional<std::string> readTypedLine() {
  std::string line;
  return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
}

std::unique_ptr<Pipe> openStandardStream(const Executor& executor, int descriptor) {
  return std::make_unique<Pipe>(executor, ::dup(descriptor));
}

std::unique_ptr<Pipe> openTerminal(const Executor& executor) {
  if (::isatty(terminalDescriptor()) == 0) return nullptr;
  return openStandardStream(executor, terminalDescriptor());
}

std::vector<int> terminationSignals() { return {SIGINT, SIGTERM, SIGHUP}; }

int resizeSignal() { return SIGWINCH; }

void ignoreBrokenPipes() { std::signal(SIGPIPE, SIG_IGN); }

TerminalSize terminalSize() {
  winsize size{};
  if (::ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return {};
  return {size.ws_col, size.ws_row};
}

ScopeExit makeTerminalRaw() { return changeTerminal(STDIN_FILENO, ::cfmakeraw); }

ScopeExit disableEcho() {
  return changeTerminal(terminalDescriptor(),
                        [](termios* modes) { modes->c_lflag &= ~tcflag_t{ECHO}; });
}

}  // namespace cudap::transport
