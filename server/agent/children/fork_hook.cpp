// This is a library of its own, which the agent preloads into gdb if children are followed.
//
// The kernel gives a new child to its parent's tracer, and gdb detaches from it at once. gdb could
// report each fork, but that would cost a round trip and end a step. So this replaces `ptrace`, and
// parks such a child for the agent just before the detach. It is linked with nothing, so that it
// loads with any C library.
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include <elf.h>
#include <fcntl.h>
#include <linux/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "server/agent/children/parking.hpp"

namespace cudap::agent {
namespace {

/// gdb has learnt of these children, and has neither resumed nor left them. Each of the program's
/// threads can have one.
std::array<Parked, 1024> newChildren;

template <class Address, class Data>
long callPtrace(long request, pid_t id, Address address, Data data) {
  return ::syscall(SYS_ptrace, request, static_cast<long>(id), address, data);
}

/// With 0 for the id, this returns a free entry.
Parked* newChild(pid_t id) {
  for (Parked& child : newChildren) {
    if (child.process == id) return &child;
  }
  return nullptr;
}

void noteIfFork(pid_t parent, pid_t message) {
  siginfo_t stop{};
  callPtrace(PTRACE_GETSIGINFO, parent, 0L, &stop);
  const int event = stop.si_code >> 8;
  if ((event != PTRACE_EVENT_FORK && event != PTRACE_EVENT_VFORK) || newChild(message) != nullptr)
    return;
  if (Parked* entry = newChild(0)) *entry = {message, event == PTRACE_EVENT_VFORK};
}

bool park(Parked& child) {
  user_regs_struct registers{};
  iovec buffer{&registers, sizeof registers};
  if (callPtrace(PTRACE_GETREGSET, child.process, long{NT_PRSTATUS}, &buffer) != 0 ||
      buffer.iov_len != sizeof registers)
    return false;
  child.address = programCounterIn(registers);
  return callPtrace(PTRACE_PEEKTEXT, child.process, child.address, &child.code) == 0 &&
         callPtrace(PTRACE_POKETEXT, child.process, child.address,
                    withInstruction(child.code, endlessLoop)) == 0;
}

long detachForAgent(Parked child, void* signal) {
  const char* fifo = std::getenv(forksVariable);
  const long agent =
      fifo == nullptr ? -1 : ::syscall(SYS_openat, AT_FDCWD, fifo, O_WRONLY | O_NONBLOCK);
  const bool parked = agent >= 0 && park(child);
  const long result = callPtrace(PTRACE_DETACH, child.process, 0L, signal);
  const int error = errno;
  if (parked) ::syscall(SYS_write, agent, &child, sizeof child);
  if (agent >= 0) ::syscall(SYS_close, agent);
  errno = error;
  return result;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] long ptrace(int request, pid_t id, void* address,
                                                      void* data) {
  // The C library returns the word that the kernel would store.
  if (request >= PTRACE_PEEKTEXT && request <= PTRACE_PEEKUSR) {
    long word = 0;
    if (callPtrace(request, id, address, &word) != 0) return -1;
    errno = 0;
    return word;
  }
  // gdb may single-step a child once before the detach, but continues only one that it keeps.
  if (request == PTRACE_DETACH || request == PTRACE_CONT) {
    if (Parked* entry = newChild(id)) {
      const Parked child = *entry;
      entry->process = 0;
      if (request == PTRACE_DETACH) return detachForAgent(child, data);
    }
  }
  const long result = callPtrace(request, id, address, data);
  if (request == PTRACE_GETEVENTMSG && result == 0)
    noteIfFork(id, static_cast<pid_t>(*static_cast<unsigned long*>(data)));
  return result;
}

}  // namespace cudap::agent
