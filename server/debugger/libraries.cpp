#include "server/debugger/libraries.hpp"

#include <fmt/core.h>

#include "server/common/text.hpp"

namespace cudap::debugger {

using mi::Command;

Task<> Libraries::watch(std::string sysroot) {
  sysroot_ = std::move(sysroot);
  const Reply caught = gdb_.send(Command("-catch-load").argument(""));
  const Reply sections = gdb_.send(Command::console("info files"));
  co_await caught.success();
  co_await sections.arrival();
  catchpoint_ = mi::breakpointOf(caught.results()).number;

  // gdb needs the loader from the start, since that is how it learns of the others.
  for (const std::string_view line : linesOf(sections.console())) {
    if (!line.ends_with(" is .interp")) continue;
    const Reply loader = gdb_.send(Command::console(
        fmt::format(R"(printf "%s", {:#x})", mi::parseAddress(trimmed(line)).value_or(0))));
    co_await loader.success();
    loaded_.push_back(loader.console());
  }
  co_await update();
}

void Libraries::handle(const mi::Record& record) {
  if (catchpoint_ && record.text == "library-loaded")
    loaded_.push_back(record.results["target-name"].text);
}

Task<> Libraries::update() {
  if (loaded_.empty()) co_return;
  std::vector<std::string> paths = std::exchange(loaded_, {});
  co_await supervisor_.provideLibraries(std::move(paths));
  gdb_.send(Command::set("sysroot", sysroot_));  // Setting it makes gdb look for what it lacked.
}

}  // namespace cudap::debugger
