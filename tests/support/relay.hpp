#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace cudap::test {

/// A loopback port that was free a moment ago.
int freePort();

/// Forwards TCP connections on loopback, and can misbehave as a poor link does.
class Relay {
 public:
  /// Each way takes half of `roundTrip` longer.
  explicit Relay(int targetPort, std::chrono::microseconds roundTrip = {});
  ~Relay();

  [[nodiscard]] int port() const { return port_; }

  /// While set, nothing goes that way, and nothing is closed or lost.
  std::atomic<bool> frozenToBoard = false;
  std::atomic<bool> frozenFromBoard = false;
  /// Closes both sides.
  std::atomic<bool> cut = false;
  std::atomic<long> bytesToBoard = 0;
  /// Freezes the way to the board once so many bytes have gone.
  std::atomic<long> freezeAfter = -1;
  /// The same for the way back.
  std::atomic<long> bytesFromBoard = 0;
  std::atomic<long> freezeAfterReceiving = -1;
  /// The longest chain of "to the board and back" that has reached the client, where bytes count as
  /// an answer to all that their sender had been given. A heartbeat in the midst of an answer can
  /// add one; nothing can take one away.
  std::atomic<long> roundTrips = 0;

 private:
  void serve(int targetPort, std::chrono::microseconds delay);
  void forward(int client, int targetPort, std::chrono::microseconds delay);

  int listener_;
  int port_;
  std::thread thread_;
};

}  // namespace cudap::test
