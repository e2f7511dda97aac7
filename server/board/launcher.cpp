#include "server/board/launcher.hpp"

#include <fmt/core.h>

#include "transport/shell.hpp"

namespace cudap::board {

using transport::shellQuote;

std::string launcherScript(const config::Launch& launch, const Layout& layout,
                           const std::string& terminal, const std::string& token) {
  // gdb counts the execs on the way to the program, so built-ins must do everything: no `env`.
  // LINES and COLUMNS are gdb's own.
  std::string script = fmt::format(
      "exec </dev/null >{} 2>&1\n"
      "cd {} || exit\n"
      "SHELL=$CUDAP_SHELL CUDAP_RUN={}:program\n"
      "unset CUDAP_SHELL LINES COLUMNS\n",
      shellQuote(terminal), shellQuote(layout.cwd), token);
  for (const auto& [name, value] : launch.env) {
    script += value ? fmt::format("export {}={}\n", name, shellQuote(*value))
                    : fmt::format("unset {}\n", name);
  }
  return script +
         fmt::format("exec {} {}\n", shellQuote(layout.program), transport::shellJoin(launch.args));
}

}  // namespace cudap::board
