#pragma once

#include <deque>
#include <optional>
#include <string>

#include "server/agent/daemon/poll_set.hpp"
#include "server/agent/protocol/link.hpp"

namespace cudap::agent {

/// Joins one stream of the link to the pipes of a process, or to the program's terminal.
///
/// Output is read only while cudap has room for it, so a process waits while the connection is
/// down. Once cudap needs no more, output is read and dropped, so that no writer blocks or dies.
class Stream {
 public:
  struct Ends {
    Descriptor input;
    Descriptor output;
    /// This is 0 for a stream with no process of its own.
    pid_t process = 0;
  };
  Stream(Link& link, std::uint32_t id, Service service, Ends ends);

  void handle(const Frame& frame);
  void onExit(int waitStatus);
  void addTo(PollSet& polls);

  /// Replaces the input that is still to be written, which may end in the middle of a command.
  void dropInput();
  /// Writes input of the agent's own.
  void write(std::string bytes);
  void closeInput();
  /// Passes on what has been written so far, and then ends the output.
  void endOutputSoon();
  void discardOutput();
  /// Closes both pipes, so that the process ends at its next read or write.
  void hangUp();

  [[nodiscard]] Service service() const { return service_; }
  [[nodiscard]] pid_t process() const { return ends_.process; }
  [[nodiscard]] bool hasLiveProcess() const { return ends_.process != 0 && !exited_; }
  [[nodiscard]] bool isOver() const { return closed_ && !ends_.output && !hasLiveProcess(); }

 private:
  void writeInput();
  void onConsumed(std::size_t size);
  /// Returns whether there may be more to read.
  bool readOutput();
  /// Decides when to read more of gdb's output, after these bytes.
  void paceReads(std::string_view bytes);
  [[nodiscard]] bool maySend() const { return window_ > 0 && !link_.congested(); }

  Link& link_;
  std::uint32_t id_;
  Service service_;
  Ends ends_;

  std::deque<std::string> input_;
  /// cudap has sent so many bytes that it has no credit for yet, and of those so many are written.
  std::size_t uncredited_ = 0;
  std::size_t consumed_ = 0;
  bool inputEnded_ = false;

  std::size_t window_;
  /// After `endOutputSoon`, this is the most that is still passed on.
  std::optional<std::size_t> lastBytes_;
  Clock::time_point nextRead_;
  /// Since then, gdb has written small records without a prompt or a rest.
  Clock::time_point burstStart_;
  /// A server shows none, and gdb waits for each of its packets.
  bool hasShownPrompt_ = false;
  bool outputEnded_ = false;
  bool exited_ = false;
  bool closed_ = false;
};

}  // namespace cudap::agent
