#pragma once

#include <memory>

#include "e2e/fixture.hpp"

// These debug a program whose children get sessions of their own.
namespace cudap::test {

/// Launches in a client that takes `startDebugging`. The program waits for `configurationDone`.
inline void launchParent(Client& client, const Json& configuration) {
  client.capabilities["supportsStartDebuggingRequest"] = true;
  client.launch(configuration);
}

/// The session that an editor starts for a child, in a cudap of its own.
class ChildSession : public Client {
 public:
  /// Takes the parent's next `startDebugging`. The child waits for `configurationDone`.
  ChildSession(const Rig& rig, Client& parent) : Client(rig.clientEnvironment()) {
    const Json request = parent.event("startDebugging");
    configuration = request.at("arguments").at("configuration");
    CHECK(configuration.at("request") == request.at("arguments").at("request"));
    launch(configuration);
    parent.respond(request, true);
  }

  [[nodiscard]] std::string name() const {
    const std::string label = configuration.at("name");
    return label.substr(0, label.rfind(" ("));
  }
  Stop runTo(const fs::path& source, const std::string& mark) {
    setBreakpoints(source, {lineWith(source, mark)});
    request("configurationDone");
    Stop stop = awaitStop();
    REQUIRE(stop.reason == "breakpoint");
    CHECK(stop.top.line == lineWith(source, mark));
    return stop;
  }
  /// Disconnects, and checks that this cudap ends well.
  void finish() {
    if (!hasDisconnected()) request("disconnect");
    CHECK(awaitEnd() == 0);
    CHECK(errors() == "");  // NOLINT(readability-container-size-empty): shows the text
    CHECK(std::ranges::count(history(), "terminated") == 1);
  }

  Json configuration;
};

}  // namespace cudap::test
