#include "transport/local/tty.hpp"

#include <csignal>

#include <io.h>

#include "transport/local/windows/streams.hpp"

namespace cudap::transport {
namespace {

/// `_isatty` would take NUL for a console too.
bool isConsole(DWORD standardHandle) {
  DWORD mode = 0;
  return ::GetConsoleMode(::GetStdHandle(standardHandle), &mode) != 0;
}

Handle openConsole(const wchar_t* name) {
  return ownHandle(::CreateFileW(name, GENERIC_READ | GENERIC_WRITE,
                                 FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0,
                                 nullptr));
}

ScopeExit changeConsole(const wchar_t* name, DWORD clear, DWORD set) {
  const std::shared_ptr<void> console = openConsole(name);
  DWORD before = 0;
  if (::GetConsoleMode(console.get(), &before) == 0) return ScopeExit(nullptr);
  ::SetConsoleMode(console.get(), (before & ~clear) | set);
  return ScopeExit([console, before] { ::SetConsoleMode(console.get(), before); });
}

}  // namespace

bool inputIsTerminal() { return isConsole(STD_INPUT_HANDLE); }

bool outputGoesToTerminal() { return isConsole(STD_OUTPUT_HANDLE); }

bool errorsGoToTerminal() { return isConsole(STD_ERROR_HANDLE); }

bool errorsGoToOutput() {
  if (outputGoesToTerminal()) return errorsGoToTerminal();
  // Only kernelbase.dll has this function, and mingw-w64 links that to no program by default.
  static const auto compare =
      reinterpret_cast<BOOL(WINAPI*)(HANDLE, HANDLE)>(reinterpret_cast<void*>(
          ::GetProcAddress(::GetModuleHandleW(L"kernelbase.dll"), "CompareObjectHandles")));
  return compare != nullptr &&
         compare(::GetStdHandle(STD_OUTPUT_HANDLE), ::GetStdHandle(STD_ERROR_HANDLE)) != 0;
}

void printError(std::string_view text) { writeBlocking(::GetStdHandle(STD_ERROR_HANDLE), text); }

std::optional<std::string> readTypedLine() {
  std::string line;
  while (!line.ends_with('\n')) {
    const std::string more = readBlocking(::GetStdHandle(STD_INPUT_HANDLE));
    if (more.empty()) return std::nullopt;
    line += more;
  }
  line.pop_back();
  return line;
}

std::unique_ptr<Pipe> openStandardStream(const Executor& executor, int descriptor) {
  return std::make_unique<Pipe>(executor, ::_dup(descriptor));
}

std::unique_ptr<Pipe> openTerminal(const Executor& /*executor*/) {
  if (!inputIsTerminal() && !errorsGoToTerminal()) return nullptr;
  return blockingPipe(openConsole(L"CONIN$"), openConsole(L"CONOUT$"));
}

std::vector<int> terminationSignals() { return {SIGINT, SIGTERM, SIGBREAK}; }

int resizeSignal() { return 0; }

// Windows has no SIGPIPE.
void ignoreBrokenPipes() {}

TerminalSize terminalSize() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!inputIsTerminal() ||
      ::GetConsoleScreenBufferInfo(openConsole(L"CONOUT$").get(), &screen) == 0)
    return {};
  const SMALL_RECT& window = screen.srWindow;
  return {window.Right - window.Left + 1, window.Bottom - window.Top + 1};
}

ScopeExit makeTerminalRaw() {
  if (!inputIsTerminal()) return ScopeExit(nullptr);
  const auto keys = std::make_shared<ScopeExit>(
      changeConsole(L"CONIN$", ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT | ENABLE_PROCESSED_INPUT,
                    ENABLE_VIRTUAL_TERMINAL_INPUT));
  const auto screen =
      std::make_shared<ScopeExit>(changeConsole(L"CONOUT$", 0, DISABLE_NEWLINE_AUTO_RETURN));
  return ScopeExit([keys, screen] {});
}

ScopeExit disableEcho() { return changeConsole(L"CONIN$", ENABLE_ECHO_INPUT, 0); }

}  // namespace cudap::transport
