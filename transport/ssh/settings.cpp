#include "transport/ssh/settings.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include <fmt/core.h>

#include "transport/local/local_machine.hpp"
#include "transport/local/local_socket.hpp"
#include "transport/local/system/system.hpp"

namespace cudap::transport::ssh {
namespace {

/// Windows' ssh writes this in place of the folder of the system's settings.
constexpr std::string_view programData = "__PROGRAMDATA__";

bool startsPath(const std::string& text) {
  return text.starts_with('~') || text.starts_with(programData) ||
         rootLengthOf(genericSpelling(text)) > 0;
}

class Options {
 public:
  explicit Options(std::string_view output) {
    std::istringstream lines{std::string(output)};
    for (std::string name, value; lines >> name && std::getline(lines, value);) {
      if (value.ends_with('\r')) value.pop_back();
      if (!value.empty()) values_[name].push_back(value.substr(1));
    }
  }

  [[nodiscard]] std::vector<std::string> all(const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? std::vector<std::string>() : found->second;
  }

  /// "none" is how OpenSSH spells an empty value.
  std::string operator[](const std::string& name) const {
    const std::vector<std::string> values = all(name);
    return values.empty() || values.front() == "none" ? "" : values.front();
  }

  /// `ssh -G` leaves `~`, `${NAME}` and `%` tokens in some paths. A shell line's variables
  /// are left to the shell.
  [[nodiscard]] std::string expand(const std::string& path, bool variables = true) const {
    const std::map<char, std::string> tokens = {
        {'%', "%"},
        {'d', expandHome("~")},
        {'h', (*this)["hostname"]},
        {'k', (*this)[all("hostkeyalias").empty() ? "host" : "hostkeyalias"]},
        {'l', hostName()},
        {'n', (*this)["host"]},
        {'p', (*this)["port"]},
        {'r', (*this)["user"]},
        {'u', userName()}};
    std::string result;
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (path[i] == '%' && tokens.contains(path[i + 1])) {
        result += tokens.at(path[++i]);
      } else if (variables && path.compare(i, 2, "${") == 0 &&
                 path.find('}', i) != std::string::npos) {
        const std::size_t end = path.find('}', i);
        result += environmentValue(path.substr(i + 2, end - i - 2));
        i = end;
      } else {
        result += path[i];
      }
    }
    return expandHome(result);
  }

  [[nodiscard]] std::string file(const std::string& path) const {
    return genericSpelling(path.starts_with(programData)
                               ? environmentValue("ProgramData") + path.substr(programData.size())
                               : expand(path));
  }

  /// ssh prints the list unquoted, so a space separates two paths only if a root or ~ follows it.
  [[nodiscard]] std::vector<std::string> paths(const std::string& name) const {
    const std::string list = (*this)[name];
    std::vector<std::string> result;
    for (std::size_t start = 0; start < list.size();) {
      std::size_t end = list.find(' ', start);
      while (end != std::string::npos && !startsPath(list.substr(end + 1)))
        end = list.find(' ', end + 1);
      end = std::min(end, list.size());
      result.push_back(file(list.substr(start, end - start)));
      start = end + 1;
    }
    return result;
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

std::string agentSocketOf(const Options& options) {
  const std::string agent = options["identityagent"];
  if (options.all("identityagent").empty() || agent == "SSH_AUTH_SOCK") {
    const std::string chosen = environmentValue("SSH_AUTH_SOCK");
    return chosen.empty() ? defaultAgentSocket() : chosen;
  }
  if (agent.starts_with('$') && !agent.starts_with("${")) return environmentValue(agent.substr(1));
  return options.expand(agent);
}

Settings::UnknownKeys unknownKeysOf(const std::string& strictness) {
  if (strictness == "true" || strictness == "yes") return Settings::UnknownKeys::Refuse;
  if (strictness == "false" || strictness == "no" || strictness == "accept-new") {
    return Settings::UnknownKeys::Accept;
  }
  return Settings::UnknownKeys::Ask;
}

/// Returns the last host of a list of `[ssh://][user@]host[:port]`, with those before it as its
/// jump hosts.
Destination parseLastJump(const std::string& list) {
  Destination jump;
  const std::size_t comma = list.rfind(',');
  if (comma != std::string::npos) jump.jumps = list.substr(0, comma);
  std::string last = list.substr(comma + 1);
  if (last.starts_with("ssh://")) last.erase(0, std::string_view("ssh://").size());
  if (const std::size_t at = last.rfind('@'); at != std::string::npos) {
    jump.user = last.substr(0, at);
    last.erase(0, at + 1);
  }
  const std::size_t colon = last.find(':', last.starts_with('[') ? last.find(']') : 0);
  if (colon != std::string::npos) jump.port = std::stoi(last.substr(colon + 1));
  jump.host = last.substr(0, colon);
  std::erase_if(jump.host, [](char c) { return c == '[' || c == ']'; });
  return jump;
}

std::vector<std::string> argumentsFor(const Destination& destination) {
  std::vector<std::string> arguments;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) arguments.insert(arguments.end(), {flag, value});
  };
  add("-F", destination.configFile);
  add("-i", destination.identityFile);
  add("-J", destination.jumps);
  add("-l", destination.user);
  add("-p", destination.port ? std::to_string(*destination.port) : "");
  return arguments;
}

/// Words are quoted only where they need it, since people read this command.
std::string sshCommandFor(const Destination& destination) {
  std::vector<std::string> words = argumentsFor(destination);
  words.push_back(destination.host);
  std::string line = "ssh";
  for (const std::string& word : words) {
    const bool plain = std::ranges::all_of(word, [](unsigned char c) {
      return std::isalnum(c) != 0 ||
             std::string_view("-_./:@").find(static_cast<char>(c)) != std::string_view::npos;
    });
    line += " " + (plain ? word : quotedForUser(word));
  }
  return line;
}

}  // namespace

