#include "transport/ssh/settings.hpp"

#include <doctest/doctest.h>

#include "support/random.hpp"
#include "support/system.hpp"
#include "transport/local/system/system.hpp"
#include "transport/shell.hpp"

namespace cudap::transport {
namespace {

ssh::Settings settingsFrom(const std::string& config) {
  const test::Scratch scratch;
  test::writeFile(scratch / "config", "UserKnownHostsFile \"/Zoë's rig/hosts\" /second\n" + config);
  return ssh::parseSettings(test::run({"ssh", "-G", "-T", "-F", scratch / "config", "orin"}));
}

}  // namespace

TEST_CASE("transport: an alias resolves as real ssh says") {
  const ssh::Settings settings = settingsFrom(
      "Host orin\n HostName orin.invalid\n Port 2222\n User nvidia\n IdentityFile \"~/my "
      "keys/%r@%h\"\n"
      " StrictHostKeyChecking accept-new\n IdentityAgent none\n");
  CHECK(settings.address() == "orin.invalid port 2222");
  CHECK(settings.knownAs == "[orin.invalid]:2222");
  CHECK(settings.identityFiles == std::vector{expandHome("~/my keys/nvidia@orin.invalid")});
  CHECK(settings.userKnownHosts == std::vector<std::string>{"/Zoë's rig/hosts", "/second"});
  CHECK(settings.unknownKeys == ssh::Settings::UnknownKeys::Accept);
  CHECK(settings.agentSocket.empty());
  CHECK(settingsFrom("").knownAs == "orin");
}

TEST_CASE("transport: the way to a host is as real ssh says") {
  const ssh::Destination last =
      settingsFrom("ProxyJump ssh://a.invalid:1,b,me@[::1]:2222\n").jumpHost.value();
  CHECK(last.jumps == "ssh://a.invalid:1,b");
  CHECK(last.user == "me");
  CHECK(last.host == "::1");
  CHECK(last.port == 2222);
  CHECK(settingsFrom("ProxyJump gate\n").jumpHost.value().host == "gate");
  CHECK_FALSE(settingsFrom("ProxyJump none\n").jumpHost);
  CHECK(settingsFrom("Port 7\nProxyCommand ${NC:-nc} %h %p 1%%\n").proxyCommand ==
        "${NC:-nc} orin 7 1%");
}

TEST_CASE("transport: any bytes survive shell quoting through real shells") {
  const std::vector<std::string> words = test::anyTexts(test::seededRandom(4), 500);
  std::string expected;
  for (const std::string& word : words) expected += word + '\0';
  for (const char* shell : {"sh", "bash"}) {
    CHECK(test::run({shell, "-c", "printf '%s\\0' " + shellJoin(words)}) == expected);
  }
}

}  // namespace cudap::transport
