#include "server/board/process/editor_terminal.hpp"

#include <sstream>

#include <fmt/core.h>

#include "server/support/async/mutex.hpp"
#include "server/support/async/timer.hpp"
#include "server/support/error.hpp"
#include "server/support/scope_exit.hpp"
#include "transport/crypto.hpp"
#include "transport/local/system/system.hpp"
#include "transport/local/tty.hpp"

namespace cudap::board {
namespace {

struct Keyboard {
  std::unique_ptr<transport::Pipe> keys;
  std::unique_ptr<transport::Pipe> adapter;
  Mutex writing;

  Task<> send(std::string line) {
    const ScopeExit turn = co_await writing.lock();
    co_await adapter->write(line + '\n');
  }
};

Task<> sendKeys(std::shared_ptr<Keyboard> keyboard) {
  for (;;) {
    const std::string keys = co_await keyboard->keys->read();
    if (keys.empty()) co_return;
    co_await keyboard->send("keys " + transport::toBase64(keys));
  }
}

Task<> sendSizes(transport::EventLoop& loop, std::shared_ptr<Keyboard> keyboard) {
  for (bool changed = true; changed;) {
    const transport::TerminalSize size = transport::terminalSize();
    co_await keyboard->send(fmt::format("size {} {}", size.columns, size.rows));
    changed = co_await loop.resized();
  }
}

}  // namespace

Task<std::string> EditorTerminal::open(Opener opener, Terminal& program) {
  listener_.emplace(tasks_.executor());
  const auto giveUp =
      std::make_shared<std::function<void(const std::string&)>>([this](const std::string& cause) {
        failure_ = cause;
        close();
      });
  const Timer deadline(tasks_.executor(), std::chrono::seconds(60),
                       [&] { (*giveUp)("`cudap terminal` did not start there within 60 s"); });
  // The editor may respond when this object is long gone.
  opener(listener_->path(), [weak = std::weak_ptr(giveUp)](const std::string& cause) {
    if (const auto waiting = weak.lock()) (*waiting)(cause);
  });
  pipe_ = co_await listener_->accept();
  listener_->close();
  std::optional<std::string> greeting;
  if (pipe_) greeting = co_await lines_.upTo('\n');
  if (!greeting) {
    throw Error(Error::Kind::Configuration,
                fmt::format("The editor opened no terminal: {}.", failure_),
                R"(Set "console" to "internalConsole".)");
  }
  tasks_.spawn(relay(program));
  co_return greeting->substr(greeting->find(' ') + 1);
}

Task<bool> EditorTerminal::show(std::string output) {
  if (!pipe_) co_return false;
  co_return co_await pipe_->write(std::move(output));
}

void EditorTerminal::close() {
  if (listener_) listener_->close();
  if (pipe_) pipe_->close();
}

Task<> EditorTerminal::relay(Terminal& program) {
  try {
    for (;;) {
      const std::optional<std::string> line = co_await lines_.upTo('\n');
      if (!line) co_return;
      std::istringstream words(*line);
      std::string kind;
      std::string keys;
      transport::TerminalSize size;
      words >> kind;
      const bool typed = kind == "keys" && words >> keys;
      const bool resized = kind == "size" && words >> size.columns >> size.rows;
      if (typed) co_await program.type(transport::fromBase64(keys));
      if (resized) program.resize(size.columns, size.rows);
    }
  } catch (const Error&) {
    co_return;  // The agent's client reports a lost link.
  }
}

Task<> joinProgramTerminal(transport::EventLoop& loop, std::string socket) {
  const auto keyboard = std::make_shared<Keyboard>();
  keyboard->adapter = transport::connectToSocket(loop.executor(), socket);
  keyboard->keys = loop.standardInput();
  const std::unique_ptr<transport::Pipe> screen = loop.standardOutput();
  const ScopeExit restore = transport::makeTerminalRaw();
  loop.onTermination([keyboard] { keyboard->adapter->close(); });

  co_await keyboard->send("term " + transport::environmentValue("TERM"));
  spawn(loop.executor(), sendSizes(loop, keyboard));
  spawn(loop.executor(), sendKeys(keyboard));
  for (;;) {
    std::string output = co_await keyboard->adapter->read();
    if (output.empty()) break;
    co_await screen->write(std::move(output));
  }
  keyboard->keys->close();
}

}  // namespace cudap::board
