#include "server/agent/watchdog/watchdog.hpp"

#include <filesystem>

#include <unistd.h>

#include "server/agent/watchdog/breakpoints.hpp"

namespace cudap::agent {

void Watchdog::carryOutCommands() {
  while (!commands_.empty() && !finished_) {
    const Fields command = std::move(commands_.front());
    commands_.pop_front();
    const std::string result = carryOut(command);
    forwardServerErrors();
    supervisor_.tell({"done", result});
  }
}

std::string Watchdog::carryOut(const Fields& command) {
  const std::string& name = fieldAt(command, 0);
  const auto number = static_cast<int>(numberAt(command, 1));
  if (const std::optional<std::string> result = follower_.carryOut(command)) return *result;
  if (name == "stop-if-running")
    return program_.isRunning() && program_.signal(SIGSTOP) ? "yes" : "";
  if (name == "reset") return resetForRestart() ? "yes" : "";
  if (name == "devices") return program_.deviceMappings();
  if (name == "configure") {
    detacher_.setStopSignal(number);
    attached_ = number == 0;
    stopTimeout_ = std::chrono::milliseconds(numberAt(command, 2));
    const std::string& tracer = fieldAt(command, 3);
    tracer_ = tracer == "gdb" ? Tracer::Gdb : tracer == "server" ? Tracer::Server : Tracer::None;
  } else if (name == "program") {
    program_ = Program(number);
    exitSeen_ = false;
  } else if (name == "terminate") {
    detacher_.setStopSignal(number);
  } else if (name == "spare-daemons") {
    sparesDaemons_ = true;
  } else if (name == "remove") {
    fileToRemove_ = fieldAt(command, 1);
  } else if (name == "signal") {
    program_.signal(number);
  } else if (name == "interrupt") {
    knownProgram().signalGroup(SIGINT);
  } else if (name == "interrupt-debugger") {
    interruptDebugger();
  } else if (name == "name-gpu-holders") {
    nameGpuHolders();
  } else if (name == "detach") {
    detacher_.signalBeforeDetach(program_);
  } else if (name == "wake") {
    supervisor_.wakeServer();
    supervisor_.signalDebugger(SIGCHLD);
    checkProgram();
  } else if (name == "finish") {
    cleanUp(/*dropOutput=*/false);
  }
  return "";
}

Program Watchdog::knownProgram() const {
  if (program_.id() != 0) return program_;
  const LaunchRecord launch = LaunchRecord::read(folder_);
  return {launch.id, launch.startTime};
}

bool Watchdog::programRuns() const {
  const Program program = knownProgram();
  const bool leftChildren = follower_.isOn() && program.id() != 0 && program.isGone();
  return (program.isRunning() || leftChildren) && !follower_.hasStoppedChild();
}

void Watchdog::checkProcesses() {
  follower_.checkForEnd();
  checkProgram();
  if (checksSinceStart_ < 2 && LaunchRecord::read(folder_).id != 0) {
    if (++checksSinceStart_ == 2) supervisor_.tell({"started"});
  }
  forwardServerErrors();
}

void Watchdog::checkProgram() {
  if (program_.id() == 0) return;
  // A server also ends when its gdb does, and is then not to blame.
  if (supervisor_.serverHasEnded() &&
      (tracer_ == Tracer::Server || !supervisor_.debuggerHasEnded()))
    supervisor_.tell({"server-exited"});
  // gdb gets until the next check to report the exit itself. If gdb has died and taken the program
  // with it, that death is the news.
  const bool diedWithDebugger = tracer_ == Tracer::Gdb && supervisor_.debuggerHasEnded();
  if (exitSeen_ && !diedWithDebugger) supervisor_.tell({"exited"});
  exitSeen_ = program_.isGone();
}

void Watchdog::forwardServerErrors() {
  if (supervisor_.debugger() == 0) return;
  const Descriptor errors = tryOpen(folder_ / "server-errors");
  const auto size =
      static_cast<std::uint64_t>(std::max<off_t>(::lseek(errors.get(), 0, SEEK_END), 0));
  // Of a flood only the end is kept, which is where the cause of a failure is.
  constexpr std::uint64_t maxBytes = 65536;
  const std::uint64_t from = std::max(serverErrorsRead_, size - std::min(size, maxBytes));
  if (from >= size) return;
  serverErrorsRead_ = size;
  for (const std::string& line : split(readRange(errors, from, size - from), '\n'))
    supervisor_.tell({"server", line});
}

void Watchdog::onTracerMayHaveEnded() {
  if (attached_ && !program_.isGone() && !program_.isTraced()) removeBreakpoints(program_.id());
}

/// The processes of a `shell` command have the id of the shell that gdb waits for in a variable, so
/// what an earlier command left in the background is spared. That shell lives on to end the last
/// line of output.
void Watchdog::interruptDebugger() {
  supervisor_.signalDebugger(SIGINT);
  const auto isChild = [this](const ProcessStatus& process) {
    return process.parent == supervisor_.debugger();
  };
  for (const ProcessStatus& shell : Supervisor::find(isChild)) {
    const std::string mark = ":shell-" + std::to_string(shell.id) + ".";
    const auto isMarked = [&](const ProcessStatus& process) {
      return readFile(procPath(process.id, "environ")).find(mark) != std::string::npos;
    };
    if (Supervisor::find(isMarked).empty()) continue;
    for (const ProcessStatus& process : descendantsOf(shell.id)) ::kill(process.id, SIGKILL);
    supervisor_.killAll(isMarked);
  }
}

void Watchdog::nameGpuHolders() {
  for (const pid_t id : idsIn("/proc")) {
    const auto tracer = statusOf(static_cast<pid_t>(numberAt({statusField(id, "TracerPid")}, 0)));
    if (id != program_.id() && tracer && tracer->name.starts_with("cuda-gdb") &&
        Program(id).usesCuda())
      supervisor_.tell({"gpu-holder", Image(id).name(), std::to_string(id)});
  }
}

/// cudap has told gdb to let go of the program.
bool Watchdog::resetForRestart() {
  const LaunchRecord launch = LaunchRecord::read(folder_);
  if (!detacher_.completeRestart(program_)) return false;
  killProgramUnlessItEnds(/*hadSignal=*/true);
  supervisor_.killAll([&](const ProcessStatus& process) { return isOfProgram(process, launch); });
  program_ = Program();
  exitSeen_ = false;
  streams_.resetTerminal();
  return launch.fileIsUnchanged();
}

void Watchdog::cleanUp(bool dropOutput) {
  finished_ = true;
  streams_.refuseNewStreams();
  streams_.forEach(Service::Debugger, &Stream::dropInput);
  streams_.forEach(Service::Debugger, &Stream::discardOutput);
  for (const Service service : {Service::Terminal, Service::Errors, Service::Program}) {
    if (dropOutput) streams_.forEach(service, &Stream::discardOutput);
  }
  streams_.forEach(Service::Agent, &Stream::closeInput);
  streams_.forEach(Service::Agent, &Stream::discardOutput);
  // As long as cudap is there, it ends the children's sessions itself.
  if (dropOutput) streams_.forEach(Service::ChildAgent, &Stream::hangUp);
  streams_.forEach(Service::Files, &Stream::hangUp);
  program_ = knownProgram();

  if (detacher_.stopSignal() == 0) {
    releaseAttachedProcess();
  } else if (follower_.isOn()) {
    endProgramAndChildren();
  } else {
    killProgramUnlessItEnds(detacher_.stopSignal() != SIGKILL && !program_.isGone() && detach());
  }
  endCommands();
  // At the end of its input, the debugger quits by itself.
  streams_.forEach(Service::Debugger, &Stream::closeInput);
  supervisor_.await(
      [this] {
        return supervisor_.debuggerHasEnded() && !streams_.hasLiveProcess(Service::Program) &&
               (supervisor_.server() == 0 || supervisor_.serverHasEnded());
      },
      std::chrono::seconds(1));
  // This comes before the kill, so that the server's complaints about the kill are not shown.
  forwardServerErrors();
  killLeftovers();
  serverErrorsRead_ = UINT64_MAX;
  if (detacher_.stopSignal() == 0 && !program_.isGone()) {
    // A debugger that hung has let go only now. A pause may have been on its way.
    if (!removeBreakpoints(program_.id()) && !program_.isGone())
      supervisor_.tell({"breakpoints-remain"});
    program_.signal(SIGCONT);
  }
  removeFiles();
  streams_.forEach(Service::Terminal, &Stream::endOutputSoon);
}

/// make removes a half-written file only if it gets the chance, and says so before it does.
void Watchdog::endCommands() {
  streams_.forEach(Service::Command, &Stream::discardOutput);
  const auto isOfCommand = [this](const ProcessStatus& process) {
    return streams_.sessionsOf(Service::Command).contains(process.session);
  };
  for (const ProcessStatus& process : Supervisor::find(isOfCommand)) ::kill(process.id, SIGTERM);
  supervisor_.await([&] { return Supervisor::find(isOfCommand).empty(); }, std::chrono::seconds(1));
  supervisor_.await([this] { return !streams_.hasLiveProcess(Service::Files); },
                    std::chrono::seconds(3));
  // A second agent has a clean-up of its own to do, with a detach and the program's stop timeout.
  supervisor_.await([this] { return !streams_.hasLiveProcess(Service::Agent); },
                    stopTimeout_ + std::chrono::seconds(90));
}

bool Watchdog::detach() {
  if (tracer_ == Tracer::Gdb) return detacher_.detachGdb(program_);
  if (tracer_ == Tracer::Server) return detacher_.detachServer(program_);
  program_.signalGroup(detacher_.stopSignal());
  program_.signalGroup(SIGCONT);
  return true;
}

void Watchdog::releaseAttachedProcess() {
  if (program_.isTraced() && !detach()) removeBreakpoints(program_.id());
  program_.signal(SIGCONT);
}

void Watchdog::killProgramUnlessItEnds(bool hadSignal) {
  const auto isGone = [this] { return program_.isGone(); };
  if (hadSignal && !supervisor_.await(isGone, stopTimeout_) && detacher_.stopSignal() != SIGKILL)
    supervisor_.tell({"killed"});
  // The group of an attached process can hold others that are not cudap's to end.
  if (!attached_) program_.signalGroup(SIGKILL);
  if (program_.signal(SIGKILL)) supervisor_.await(isGone, std::chrono::seconds(1));
}

void Watchdog::endProgramAndChildren() {
  follower_.stopHolding();
  const int signal = detacher_.stopSignal();
  if (signal != SIGKILL && !program_.isGone()) detach();
  for (const Program& child : childrenToEnd()) {
    child.signal(signal);
    child.signal(SIGCONT);
  }
  const auto haveEnded = [this] { return program_.isGone() && childrenToEnd().empty(); };
  if (signal != SIGKILL && !supervisor_.await(haveEnded, stopTimeout_))
    supervisor_.tell({"killed", program_.isGone() ? "child" : ""});
  // Killing the program's group would break off a detach from CUDA.
  supervisor_.await([this] { return !streams_.hasLiveProcess(Service::ChildAgent); },
                    stopTimeout_ + std::chrono::seconds(90));
  killProgramUnlessItEnds(/*hadSignal=*/false);
}

std::vector<Program> Watchdog::childrenToEnd() const {
  const pid_t session = LaunchRecord::read(folder_).session;
  std::vector<Program> children = follower_.undebuggedProcesses();
  std::erase_if(children, [&](const Program& child) {
    return sparesDaemons_ && ::getsid(child.id()) != session;
  });
  return children;
}

bool Watchdog::isOfProgram(const ProcessStatus& process, const LaunchRecord& launch) const {
  if (launch.id == 0) return false;
  if (process.session == launch.session) return true;
  const auto server = statusOf(supervisor_.server());
  return process.startTime >= launch.startTime && !streams_.hasStarted(process.session) &&
         !(server && server->session == process.session);
}

void Watchdog::killLeftovers() {
  const LaunchRecord launch = LaunchRecord::read(folder_);
  const auto isSpared = [&](const ProcessStatus& process) {
    return sparesDaemons_ && process.session != launch.session && isOfProgram(process, launch);
  };
  supervisor_.killAll(std::not_fn(isSpared));
  for (const ProcessStatus& process : Supervisor::find(isSpared)) {
    if (process.parent == ::getpid())
      supervisor_.tell({"daemon", process.name, std::to_string(process.id)});
  }
}

void Watchdog::removeFiles() {
  try {
    writeFile(folder_ / "room", std::string(65536, '\0'));
  } catch (const std::system_error&) {
    supervisor_.tell({"disk-full"});
  }
  // cuda-gdbserver never removes its temporary folder, and cuda-gdb does only if it quits by
  // itself.
  std::error_code absent;
  for (const pid_t id : {supervisor_.debugger(), supervisor_.server()}) {
    if (id != 0 && !isAlive(id)) std::filesystem::remove_all(cudaFolderOf(id), absent);
  }
  if (!fileToRemove_.empty()) ::unlink(fileToRemove_.c_str());
}

}  // namespace cudap::agent
