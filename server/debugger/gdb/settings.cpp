#include "server/debugger/gdb/settings.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include <fmt/core.h>

#include "mi/cli_output/values.hpp"

namespace cudap::debugger {
namespace {

using mi::Command;

struct Setting {
  /// Says when the user's value is in force.
  enum class Use { Everywhere, InCommands, Refused };

  const char* name;
  /// This is cudap's value, or gdb's default if the user's value holds everywhere.
  const char* value;
  Use use = Use::InCommands;
};
using SettingUse = Setting::Use;

constexpr const char* usualValueSize = "65536";

/// Failures are ignored, since a gdb that lacks one of these settings does not need it.
constexpr auto guardedSettings = std::to_array<Setting>({
    {"input-radix", "0xa"},  // It is first, since it decides how the others' numbers are read.
    {"output-radix", "10"},
    {"language", "auto"},
    {"confirm", "off"},
    {"height", "0"},
    {"width", "0"},
    {"verbose", "off"},
    {"trace-commands", "off"},
    {"multiple-symbols", "all"},
    {"max-user-call-depth", "1024"},
    {"max-value-size", usualValueSize},
    {"may-write-memory", "on"},
    {"may-call-functions", "on"},
    {"backtrace limit", "0"},
    {"breakpoint pending", "on"},
    {"print address", "on"},
    {"print array", "off"},
    {"print array-indexes", "off"},
    {"print asm-demangle", "on"},
    {"print demangle", "on"},
    {"print entry-values", "default"},
    {"print frame-arguments", "none"},
    {"print max-depth", "20"},
    {"print max-symbolic-offset", "0"},
    {"print null-stop", "off"},
    {"print pretty", "off"},
    {"print static-members", "off"},
    {"print symbol-filename", "off"},
    {"print union", "on"},

    {"mi-async", "off", SettingUse::Refused},  // Queries are queued after a step.
    {"non-stop", "off", SettingUse::Refused},
    {"unwindonsignal", "on", SettingUse::Refused},
    {"startup-with-shell", "on", SettingUse::Refused},
    {"dprintf-style", "gdb", SettingUse::Refused},
    {"logging redirect", "off", SettingUse::Refused},

    {"print elements", "200", SettingUse::Everywhere},
    {"print characters", "elements", SettingUse::Everywhere},
    {"print repeats", "10", SettingUse::Everywhere},
    {"detach-on-fork", "on", SettingUse::Everywhere},
    {"solib-search-path", "", SettingUse::Everywhere},
});

}  // namespace

void Settings::applyOwnValues() {
  for (const Setting& setting : guardedSettings) {
    if (setting.use != SettingUse::Everywhere) gdb_.send(Command::set(setting.name, setting.value));
  }
}

void Settings::applyUserValues() {
  hasAppliedUserValues_ = true;
  for (const Setting& setting : std::views::reverse(guardedSettings)) {
    if (setting.use == SettingUse::InCommands && userValues_.contains(setting.name))
      gdb_.send(Command::set(setting.name, userValues_.at(setting.name)));
  }
}

void Settings::captureUserValues() {
  shown_.clear();
  for (const Setting& setting : guardedSettings)
    shown_.push_back(gdb_.send(Command("-gdb-show", setting.name)));
  applyOwnValues();
}

Task<std::string> Settings::awaitUserValues() {
  const std::vector<Reply> shown = std::exchange(shown_, {});
  std::string text;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    co_await shown[i].arrival();
    const Setting& setting = guardedSettings.at(i);
    const mi::Value* value = shown[i].results().find("value");
    if (value == nullptr || (!hasAppliedUserValues_ && value->text == setting.value)) continue;
    userValues_[setting.name] = value->text;
    if (setting.use != SettingUse::Refused || value->text == setting.value) continue;
    text += fmt::format("{}cudap cannot work with `set {} {}`, so it stays `{}`.",
                        text.empty() ? "" : "\n", setting.name, value->text, setting.value);
  }
  // Otherwise gdb holds a forked child still, and its parent waits for it for ever.
  if (keepsForkedChildren()) gdb_.send(Command::set("schedule-multiple", "on"));
  co_return text;
}

void Settings::limitPrinting(bool byPrinters) {
  gdb_.send(Command::set("print elements", "16"));
  // Before GDB 14, strings have no limit of their own.
  if (userValue("print characters") == "elements")
    gdb_.send(Command::set("print characters", userValue("print elements")));
  if (byPrinters) gdb_.send(Command::set("print max-depth", "2"));
}

void Settings::printWhole(int length) {
  for (const char* name : {"print elements", "print characters"})
    gdb_.send(Command::set(name, std::to_string(length)));
  gdb_.send(Command::set("print repeats", "unlimited"));
  gdb_.send(Command::set("max-value-size", std::to_string(length * sizeof(wchar_t))));
}

void Settings::allowLargeValues(bool allowed) {
  // gdb aborts if it cannot get the memory, so there is still a limit.
  gdb_.send(Command::set("max-value-size", allowed ? std::to_string(256 << 20) : usualValueSize));
}

int Settings::textLimit() const {
  const std::string characters = userValue("print characters");
  const int limit =
      mi::integerOf(characters == "elements" ? userValue("print elements") : characters)
          .value_or(0);
  // So many wide characters are within `max-value-size`.
  constexpr int most = 16'000;
  return limit > 0 ? std::min(limit, most) : most;
}

void Settings::unlimitPrinting(bool wasWhole) {
  if (wasWhole) {
    gdb_.send(Command::set("print repeats", userValue("print repeats")));
    allowLargeValues(false);
  }
  for (const char* name : {"print elements", "print characters"})
    gdb_.send(Command::set(name, userValue(name)));
  gdb_.send(Command::set("print max-depth", "20"));
}

std::string Settings::userValue(const std::string& name) const {
  if (const auto known = userValues_.find(name); known != userValues_.end()) return known->second;
  return std::ranges::find(guardedSettings, name, &Setting::name)->value;
}

}  // namespace cudap::debugger
