#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/agent/protocol/fields.hpp"

// One connection between cudap and its agent carries frames. The agent speaks first, with the
// line `greeting`, so that cudap can skip what the login shell has printed.
namespace cudap::agent {

inline constexpr std::string_view greeting = "\ncudap:agent=ready\n";

enum class FrameType : std::uint8_t {
  /// This is cudap's first frame on each connection, with the run's secret and the fields of
  /// `Timeouts`. The agent answers with an empty one, or with a Refusal.
  Hello,
  Refusal,
  /// This asks for an Ack.
  Ping,
  /// Its number says how many numbered frames have arrived.
  Ack,

  // The rest are numbered, and arrive once and in order, over any number of connections.
  /// This starts a stream. Its fields are the Service and that service's arguments.
  Open,
  Data,
  /// No more Data follows in this direction.
  End,
  /// The stream's receiver has room for so many more bytes.
  Credit,
  /// Its fields are a terminal's columns and rows.
  Resize,
  /// cudap has no more use for the stream.
  Close,
  /// The stream's process has ended. The fields are its status, and the deadly signal in words.
  Exit,
  /// Its fields are the name of one of the run's files in memory, and the new contents.
  Store,
  /// This is a command for the agent's watchdog, or a reply or an event from that.
  Message,
  /// cudap has all that it needs, so the agent can exit.
  Goodbye,
};

struct Frame {
  FrameType type = FrameType::Ping;
  std::uint32_t stream = 0;
  std::string payload = {};
  std::uint64_t number = 0;

  bool operator==(const Frame&) const = default;
};

/// How many seconds the agent waits for cudap before it cleans up.
struct Timeouts {
  /// These two are for a silent connection, by the program's state. With 0 there is no limit.
  int running = 0;
  int stopped = 0;
  /// This is for a connection that the agent sees closed. With 0, cudap never reconnects.
  int closed = 0;
};

enum class Service {
  /// Runs the command in the arguments.
  Command,
  /// Runs gdb or its server, whose input stays open for the watchdog.
  Debugger,
  /// Runs a command that becomes a second agent, as root or in a container.
  Agent,
  /// Runs a command that becomes the agent of a child's gdb.
  ChildAgent,
  /// Takes the requests of files/service.hpp.
  Files,
  /// Opens the program's terminal. With an argument, it echoes and ends lines with a carriage
  /// return.
  Terminal,
  /// Opens a pipe for the standard error of the next Program.
  Errors,
  /// Runs the program with no debugger. The arguments are those of `cudap-agent run`.
  Program,
};

/// Returns how many bytes of a stream may be on their way in each direction. That also bounds what
/// is queued ahead of gdb's replies, so only transfers get enough to fill a fast link.
constexpr std::size_t windowOf(Service service) {
  // gdb sends an image as hex, which must not take a round trip for each few rows.
  if (service == Service::Debugger || service == Service::ChildAgent) return 1U << 20;
  return service == Service::Files || service == Service::Agent ? 2U << 20 : 256U << 10;
}

/// A Data frame with this many bytes fits one SSH packet.
inline constexpr std::size_t maxDataSize = 32000;
/// This is more than Linux allows for a program's arguments and environment.
inline constexpr std::size_t maxPayloadSize = std::size_t{16} << 20;

std::string encode(const Frame& frame);

class FrameReader {
 public:
  void add(std::string_view bytes);
  /// Returns nothing until a whole frame has arrived.
  std::optional<Frame> next();

 private:
  std::string buffer_;
  std::size_t taken_ = 0;
};

}  // namespace cudap::agent
