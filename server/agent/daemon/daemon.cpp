#include "server/agent/daemon/daemon.hpp"

#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/agent/daemon/connections.hpp"
#include "server/agent/daemon/streams.hpp"
#include "server/agent/system/processes.hpp"
#include "server/agent/watchdog/watchdog.hpp"

namespace cudap::agent {
namespace {

using std::chrono::seconds;

Descriptor watchSignals() {
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE}) std::signal(signal, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD);
  sigaddset(&watched, SIGTERM);
  ::sigprocmask(SIG_BLOCK, &watched, nullptr);
  return Descriptor(checked(::signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd"));
}

/// The agent's one thread, which never blocks. Work that can is done by a process of its own.
///
/// It serves until cudap asks for the end or has been away for too long. It then cleans up, passes
/// on the last output if cudap is there to take it, and exits.
class Daemon {
 public:
  explicit Daemon(RunFolder& folder) : folder_(folder) { connections_.listen(folder / "socket"); }

  void run(Descriptor waiter) {
    connections_.addFirst(duplicate(STDIN_FILENO), duplicate(STDOUT_FILENO), std::move(waiter));
    const Descriptor nothing = openFile("/dev/null", O_RDWR);
    for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      ::dup2(nothing.get(), standard);

    serveCommands();
    if (!watchdog_.isFinished()) {
      link_.send(FrameType::Message, 0, pack({"ended", endCause_}));
      watchdog_.cleanUp(/*dropOutput=*/true);
    }
    // cudap waits only seconds for the clean-up's result, so the usual time limits are too long.
    while (endCause_.empty() && !connections_.isClosedForGood() &&
           (connections_.isHealthy() || connections_.silence() < seconds(15)))
      turn(seconds(1));
    // In a container, nothing else may ever reap the processes that were killed last.
    onSignal();
    connections_.flush();
  }

 private:
  void serveCommands() {
    constexpr seconds checkInterval{2};
    auto nextCheck = Clock::now() + checkInterval;
    while (endCause_.empty() && !watchdog_.isFinished()) {
      const bool healthy = connections_.isHealthy();
      turn(healthy ? nextCheck - Clock::now() : std::chrono::milliseconds(250));
      watchdog_.carryOutCommands();
      if (!connections_.isHealthy() && endCause_.empty()) endCause_ = whyWaitIsOver();
      if (Clock::now() < nextCheck) continue;
      nextCheck = Clock::now() + checkInterval;
      if (healthy && !link_.congested()) watchdog_.checkProcesses();
    }
  }

  /// Returns an empty string while cudap may still come back.
  std::string whyWaitIsOver() {
    if (connections_.isClosedForGood()) return "it saw the connection closed";
    const Timeouts& timeouts = connections_.timeouts();
    if (timeouts.stopped == 0) return "";
    int limit = watchdog_.programRuns() ? timeouts.running : timeouts.stopped;
    // If the program belongs to a second agent, only that one knows which limit holds.
    if (!streams_.sessionsOf(Service::Agent).empty()) {
      limit = streams_.hasLostAgent() ? std::min(timeouts.running, timeouts.stopped)
                                      : std::max(timeouts.running, timeouts.stopped);
    }
    if (connections_.silence() < seconds(limit)) return "";
    return "it heard nothing from cudap for " + std::to_string(limit) + " s";
  }

  void turn(Clock::duration limit) {
    connections_.flush();
    PollSet polls;
    polls.add(signals_, POLLIN, [this] { onSignal(); });
    streams_.addTo(polls);
    follower_.addTo(polls);
    const bool wasCongested = link_.congested();
    connections_.flush();
    connections_.addTo(polls);
    try {
      // The streams that waited for room were left out, so there must be another turn at once.
      polls.wait(wasCongested && !link_.congested() ? Clock::duration() : limit);
    } catch (const std::exception& error) {
      endCause_ = std::string("its agent failed: ") + error.what();
    }
  }

  void onFrame(const Frame& frame) {
    if (frame.type == FrameType::Goodbye) {
      endCause_ = "cudap has left";
    } else if (frame.type == FrameType::Message) {
      watchdog_.queue(unpack(frame.payload));
    } else if (frame.type == FrameType::Store) {
      const Fields file = unpack(frame.payload);
      writeFile(folder_ / fieldAt(file, 0), fieldAt(file, 1));
    } else {
      streams_.handle(frame);
    }
  }

  void onSignal() {
    for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
      if (signal.ssi_signo == SIGTERM) endCause_ = "its agent got SIGTERM, as at a shutdown";
    }
    watchdog_.onTracerMayHaveEnded();
    int status = 0;
    for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
      if (!WIFSTOPPED(status)) streams_.onChildExit(child, status);
      follower_.onWaitStatus(child, status);
    }
  }

  RunFolder& folder_;
  Descriptor signals_ = watchSignals();
  Link link_;
  Connections connections_{link_, [this](const Frame& frame) { onFrame(frame); }};
  Streams streams_{link_, folder_};
  Follower follower_{link_, folder_};
  Watchdog watchdog_{link_, streams_, folder_, follower_,
                     [this](Clock::duration limit) { turn(limit); }};
  /// This is empty until the agent must end without being asked to clean up.
  std::string endCause_;
};

/// Returns whether the agent lives on with another connection.
bool awaitRelease(const Descriptor& agent) {
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(standard);
  char byte = 0;
  return ::read(agent.get(), &byte, 1) == 1;
}

}  // namespace

int serve(const std::string& folder) {
  Pipe release;
  const pid_t agent = forkChild([&] {
    release.reader.close();
    ::setsid();
    // Each process of the run stays a descendant of the agent, however it tries to detach.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    // cudap takes the end of the connection for the end of the clean-up, so this is removed first.
    std::optional<Daemon> daemon;
    RunFolder runFolder(folder);
    runFolder.create();
    ::setenv("CUDAP_RUN", (runFolder.token() + ":agent").c_str(), 1);
    daemon.emplace(runFolder).run(std::move(release.writer));
  });
  release.writer.close();
  int status = 0;
  if (!awaitRelease(release.reader)) ::waitpid(agent, &status, 0);
  return shellStatusOf(status);
}

int resume(const RunFolder& folder) {
  const Descriptor agent = connectTo(folder / "socket");
  if (!agent) return EXIT_FAILURE;
  sendDescriptors(agent, STDIN_FILENO, STDOUT_FILENO);
  awaitRelease(agent);
  return EXIT_SUCCESS;
}

}  // namespace cudap::agent
