#pragma once

#include <memory>

#include "support/board.hpp"
#include "support/relay.hpp"
#include "support/workload.hpp"

namespace cudap::test {

using Delay = std::chrono::milliseconds;

enum class Contender { Cudap, CudapOnHost, GdbDap, CdtOnBoard, CdtWithSysroot, CdtOnHost };
const char* nameOf(Contender contender);
fs::path cudaGdb();

/// Puts the program where the peers expect it, and copies its libraries for the one with a sysroot.
void provideForPeers(const Board& board, const Workload& workload);

/// One adapter on its own relay, from its start to its end.
class Trial {
 public:
  /// Starts the adapter, and launches with `configuration` laid over the contender's own.
  Trial(const Board& board, Contender contender, Delay delay, const Json& configuration,
        long bytesPerSecond = 0);
  Trial(const Trial&) = delete;
  ~Trial();

  /// Sets a breakpoint, and views the stop there.
  void runTo(const fs::path& source, int line);
  void step() { view = stepAndView(client, view); }

  Relay relay;
  Client client;
  View view;

 private:
  const Board& board_;
  int launch_;
};

/// Runs to the workload's first counting line.
std::unique_ptr<Trial> startWorkload(const Board& board, Contender contender, Delay delay,
                                     const Workload& workload);

}  // namespace cudap::test
