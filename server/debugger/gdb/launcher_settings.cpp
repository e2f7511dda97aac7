#include "server/debugger/gdb/launcher_settings.hpp"

#include <array>

#include <fmt/core.h>

namespace cudap::debugger {
namespace {

using mi::Command;

/// Each has the way to get its effect.
constexpr auto overriddenSettings = std::to_array<std::pair<const char*, const char*>>({
    {"args", R"(Use "args".)"},
    {"cwd", R"(Use "cwd".)"},
    {"inferior-tty", R"(Use "console" or "stdin".)"},
    {"exec-wrapper", R"(Use "env" or "setup", or start the program yourself and attach.)"},
    {"remote exec-file", R"(Use "boardProgram".)"},
});

}  // namespace

LauncherSettings::LauncherSettings(GdbClient& gdb, const config::Launch& launch)
    : gdb_(gdb), decided_(launch.env) {
  // The launcher takes back what gdb and its start have done to these.
  for (const char* name : {"PATH", "SHELL", "LINES", "COLUMNS", "PYTHONUNBUFFERED"})
    decided_.emplace(name, std::nullopt);
  for (const auto& [name, value] : decided_)
    gdb_.send(Command::console("unset environment " + name));
}

void LauncherSettings::capture() {
  for (const auto& [name, value] : decided_)
    variables_.push_back(gdb_.send(Command::console("show environment " + name)));
  for (const auto& [name, fix] : overriddenSettings) {
    settings_.push_back(gdb_.send(Command("-gdb-show", name)));
    gdb_.send(Command::set(name, ""));
  }
}

void LauncherSettings::report(EventSink& sink) const {
  auto shown = variables_.begin();
  for (const auto& [name, value] : decided_) {
    const std::string text = (shown++)->console();
    const std::string start = name + " = ";
    const std::size_t at = text.find(start);
    if (at == std::string::npos || (value && text.substr(at) == start + *value + "\n")) continue;
    sink.notice(fmt::format(
        R"(The value that a gdb command gave {} does not reach the program. Use "env".)", name));
  }
  for (std::size_t i = 0; i < settings_.size(); ++i) {
    if (settings_[i].results()["value"].text.empty()) continue;
    const auto& [name, fix] = overriddenSettings.at(i);
    sink.notice(
        fmt::format("gdb's `set {}` has no effect, since cudap starts the program. {}", name, fix));
  }
}

}  // namespace cudap::debugger
