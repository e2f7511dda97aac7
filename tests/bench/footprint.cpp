#include <thread>

#include <fmt/core.h>

#include "bench/parts.hpp"

namespace cudap::test {
namespace {

std::string procFile(Trial& trial, const char* name) {
  return readFile(fmt::format("/proc/{}/{}", trial.client.process().pid(), name));
}

/// `field` is VmRSS for now, or VmHWM for the peak.
double megabytesOf(Trial& trial, const std::string& field) {
  const std::string status = procFile(trial, "status");
  return std::stod(status.substr(status.find(field) + field.size() + 1)) * 1024 / 1e6;
}

double idleCpuPercent(Trial& trial) {
  const auto nanoseconds = [&] { return std::stod(procFile(trial, "schedstat")); };
  const double before = nanoseconds();
  const double time = millisecondsOf([] { std::this_thread::sleep_for(std::chrono::seconds(6)); });
  return (nanoseconds() - before) / 1e6 / time * 100;
}

void measureSteps(const Bench& bench) {
  const std::unique_ptr<Trial> trial =
      startWorkload(bench.board, Contender::Cudap, {}, bench.workload);
  Client& client = trial->client;
  bench.scores.add("CPU time while the program is stopped", idleCpuPercent(*trial), "%", 0.1);

  const auto stepFor = [&](int steps) {
    for (int i = 0; i < steps; ++i) {
      client.request("next", {{"threadId", trial->view.thread}});
      viewMore(client, viewNextStop(client));
    }
    return megabytesOf(*trial, "VmRSS");
  };
  const double early = stepFor(200);
  bench.scores.add("Growth over 10,000 steps with watches", stepFor(10'000) - early, "MB", 0.5);
  bench.scores.add("Peak memory by then", megabytesOf(*trial, "VmHWM"), "MB", 30);

  client.request("continue", {{"threadId", trial->view.thread}});
  bench.scores.add("CPU time while it runs", idleCpuPercent(*trial), "%", 0.1);
}

void measureOutput(const Bench& bench) {
  const Workload chatty(bench.board.host() / "chatty", {.megabytesPrinted = 100});
  const std::unique_ptr<Trial> trial =
      startWorkload(bench.board, Contender::Cudap, usualDelay, chatty);
  Client& client = trial->client;
  const Json thread = {{"threadId", trial->view.thread}};
  double slowest = 0;
  for (std::size_t bytes = 10'000'000; bytes <= 100'000'000; bytes += 10'000'000) {
    client.request("continue", thread);
    client.receiveUntil([&] { return client.outputSize() >= bytes; }, "the output");
    slowest = std::max(slowest, millisecondsOf([&] {
                         client.request("pause", thread);
                         client.event("stopped");
                       }));
  }
  bench.scores.add("Peak memory over 100 MB of output", megabytesOf(*trial, "VmHWM"), "MB", 30);
  bench.scores.add("The slowest of 10 pauses in that output", slowest, "ms", 100);
}

}  // namespace

void measureFootprint(const Bench& bench) {
  measureSteps(bench);
  measureOutput(bench);
}

}  // namespace cudap::test
