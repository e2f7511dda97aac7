#include "server/config/startup_commands.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/config/shell_words.hpp"
#include "server/config/values.hpp"
#include "server/support/text.hpp"

namespace cudap::config {
namespace {

/// Takes the first word of a gdb command.
std::string_view takeCommandWord(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = trimmed(line.substr(word.size()));
  return word;
}

/// gdb takes any prefix of a command that is long enough.
bool abbreviates(std::string_view word, std::string_view command, std::size_t shortest) {
  return word.size() >= shortest && command.starts_with(word);
}

class StartupCommandReader {
 public:
  explicit StartupCommandReader(Launch& launch)
      : launch_(launch), hasArgs_(!launch.args.empty()), hasCwd_(!launch.cwd.empty()) {}

  /// Removes from the text what gdb must not run. Each line keeps its number, for gdb's errors.
  void read(std::string& text) {
    std::string left;
    for (const std::string_view line : linesOf(text))
      left.append(readLine(trimmed(line)) ? line : "").append("\n");
    if (!left.empty() && !text.ends_with('\n')) left.pop_back();
    text = std::move(left);
  }

 private:
  /// Returns whether gdb is to run the line too.
  bool readLine(std::string_view rest) {
    const std::string_view command = takeCommandWord(rest);
    if (isInBlock(command, rest)) return true;
    if (command == "-exec-arguments") return setArguments(rest);
    if (command == "cd" || command == "-environment-cd") {
      warn(fmt::format(R"(`{}` moves only the debugger. "cwd" sets the program's folder.)",
                       command));
      return true;
    }
    const bool sets = command == "set" || command == "-gdb-set";
    if (!sets && !abbreviates(command, "unset", 3)) return true;
    const std::string_view setting = takeCommandWord(rest);
    if (abbreviates(setting, "environment", sets ? 3 : 1))
      return sets ? setVariable(rest) : unsetVariable(rest);
    if (sets && abbreviates(setting, "args", 3)) return setArguments(rest);
    return !sets || !abbreviates(setting, "cwd", 2) || setFolder(rest);
  }

  /// The lines of a block may never run. The debugger's start-up reports what those have set.
  bool isInBlock(std::string_view command, std::string_view rest) {
    const bool opensText =
        abbreviates(command, "document", 3) || (rest.empty() && abbreviates(command, "python", 2));
    if (command == "end" && depth_ > 0) {
      --depth_;
      inText_ = false;
    } else if (!inText_ &&
               (opensText || abbreviates(command, "define", 3) || command == "if" ||
                abbreviates(command, "while", 3) || abbreviates(command, "commands", 4))) {
      ++depth_;
      inText_ = opensText;
    }
    return depth_ > 0;
  }

  /// gdb takes `NAME=value` and `NAME value`, and keeps any quotes.
  bool setVariable(std::string_view text) {
    const std::string name(text.substr(0, text.find_first_of("= \t")));
    text = trimmed(text.substr(name.size()));
    if (text.starts_with('=')) text = trimmed(text.substr(1));
    if (isShellName(name)) launch_.env[name] = text;
    return true;
  }

  bool unsetVariable(std::string_view name) {
    if (name.empty()) {
      warn(
          R"(`unset env` with no name has no effect. Name each variable, or give it null in "env".)");
    } else if (isShellName(name)) {
      launch_.env[std::string(name)] = std::nullopt;
    }
    return !name.empty();
  }

  bool setArguments(std::string_view text) {
    const nlohmann::json typed = text;
    if (hasArgs_) {
      warn(R"(gdb's `set args` has no effect, since "args" wins over it.)");
    } else {
      launch_.args = Value(typed, "set args").programArguments(launch_.warnings);
    }
    return false;
  }

  bool setFolder(std::string_view text) {
    const nlohmann::json typed = text;
    if (hasCwd_) {
      warn(R"(gdb's `set cwd` has no effect, since "cwd" wins over it.)");
    } else {
      launch_.cwd = Value(typed, "set cwd").boardPath();
    }
    return false;
  }

  void warn(std::string text) { launch_.warnings.push_back(std::move(text)); }

  Launch& launch_;
  /// The attributes win, as in Nsight, which sends them last.
  bool hasArgs_;
  bool hasCwd_;
  int depth_ = 0;
  /// Whether the innermost block holds Python or help text, and not commands.
  bool inText_ = false;
};

}  // namespace

void applyStartupCommands(Launch& launch) {
  if (launch.mode != Mode::Launch) return;
  StartupCommandReader reader(launch);
  constexpr std::array options = {"-ex",   "--ex",          "-iex",
                                  "--iex", "-eval-command", "--eval-command"};
  for (std::size_t i = 1; i < launch.debuggerArgs.size(); ++i) {
    if (std::ranges::count(options, launch.debuggerArgs[i - 1]) > 0)
      reader.read(launch.debuggerArgs[i]);
  }
  for (std::string& command : launch.initCommands) reader.read(command);
  for (SetupCommand& command : launch.setupCommands) reader.read(command.text);
  std::erase_if(launch.setupCommands, [](const SetupCommand& each) { return each.text.empty(); });
}

}  // namespace cudap::config
