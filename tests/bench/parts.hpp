#pragma once

#include "bench/contenders.hpp"
#include "bench/measure.hpp"

namespace cudap::test {

/// The round trip at which the targets hold: Wi-Fi, or a VPN.
inline constexpr Delay usualDelay{20};

struct Bench {
  const Board& board;
  const Workload& workload;
  Scoreboard& scores;
};

/// The first stop and steps of every contender, at each delay.
void comparePeers(const Bench& bench);
/// What else the user waits for in a session.
void timeRequests(const Bench& bench);
/// Containers, matrices and images.
void timeFormatters(const Bench& bench);
void timeKernelSteps(const Bench& bench);
void compareUpload(const Bench& bench);
/// A large program of which one function, or nothing, has changed.
void compareRebuild(const Bench& bench);
void timeReconnect(const Bench& bench);
/// Memory and CPU time.
void measureFootprint(const Bench& bench);
/// Ten times the locals, threads, breakpoints and output.
void measureGrowth(const Bench& bench);
/// Many breakpoints, threads, libraries and hits, and steps through a library.
void measureLoad(const Bench& bench);
/// Children that no pattern matches, and a step under Python.
void timeApplications(const Bench& bench);
/// Large source trees and large libraries.
void timeLargeProjects(const Bench& bench);

/// From the start of the adapter to the locals at a breakpoint. A first try fills the caches.
Cost firstStopOf(const std::function<std::unique_ptr<Trial>()>& start);
/// Sets that many breakpoints in one request, and takes them away again.
Cost costOfBreakpoints(Trial& trial, const Workload& workload, int count);

}  // namespace cudap::test
