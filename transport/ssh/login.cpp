#include "transport/ssh/login.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>

#include <fmt/core.h>
#include <libssh2.h>

#include "transport/crypto.hpp"
#include "transport/ssh/wire.hpp"

namespace cudap::transport::ssh {
namespace {

struct Identity {
  std::string name;
  /// The public key if the agent holds it; otherwise `name` is a file.
  std::string inAgent;
};

std::string publicKeyBeside(const std::string& file) {
  std::string type;
  std::string base64;
  std::ifstream(file.ends_with(".pub") ? file : file + ".pub") >> type >> base64;
  return base64;
}

std::vector<Identity> identitiesFor(const Settings& settings, std::vector<std::string> agentKeys) {
  std::vector<Identity> identities;
  for (const std::string& file : settings.identityFiles) {
    const auto held = std::ranges::find(agentKeys, publicKeyBeside(file), toBase64);
    std::error_code unreadable;
    if (held != agentKeys.end()) {
      identities.push_back({file, *held});
      agentKeys.erase(held);
    } else if (std::filesystem::exists(file, unreadable)) {
      identities.push_back({file, ""});
    }
  }
  if (settings.identitiesOnly) return identities;
  for (const std::string& key : agentKeys) {
    identities.push_back({fmt::format("an {} key of ssh-agent", keyTypeOf(key)), key});
  }
  return identities;
}

/// Passes a signature from the agent to libssh2, whose callback cannot wait for it.
struct Signing {
  std::optional<std::string> request;
  std::optional<std::string> signature;

  static int callback(LIBSSH2_SESSION* /*session*/, unsigned char** result, std::size_t* resultSize,
                      const unsigned char* data, std::size_t size, void** abstract) {
    auto& self = *static_cast<Signing*>(*abstract);
    self.request.emplace(reinterpret_cast<const char*>(data), size);
    if (!self.signature) return LIBSSH2_ERROR_EAGAIN;
    if (self.signature->empty()) return LIBSSH2_ERROR_AGENT_PROTOCOL;
    *resultSize = self.signature->size();
    *result = static_cast<unsigned char*>(std::malloc(*resultSize));  // libssh2 frees it.
    if (*result == nullptr) return LIBSSH2_ERROR_ALLOC;
    std::ranges::copy(*self.signature, *result);
    return 0;
  }
};

Task<long> offerAgentKey(Connection& connection, Agent& agent, std::string user, std::string key) {
  Signing signing;
  void* abstract = &signing;
  const auto attempt = [&] {
    return libssh2_userauth_publickey(connection.session(), user.c_str(),
                                      reinterpret_cast<const unsigned char*>(key.data()),
                                      key.size(), Signing::callback, &abstract);
  };
  const long result = co_await connection.drive([&] {
    const int status = attempt();
    return signing.request ? 0 : status;
  });
  if (!signing.request) co_return result;
  signing.signature = co_await agent.sign(key, *signing.request);
  co_return co_await connection.drive(attempt);
}

Task<long> offerFile(Connection& connection, std::string user, std::string file) {
  co_return co_await connection.drive([&] {
    return libssh2_userauth_publickey_fromfile(connection.session(), user.c_str(), nullptr,
                                               file.c_str(), "");
  });
}

}  // namespace

Task<std::string> logIn(Connection& connection, Agent& agent, Settings settings) {
  LIBSSH2_SESSION* session = connection.session();
  std::string methods;
  co_await connection.drive([&]() -> long {
    const char* list = libssh2_userauth_list(session, settings.user.c_str(),
                                             static_cast<unsigned>(settings.user.size()));
    if (list == nullptr)
      return libssh2_session_last_errno(session) == LIBSSH2_ERROR_EAGAIN ? LIBSSH2_ERROR_EAGAIN : 0;
    methods = list;
    return 0;
  });
  if (libssh2_userauth_authenticated(session) != 0) co_return "no key";

  const std::string refusal =
      fmt::format("{} refused the login of \"{}\"", settings.address(), settings.user);
  if (methods.find("publickey") == std::string::npos) {
    throw Error(fmt::format("{}: it takes no keys, only {}.", refusal, methods),
                "Set PubkeyAuthentication yes in the board's /etc/ssh/sshd_config.");
  }

  std::vector<std::string> agentKeys = co_await agent.publicKeys();
  const std::vector<Identity> identities = identitiesFor(settings, std::move(agentKeys));
  std::string report = identities.empty() ? " No key was found to offer." : "";
  for (const Identity& identity : identities) {
    Task<long> offer = identity.inAgent.empty()
                           ? offerFile(connection, settings.user, identity.name)
                           : offerAgentKey(connection, agent, settings.user, identity.inAgent);
    const long result = co_await std::move(offer);
    if (result == 0) co_return identity.name;
    if (result == LIBSSH2_ERROR_FILE) {
      report += fmt::format(
          " {0} is not a private key that cudap can read: if it has a passphrase, run `ssh-add "
          "{0}`.",
          identity.name);
    } else if (result == LIBSSH2_ERROR_SOCKET_DISCONNECT) {
      report += " It then hung up: name the right key in \"identityFile\".";
      break;
    } else {
      report += fmt::format(" It did not accept {}.", identity.name);
    }
  }
  if (!supportsModernRsa()) report += " " + oldLibraryAdvice();
  throw Error(refusal + "." + report,
              fmt::format("Check the user name in \"board\", and put your key on the board with "
                          "ssh-copy-id; `{}` must work without a password.",
                          settings.sshCommand));
}

}  // namespace cudap::transport::ssh
