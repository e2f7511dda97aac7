#include "transport/ssh/known_hosts.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "transport/crypto.hpp"
#include "transport/local/local_machine.hpp"
#include "transport/ssh/connection.hpp"
#include "transport/ssh/wire.hpp"

namespace cudap::transport::ssh {
namespace {

namespace fs = std::filesystem;

std::string describe(const std::string& key) {
  const std::string hash = toBase64(Sha256().add(key).finish());
  return fmt::format("{} SHA256:{}", keyTypeOf(key), hash.substr(0, hash.find('=')));
}

std::string hashed(const std::string& name) {
  const std::string salt = randomBytes(20);
  return fmt::format("|1|{}|{}", toBase64(salt), toBase64(hmacSha1(salt, name)));
}

bool lacksFinalNewline(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  char last = '\n';
  file.seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

}  // namespace

Task<KnownHost> KnownHost::lookUp(Machine& local, Settings settings) {
  KnownHost host;
  host.settings_ = settings;
  std::vector<std::string> files = settings.userKnownHosts;
  files.insert(files.end(), settings.globalKnownHosts.begin(), settings.globalKnownHosts.end());

  for (const std::string& file : files) {
    std::error_code unreadable;
    if (!fs::is_regular_file(file, unreadable)) continue;
    Command command;
    command.argv = {"ssh-keygen", "-F", settings.knownAs, "-f", file};
    const CommandResult result = co_await run(local, command, std::chrono::seconds(10));
    if (result.status != 0) continue;

    std::istringstream lines(result.output);
    for (std::string line; std::getline(lines, line);) {
      // Complaints about other lines of the file start with its name.
      if (line.starts_with('#') || line.starts_with(file)) continue;
      std::istringstream words(line);
      std::string marker;
      if ((words >> std::ws).peek() == '@') words >> marker;
      Entry entry{file, "", "", marker == "@revoked"};
      std::string names;
      words >> names >> entry.type >> entry.base64;
      if (words && marker != "@cert-authority") host.entries_.push_back(entry);
    }
  }
  co_return host;
}

std::string KnownHost::preferredAlgorithms() const {
  std::string known;
  std::string others;
  for (const std::string type : {"ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384",
                                 "ecdsa-sha2-nistp521", "ssh-rsa"}) {
    const bool isKnown = std::ranges::any_of(
        entries_, [&](const Entry& entry) { return entry.type == type && !entry.revoked; });
    std::string& list = isKnown ? known : others;
    // libssh2 1.10 overruns its copy of the list when it drops a name that it does not know.
    if (type == "ssh-rsa" && supportsModernRsa()) list += ",rsa-sha2-512,rsa-sha2-256";
    list += "," + type;
  }
  return (known + others).substr(1);
}

Task<> KnownHost::verify(std::string key, Prompter& prompter) const {
  const std::string base64 = toBase64(key);
  const std::string& name = settings_.knownAs;
  const Entry* other = nullptr;
  bool trusted = false;
  for (const Entry& entry : entries_) {
    if (entry.base64 == base64 && entry.revoked) {
      throw Error(Error::Kind::Board,
                  fmt::format("The host key of {} ({}) is marked as revoked in {}.", name,
                              describe(key), entry.file),
                  "Give the board new host keys.");
    }
    trusted = trusted || entry.base64 == base64;
    if (!entry.revoked) other = &entry;
  }
  if (trusted) co_return;

  if (other != nullptr) {
    throw Error(
        Error::Kind::Board,
        fmt::format("The host key of {} has changed: it is now {}. Either this is another or a "
                    "reflashed board, or someone is intercepting the connection.",
                    name, describe(key)),
        fmt::format("If you expected the change, run `ssh-keygen -R {} -f {}` and start again.",
                    quotedForUser(name), quotedForUser(other->file)));
  }

  const std::string unknown =
      fmt::format("The host key of {} is not known yet: it is {}.", name, describe(key));
  if (settings_.unknownKeys == Settings::UnknownKeys::Ask && !settings_.batchMode) {
    const Question question{Question::Kind::HostKey, unknown + " Trust it?"};
    const std::optional<std::string> answer = co_await prompter.ask(question);
    trusted = answer == "yes";
  }
  if (!trusted && settings_.unknownKeys != Settings::UnknownKeys::Accept) {
    throw Error(Error::Kind::Board, unknown,
                fmt::format("To trust it, run `ssh -o StrictHostKeyChecking=ask{}` in a "
                            "terminal, check the fingerprint and answer yes.",
                            settings_.sshCommand.substr(std::string_view("ssh").size())));
  }
  remember(key);
}

void KnownHost::remember(const std::string& key) const {
  if (settings_.userKnownHosts.empty()) return;
  const fs::path path = settings_.userKnownHosts.front();
  // As with ssh, a file that cannot be written does not stop the login.
  std::error_code ignored;
  if (fs::create_directory(path.parent_path(), ignored)) {
    fs::permissions(path.parent_path(), fs::perms::owner_all, ignored);
  }
  const std::string line =
      fmt::format("{}{} {} {}\n", lacksFinalNewline(path) ? "\n" : "",
                  settings_.hashKnownHosts ? hashed(settings_.knownAs) : settings_.knownAs,
                  keyTypeOf(key), toBase64(key));
  std::ofstream(path, std::ios::app | std::ios::binary) << line;
}

}  // namespace cudap::transport::ssh