Settings parseSettings(std::string_view output) {
  const Options options(output);
  Settings settings;
  if (!options["proxyjump"].empty()) settings.jumpHost = parseLastJump(options["proxyjump"]);
  settings.proxyCommand = options.expand(options["proxycommand"], /*variables=*/false);
  settings.host = options["hostname"];
  settings.port = options["port"];
  settings.user = options["user"];
  if (const long timeout = std::strtol(options["connecttimeout"].c_str(), nullptr, 10);
      timeout > 0) {
    settings.connectTimeout = std::chrono::seconds(timeout);
  }

  for (const std::string& file : options.all("identityfile")) {
    settings.identityFiles.push_back(options.file(file));
  }
  settings.identitiesOnly = options["identitiesonly"] == "yes";
  settings.agentSocket = agentSocketOf(options);

  const std::string preferred = options["preferredauthentications"];
  const auto allowed = [&](const char* option, const char* method) {
    return options[option] != "no" && options[option] != "false" &&
           (preferred.empty() || preferred.find(method) != std::string::npos);
  };
  settings.usesKeys = allowed("pubkeyauthentication", "publickey");
  settings.usesPassword = allowed("passwordauthentication", "password");
  settings.usesKeyboardInteractive =
      allowed("kbdinteractiveauthentication", "keyboard-interactive");
  settings.batchMode = options["batchmode"] == "yes";
  if (const std::string tries = options["numberofpasswordprompts"]; !tries.empty()) {
    settings.tries = std::stoi(tries);
  }

  settings.knownAs = options["hostkeyalias"];
  if (settings.knownAs.empty()) {
    settings.knownAs = settings.port == "22" ? settings.host
                                             : fmt::format("[{}]:{}", settings.host, settings.port);
  }
  settings.userKnownHosts = options.paths("userknownhostsfile");
  settings.globalKnownHosts = options.paths("globalknownhostsfile");
  settings.hashKnownHosts = options["hashknownhosts"] == "yes";
  settings.unknownKeys = unknownKeysOf(options["stricthostkeychecking"]);
  return settings;
}

Task<Settings> resolve(Machine& local, Destination destination) {
  Command command;
  command.argv = argumentsFor(destination);
  command.argv.insert(command.argv.begin(), {"ssh", "-G", "-T"});
  command.argv.insert(command.argv.end(), {"--", destination.host});
  const CommandResult result = co_await run(local, command, std::chrono::seconds(10));
  if (result.status != 0) {
    throw Error(
        Error::Kind::Board,
        fmt::format("ssh cannot work out how to reach {}:\n{}", destination.host, result.output),
        "Correct \"board\" or the SSH configuration.");
  }
  Settings settings = parseSettings(result.output);
  settings.sshCommand = sshCommandFor(destination);
  settings.isJumpHost = destination.jumpDepth > 0;
  if (!settings.jumpHost) co_return settings;

  constexpr int maxJumps = 8;
  if (destination.jumpDepth == maxJumps) {
    throw Error(
        Error::Kind::Board,
        fmt::format("ProxyJump leads through over {} hosts, or in a circle.", maxJumps),
        fmt::format("Set `ProxyJump none` for {} in the SSH configuration.", destination.host));
  }
  settings.jumpHost->configFile = destination.configFile;
  settings.jumpHost->jumpDepth = destination.jumpDepth + 1;
  co_return settings;
}

}  // namespace cudap::transport::ssh
