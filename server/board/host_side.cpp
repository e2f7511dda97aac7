#include "server/board/host_side.hpp"

#include <fmt/core.h>

#include "scripts/bridge.hpp"
#include "server/board/script.hpp"

namespace cudap::board {

Task<> HostSide::start() { return guard_.start(machine_, {"KILL"}); }

Task<std::string> HostSide::bridgeTo(std::shared_ptr<transport::Process> server) {
  const transport::Command command =
      scriptCommand(scripts::bridge, "bridge", {guard_.token(), guard_.folder()});
  const auto bridge = co_await machine_.start(command);
  co_await awaitAnswer(*bridge, "bridge");
  spawn(executor_, forward(bridge, server, ""));
  spawn(executor_,
        forward(
            server, bridge,
            "The debugger lost the program. Its server was killed, has crashed or does not start; "
            "check \"serverPath\", and `dmesg` on the board."));
  co_return fmt::format("cat {0}/from-server & exec cat >{0}/to-server", guard_.folder());
}

Task<> HostSide::forward(std::shared_ptr<transport::Process> from,
                         std::shared_ptr<transport::Process> to, std::string cause) {
  try {
    for (;;) {
      std::string bytes = co_await from->read();
      if (bytes.empty()) break;
      co_await to->write(std::move(bytes));
    }
  } catch (const transport::Error&) {
    co_return;  // The board's guard reports a lost link.
  }
  if (!cause.empty()) onLost_(cause);
}

Task<> HostSide::release() {
  co_await guard_.finish();
  machine_.close();
}

}  // namespace cudap::board
