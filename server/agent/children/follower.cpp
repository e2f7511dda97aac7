#include "server/agent/children/follower.hpp"

#include <csignal>
#include <filesystem>
#include <functional>

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/agent/children/tracee.hpp"
#include "server/agent/launch/launcher.hpp"
#include "server/agent/system/processes.hpp"

// The linker for aarch64 would give two local labels one address.
asm(".globl forkHookBegin, forkHookEnd\n"
    ".pushsection .rodata\n"
    "forkHookBegin: .incbin \"" CUDAP_FORK_HOOK
    "\"\n"
    "forkHookEnd:\n"
    ".popsection");
// NOLINTNEXTLINE(modernize-avoid-c-arrays): Only the assembler knows the size.
extern "C" const char forkHookBegin[], forkHookEnd[];

namespace cudap::agent {
namespace {

void resumeTask(pid_t id, int signal = 0) { ::ptrace(PTRACE_CONT, id, 0, signal); }

pid_t eventMessageOf(pid_t thread) {
  unsigned long message = 0;
  ::ptrace(PTRACE_GETEVENTMSG, thread, 0, &message);
  return static_cast<pid_t>(message);
}

}  // namespace

std::optional<std::string> Follower::carryOut(const Fields& command) {
  const std::string& name = fieldAt(command, 0);
  const auto id = static_cast<pid_t>(numberAt(command, 1));
  if (name == "hand-over") return handOver(id) ? "yes" : "";
  if (name == "follow") {
    begin(static_cast<std::size_t>(numberAt(command, 1)), fieldsFrom(command, 2));
  } else if (name == "attached") {
    const auto child = children_.find(id);
    if (child == children_.end() || child->second.state != Child::State::Parked) return "";
    unpark(child->second.parked);
    child->second.state = Child::State::Debugged;
  } else if (name == "release") {
    release(id);
  } else if (name == "await-children") {
    programEnd_ = Clock::now();
  } else {
    return std::nullopt;
  }
  checkForEnd();
  return "";
}

void Follower::begin(std::size_t limit, Fields patterns) {
  limit_ = limit;
  patterns_ = std::move(patterns);
  folder_.addMemoryFile("fork-hook");
  writeFile(folder_ / "fork-hook", {forkHookBegin, forkHookEnd});
  checked(::mkfifo((folder_ / "forks").c_str(), 0600), "mkfifo");
  forks_ = nonBlocking(openFile(folder_ / "forks", O_RDWR));
}

void Follower::addTo(PollSet& polls) {
  polls.add(forks_, POLLIN, [this] { takeParkedChildren(); });
}

void Follower::takeParkedChildren() {
  constexpr long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                           PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
  for (Parked child; ::read(forks_.get(), &child, sizeof child) == sizeof child;) {
    int status = 0;
    // The process is in its loop, so the stop comes at once.
    const bool stopped = ::ptrace(PTRACE_SEIZE, child.process, 0, options) == 0 &&
                         ::ptrace(PTRACE_INTERRUPT, child.process, 0, 0) == 0 &&
                         ::waitpid(child.process, &status, __WALL) > 0 && WIFSTOPPED(status);
    unpark(child);
    if (!stopped) continue;
    announced_[child.process] = child.sharesMemory ? Origin::Vfork : Origin::Fork;
    if (!child.sharesMemory) examined_.try_emplace(child.process, child.process);
    onWaitStatus(child.process, status);
  }
}

void Follower::onWaitStatus(pid_t thread, int status) {
  if (WIFSTOPPED(status)) return onEvent(thread, status >> 16, WSTOPSIG(status));
  unannounced_.erase(thread);
  announced_.erase(thread);
  examined_.erase(thread);
  if (traced_.erase(thread) > 0 && children_.erase(thread) > 0)
    tell({"child-gone", std::to_string(thread)});
  if (traced_.empty()) checkForEnd();
}

void Follower::onEvent(pid_t thread, int event, int signal) {
  if (event == PTRACE_EVENT_EXEC) return onExec(thread);
  if (event == PTRACE_EVENT_FORK) onNewTask(eventMessageOf(thread), Origin::Fork);
  if (event == PTRACE_EVENT_VFORK) onNewTask(eventMessageOf(thread), Origin::Vfork);
  if (event == PTRACE_EVENT_CLONE) onNewTask(eventMessageOf(thread), Origin::Thread);
  if (event == 0 && signal == SIGTRAP && examined_.contains(thread)) return examineFork(thread);
  if (event == 0) examined_.erase(thread);
  if (event != PTRACE_EVENT_STOP) return resumeTask(thread, event == 0 ? signal : 0);
  if (signal != SIGTRAP) {
    ::ptrace(PTRACE_LISTEN, thread, 0, 0);  // It stays stopped until SIGCONT.
  } else if (traced_.contains(thread)) {
    resumeTask(thread);
  } else if (auto origin = announced_.extract(thread)) {
    start(thread, origin.mapped());
  } else {
    unannounced_.insert(thread);
  }
}

void Follower::onNewTask(pid_t id, Origin origin) {
  if (unannounced_.erase(id) > 0) {
    start(id, origin);
  } else {
    announced_[id] = origin;
  }
}

void Follower::start(pid_t id, Origin origin) {
  traced_.insert(id);
  if (examined_.contains(id)) return examineFork(id);
  // The parent of a `vfork` waits, and such a child can do nothing but `exec`.
  if (origin == Origin::Fork && holds_) {
    const Image image(id);
    if (image.matches(patterns_) && hold(id, image, /*isFork=*/true)) return;
  }
  resumeTask(id);
}

void Follower::examineFork(pid_t id) {
  const ForkCaller::Verdict caller = examined_.at(id).examine();
  if (caller == ForkCaller::Verdict::Unknown) {
    ::ptrace(PTRACE_SINGLESTEP, id, 0, 0);
    return;
  }
  examined_.erase(id);
  if (caller == ForkCaller::Verdict::Driver) return leaveToDriver(id);
  start(id, Origin::Fork);
}

void Follower::leaveToDriver(pid_t id) {
  ::ptrace(PTRACE_DETACH, id, 0, 0);
  traced_.erase(id);
}

void Follower::onExec(pid_t id) {
  // A thread that calls `exec` takes the id of its process.
  traced_.erase(eventMessageOf(id));
  traced_.insert(id);
  const Image image(id);
  // The driver unpacks its helper there.
  if (image.executable().find("/cuda-dbg/") != std::string::npos) return leaveToDriver(id);
  const Tracee tracee(id);
  const bool isPrivileged = ::geteuid() != 0 && gainsPrivileges(procPath(id, "exe"));
  if (!isPrivileged && !(holds_ && image.matches(patterns_))) return resumeTask(id);
  if (!tracee.completeExec() || (isPrivileged && tracee.repeatExecUntraced())) {
    traced_.erase(id);
    noteUntraced(id);
  } else if (isPrivileged || !hold(id, image, /*isFork=*/false)) {
    resumeTask(id);
  }
}

bool Follower::hold(pid_t id, const Image& image, bool isFork) {
  if (children_.size() >= limit_) {
    tell({"too-many-children", std::to_string(id), image.name()});
    return false;
  }
  children_[id] = {};
  std::error_code gone;
  // If the file has been replaced, the link in /proc still leads to the one that runs.
  const bool exists = ::access(image.executable().c_str(), X_OK) == 0;
  tell({"child", std::to_string(id), image.name(),
        exists ? image.executable() : procPath(id, "exe"),
        std::filesystem::read_symlink(procPath(id, "cwd"), gone), isFork ? "fork" : "",
        Program(id).usesCuda() ? "driver" : ""});
  return true;
}

bool Follower::handOver(pid_t id) {
  const auto child = children_.find(id);
  if (child == children_.end() || child->second.state != Child::State::Held) return false;
  const Tracee tracee(id);
  const std::optional<Parked> parked =
      tracee.admitDebuggers() ? tracee.parkAndDetach() : std::nullopt;
  if (parked || !isAlive(id)) traced_.erase(id);
  if (parked) child->second = {Child::State::Parked, *parked};
  return parked.has_value();
}

void Follower::release(pid_t id) {
  const auto child = children_.extract(id);
  if (!child) return;
  if (child.mapped().state == Child::State::Held) resumeTask(id);
  if (child.mapped().state == Child::State::Parked) unpark(child.mapped().parked);
  if (child.mapped().state != Child::State::Held) noteUntraced(id);
}

void Follower::noteUntraced(pid_t id) {
  untraced_.emplace_back(id);
  std::erase_if(untraced_, std::mem_fn(&Program::isGone));
}

void Follower::stopHolding() {
  holds_ = false;
  for (const auto& [id, child] : children_) {
    if (child.state != Child::State::Debugged) ::kill(id, SIGKILL);
  }
  for (const pid_t id : std::exchange(unannounced_, {})) start(id, Origin::Thread);
}

void Follower::checkForEnd() {
  if (!programEnd_) return;
  takeParkedChildren();
  if (!programEnd_ || !children_.empty()) return;
  const bool daemonsCount = Clock::now() - *programEnd_ < std::chrono::seconds(1);
  const pid_t session = LaunchRecord::read(folder_).session;
  const auto counts = [&](pid_t id) { return daemonsCount || ::getsid(id) == session; };
  if (std::ranges::any_of(traced_, counts) ||
      std::ranges::any_of(announced_, [&](const auto& task) { return counts(task.first); }))
    return;
  programEnd_.reset();
  tell({"children-ended"});
}

std::vector<Program> Follower::undebuggedProcesses() const {
  std::vector<Program> processes = untraced_;
  for (const pid_t id : traced_) {
    if (statusField(id, "Tgid") == std::to_string(id)) processes.emplace_back(id);
  }
  std::erase_if(processes, std::mem_fn(&Program::isGone));
  return processes;
}

bool Follower::hasStoppedChild() const {
  return std::ranges::any_of(children_, [](const auto& child) {
    const Program process(child.first);
    return !process.isGone() && !process.isRunning();
  });
}

}  // namespace cudap::agent
