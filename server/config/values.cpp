#include "server/config/values.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <filesystem>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "server/config/shell_words.hpp"
#include "server/support/error.hpp"
#include "server/support/signal_names.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

namespace fs = std::filesystem;

bool isHostOrUser(std::string_view name) {
  return !name.empty() && !name.starts_with('-') && std::ranges::none_of(name, [](unsigned char c) {
    return c <= ' ' || contains("'\"`$\\;&<>|(){}[]/", std::string(1, static_cast<char>(c)));
  });
}

std::optional<BoardAddress> parseAddress(std::string_view text) {
  BoardAddress address;
  if (text.starts_with("ssh://")) text.remove_prefix(std::string_view("ssh://").size());
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
    address.user = text.substr(0, at);
    if (!isHostOrUser(address.user) || contains(address.user, ":")) return std::nullopt;
    text.remove_prefix(at + 1);
  }
  // Several colons mean an IPv6 address, which can have a port only after brackets.
  if (contains(text, "]:") || std::ranges::count(text, ':') == 1) {
    const std::string_view digits = text.substr(text.rfind(':') + 1);
    int port = 0;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, port).ptr != end || port < 1 || port > 65535) {
      return std::nullopt;
    }
    address.port = port;
    text.remove_suffix(digits.size() + 1);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  address.host = text;
  return isHostOrUser(text) ? std::optional(address) : std::nullopt;
}

}  // namespace

bool Value::present() const {
  return json().is_string() ? !json().get_ref<const std::string&>().empty() : !json().empty();
}

bool Value::isObject() const { return json().is_object(); }

bool Value::isString() const { return json().is_string(); }

bool Value::isTrue() const { return json() == true; }

bool Value::isFalse() const { return json() == false; }

std::vector<Value> Value::elements() const {
  std::vector<Value> result;
  for (const JsonField& element : JsonField::elements()) result.push_back(Value(element));
  return result;
}

bool Value::boolean() const {
  // An editor's input variables can only give strings.
  if (json() == "true" || json() == "false") return json() == "true";
  return JsonField::boolean(/*fallback=*/false);
}

std::string Value::string() const {
  std::string text = JsonField::string();
  if (text.find('\0') != std::string::npos) refuse("holds a NUL character", "Remove it.");
  return text;
}

std::string Value::word() const {
  return json().is_number() || json().is_boolean() ? json().dump() : string();
}

std::vector<std::string> Value::words() const {
  if (!json().is_array() && !json().empty()) refuseType("an array of strings, or one string");
  std::vector<std::string> result;
  for (const Value& element : elements()) result.push_back(element.word());
  return result;
}

std::string Value::expanded() const {
  std::string text = word();
  if (contains(text, "${")) {
    refuse(fmt::format("holds a variable that the editor did not expand: {}", text),
           "Use one that it knows, or write the value out.");
  }
  return text;
}

std::string Value::shellLine() const {
  std::string text = string();
  std::erase(text, '\r');
  return std::string(trimmed(text));
}

std::string Value::boardPath() const {
  if (string().find_first_of("\r\n") != std::string::npos)
    refuse("holds a line break", "Remove it.");
  return expanded();
}

HostPath Value::localPath() const {
  const std::string typed = boardPath();
  return typed.empty() ? HostPath() : absoluteHostPath(typed);
}

HostPath Value::localFile(const std::string& fix) const {
  HostPath path = localPath();
  if (path.empty()) return path;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) refuse(fmt::format("names {}: {}", path, error.message()), fix);
  if (fs::is_directory(status)) refuse(fmt::format("names {}, which is a folder", path), fix);
  return path;
}

LocalOrBoardPath Value::localOrBoardPath() const {
  std::error_code absent;
  const bool local = fs::is_regular_file(localPath(), absent);
  return {local ? localPath().string() : boardPath(), local};
}

int Value::processId() const {
  // Nsight's picker gives "1234:name".
  const std::string text = expanded();
  const std::string_view digits = trimmed(std::string_view(text).substr(0, text.find(':')));
  int id = 0;
  const char* end = digits.data() + digits.size();
  if (!digits.empty() && (std::from_chars(digits.data(), end, id).ptr != end || id < 1)) {
    refuse(fmt::format("is \"{}\"", text), "Use a process's number, or \"processName\".");
  }
  return id;
}

BoardAddress Value::boardAddress() const {
  const std::string text = string();
  if (contains(text, "${")) {
    refuse("holds a ${...} variable that the editor did not expand",
           "Use one that it knows, or write the value out.");
  }
  const std::optional<BoardAddress> address = parseAddress(trimmed(text));
  // The value is not repeated: people do write user:password@host.
  if (!address) {
    refuse("is not [user@]host[:port] or an SSH alias",
           "Write it like \"nvidia@orin.local\", or leave it out to debug on this machine.");
  }
  return *address;
}

int Value::port() const {
  const std::optional<BoardAddress> address =
      parseAddress("host:" + std::string(trimmed(expanded())));
  if (!address || !address->port) refuse("is not a port", "Use a number from 1 to 65535.");
  return *address->port;
}

std::string Value::variableName() const {
  std::string name = string();
  if (!isShellName(name)) {
    refuse(fmt::format("has the name \"{}\", which a shell cannot set", name),
           "Use letters, digits and _, and no digit first.");
  }
  return name;
}

std::string Value::anySignalName() const {
  std::string name = word();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  return name.starts_with("SIG") ? name.substr(3) : name;
}

