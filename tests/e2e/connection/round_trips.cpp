// Round trips are counted at the relay and not timed, so that a slow machine fails nothing.
#include <numeric>

#include "e2e/live.hpp"
#include "support/workload.hpp"

namespace cudap::test {
namespace {

constexpr std::chrono::milliseconds countedDelay{100};

/// Checks that each of several runs of the action takes one round trip. A ping that crosses an
/// answer adds one to the count, so one extra is allowed for each that can have been sent.
void checkOneRoundTrip(
    const Relay& relay, const std::function<void(int)>& action,
    const std::function<void()>& prepare = [] {}) {
  constexpr int runs = 6;
  constexpr std::chrono::milliseconds pingInterval{1800};
  const auto start = std::chrono::steady_clock::now();
  std::vector<long> counts;
  for (int run = 0; run < runs; ++run) {
    prepare();
    const long before = relay.roundTrips;
    action(run);
    counts.push_back(relay.roundTrips - before);
  }
  const long pings = 1 + (std::chrono::steady_clock::now() - start) / pingInterval;
  INFO("round trips: ", Json(counts).dump());
  CHECK(std::ranges::min(counts) == 1);
  CHECK(std::accumulate(counts.begin(), counts.end(), 0L) <= runs + pings);
}

}  // namespace

TEST_CUSTOM_SETUP("a step and a page and 50 breakpoints and a pause take one round trip each") {
  Rig rig(Setup::CudaGdb);
  Client& client = rig.client;
  const Workload workload(rig.board.host(), {});
  const Relay relay(rig.board.port(), countedDelay);
  Json more = rig.through(relay);
  more["program"] = workload.program;
  client.launch(rig.configuration("", more));
  client.setBreakpoints(workload.source, {workload.firstLine});
  client.request("configurationDone");
  View view = viewNextStop(client);
  REQUIRE(view.locals.size() == 20);

  checkOneRoundTrip(relay, [&](int) { view = stepAndView(client, view); });
  viewMore(client, view);
  checkOneRoundTrip(relay, [&](int) {
    view = stepAndView(client, view);
    viewMore(client, view);
  });
  checkOneRoundTrip(relay, [&](int run) {
    const Json page = {{"filter", "indexed"}, {"start", 100 * run}, {"count", 100}};
    CHECK(client.children(view.locals.named("samples").reference, page).size() == 100);
  });
  checkOneRoundTrip(relay, [&](int run) {
    std::vector<int> lines(50);
    std::iota(lines.begin(), lines.end(), workload.firstLine + 50 * run);
    CHECK(client.setBreakpoints(workload.source, lines).back().verified);
  });

  // This proves that the relay can tell two round trips from one.
  const long before = relay.roundTrips;
  client.setBreakpoints(workload.source, {workload.loopLine});
  client.setBreakpoints(workload.source, {workload.firstLine});
  CHECK(relay.roundTrips - before >= 2);

  const auto pause = [&](int) {
    client.request("pause", {{"threadId", 1}});
    client.event("stopped");
  };
  checkOneRoundTrip(relay, pause, [&] { client.request("continue", {{"threadId", 1}}); });
  rig.finish();
}

TEST_ON(CudaGdb, "a logpoint's numbers cost no round trip, even at its first hit") {
  const Relay relay(rig.board.port(), countedDelay);
  rig.runTo("logged.cpp", "@ready", rig.through(relay));
  setLines(client,
           {onLine("logged.cpp", "@show", {{"logMessage", "<{i} {alias} {ratio} {gear}>"}}),
            onLine("logged.cpp", "@done")},
           "logged.cpp");
  const long before = relay.roundTrips;
  client.request("continue", {{"threadId", 1}});
  client.event("stopped");
  // A ping may add one. A halt at the first hit would add at least three.
  CHECK(relay.roundTrips - before <= 2);
  CHECK_HAS(client.output("console"), "<2 -7 0.5 Gear::High>\n");
}

TEST_ON(OnHost, "with gdb on the host a step takes fewer round trips than its 53 packets") {
  const Workload workload(rig.board.host(), {});
  const Relay relay(rig.board.port(), std::chrono::milliseconds(4));
  Json more = rig.through(relay);
  more["program"] = workload.program;
  client.launch(rig.configuration("", more));
  client.setBreakpoints(workload.source, {workload.firstLine});
  client.request("configurationDone");
  View view = stepAndView(client, viewNextStop(client));
  const long before = relay.roundTrips;
  view = stepAndView(client, view);
  // Reading ahead saves more, but only on a machine that is fast enough. The benchmark counts that.
  CHECK(relay.roundTrips - before < 42);
  CHECK(view.locals.named("line").value == "'x' <repeats 99 times>");
  client.request("terminate");
}

TEST_SIMULATED("each later step in a kernel takes one round trip with all that an editor shows") {
  needCuda12Cubins();
  const Relay relay(live.rig->board.port(), countedDelay);
  Json more = live.rig->through(relay);
  more["args"] = {"spin"};
  live.start({onLiveLine("turn")}, more);
  View view = viewNextStop(client);
  live.setBreakpoints({});
  const auto step = [&](int) {
    const int turns = std::stoi(view.locals.named("turns").value);
    client.request("next", {{"threadId", view.thread}});
    view = viewNextStop(client);
    CHECK(view.locals.named("turns").value == std::to_string(turns + 1));
  };
  step(0);  // Only the first step of a run in a kernel takes more, which is three.
  checkOneRoundTrip(relay, step);
  // The relay ends with this function.
  client.request("terminate");
  client.event("terminated");
}

}  // namespace cudap::test