std::string Value::signalName() const {
  constexpr std::array known = {"INT", "TERM", "HUP", "QUIT", "USR1", "USR2", "KILL"};
  std::string name = anySignalName();
  if (std::ranges::find(known, name) == known.end()) {
    refuse(fmt::format("is \"{}\"", word()),
           "Use SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2 or SIGKILL.");
  }
  return name;
}

std::vector<std::string> Value::arguments() const {
  if (!json().is_string()) return words();
  std::optional<std::vector<std::string>> split = splitShellWords(string());
  if (!split) refuse("has a quote that is not closed", "Close it, or write an array of strings.");
  return std::move(*split);
}

std::vector<std::string> Value::programArguments(std::vector<std::string>& warnings) const {
  constexpr auto advice = std::to_array<std::pair<const char*, const char*>>({
      {"<", R"(To give the program a file as its input, use "stdin".)"},
      {">|&;", "To redirect its output, use `cudap run` in a shell."},
      {"$`*~", "Write the value out, or use one of the editor's variables."},
  });
  std::vector<std::string> all = arguments();
  std::string special = isString() ? shellSyntaxIn(string()) : "";
  // cppdbg's users write a redirection as elements of the array.
  for (std::size_t i = 0; !isString() && i + 1 < all.size(); ++i) {
    if (all[i] == "<" || all[i] == ">") special += all[i];
  }
  for (const auto& [characters, fix] : advice) {
    const std::size_t at = special.find_first_of(characters);
    if (at == std::string::npos) continue;
    warnings.push_back(
        fmt::format(R"(The {} in "{}" reaches the program as text, since no shell reads it. {})",
                    special[at], path(), fix));
  }
  return all;
}

std::vector<std::string> Value::lines() const {
  return json().is_string() ? std::vector{string()} : words();
}

Environment Value::environment() const {
  Environment variables;
  for (const std::string& name : keys()) {
    variables[Value(name, path()).variableName()] = (*this)[name].optionalWord();
  }
  return variables;
}

std::optional<std::string> Value::optionalWord() const {
  return json().is_null() ? std::nullopt : std::optional(word());
}

SourceMap Value::sourceMap() const {
  SourceMap map;
  for (const std::string& built : keys()) {
    const Value value = (*this)[built];
    if (value.string().empty()) value.refuse("is empty", "Name the folder on this machine.");
    map.add(Value(built, path()).boardPath(), value.localPath());
  }
  return map;
}

std::size_t Value::choice(const std::vector<std::string>& words) const {
  const auto found = std::ranges::find(words, string());
  if (found == words.end()) {
    refuse(fmt::format("is \"{}\"", string()),
           fmt::format("Use \"{}\".", fmt::join(words, "\" or \"")));
  }
  return static_cast<std::size_t>(found - words.begin());
}

std::chrono::milliseconds Value::seconds(int least) const {
  const auto number = nlohmann::json::parse(word(), nullptr, /*allow_exceptions=*/false);
  if (!number.is_number() || number < least || number > 86400) {
    refuse(fmt::format("is not a number of seconds from {} to 86400", least),
           "Correct it, or leave it out.");
  }
  return std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::duration<double>(number.get<double>()));
}

ReconnectSeconds Value::reconnectSeconds() const {
  // A working connection can be silent for up to 3 s.
  const auto read = [](const Value& value) {
    return static_cast<int>(std::chrono::ceil<std::chrono::seconds>(value.seconds(5)).count());
  };
  if (!isObject()) return {read(*this), read(*this)};
  ReconnectSeconds limits;
  for (const std::string& key : keys()) {
    const Value value = (*this)[key];
    if (key != "running" && key != "stopped")
      value.refuse("is unknown", R"(Use "running" or "stopped".)");
    if (value.present()) (key == "running" ? limits.running : limits.stopped) = read(value);
  }
  return limits;
}

AutoResume Value::autoResume() const {
  AutoResume settings;
  if (!json().is_structured()) {
    settings.enabled = boolean();
    return settings;
  }
  for (const std::string& key : keys()) {
    const Value value = (*this)[key];
    if (value.json().is_null()) continue;
    if (key == "rules") {
      for (const Value& rule : value.elements()) settings.rules.push_back(rule.signalRule());
    } else if (key == "interruptAfterSeconds") {
      const auto seconds = nlohmann::json::parse(value.word(), nullptr, /*allow_exceptions=*/false);
      if (!seconds.is_number() || seconds <= 0 || seconds > 86400) {
        value.refuse("is not a number of seconds above 0 and up to 86400",
                     "Correct it, or leave it out.");
      }
      settings.interruptAfterSeconds = seconds.get<double>();
    } else {
      value.refuse("is unknown", R"(Use "rules" or "interruptAfterSeconds".)");
    }
  }
  return settings;
}

SignalRule Value::signalRule() const {
  SignalRule rule;
  for (const std::string& key : keys()) {
    const Value value = (*this)[key];
    if (key == "signal") {
      rule.signal = "SIG" + value.anySignalName();
      if (signalNumber(rule.signal) == 0) {
        value.refuse(fmt::format("is \"{}\"", value.word()),
                     "Use gdb's name of a host signal, such as SIGUSR1 or SIG34.");
      }
    } else if (key == "function") {
      rule.function = value.string();
    } else if (key == "library") {
      rule.library = value.string();
    } else if (key == "action") {
      rule.action = static_cast<SignalRule::Action>(value.choice({"resume", "swallow", "stop"}));
    } else {
      value.refuse("is unknown", R"(Use "signal", "function", "library" or "action".)");
    }
  }
  if (rule.signal.empty() && rule.function.empty() && rule.library.empty()) {
    refuse("matches every stop", R"(Give it a "signal", a "function" or a "library".)");
  }
  return rule;
}

}  // namespace cudap::config
