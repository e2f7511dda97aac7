#include "server/agent/children/tracee.hpp"

#include <csignal>
#include <filesystem>

#include <elf.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/agent/system/descriptor.hpp"
#include "server/agent/system/processes.hpp"

namespace cudap::agent {
namespace {

#ifdef __aarch64__
constexpr std::uint32_t systemCallInstruction = 0xd4000001;
auto systemCallRegistersIn(user_regs_struct& all) {
  return std::array{&all.regs[8], &all.regs[0], &all.regs[1], &all.regs[2]};
}
std::uint64_t stackPointerIn(const user_regs_struct& all) { return all.sp; }
#else
constexpr std::uint32_t systemCallInstruction = 0x050f;
auto systemCallRegistersIn(user_regs_struct& all) {
  return std::array{&all.rax, &all.rdi, &all.rsi, &all.rdx};
}
std::uint64_t stackPointerIn(const user_regs_struct& all) { return all.rsp; }
#endif

bool writeMemory(pid_t id, std::uint64_t address, const void* bytes, std::size_t size) {
  const Descriptor memory(::open(procPath(id, "mem").c_str(), O_WRONLY | O_CLOEXEC));
  return ::pwrite(memory.get(), bytes, size, static_cast<off_t>(address)) > 0;
}

}  // namespace

std::optional<user_regs_struct> Tracee::registers() const {
  user_regs_struct values{};
  iovec buffer{&values, sizeof values};
  if (::ptrace(PTRACE_GETREGSET, id_, NT_PRSTATUS, &buffer) != 0 || buffer.iov_len != sizeof values)
    return std::nullopt;
  return values;
}

bool Tracee::setRegisters(user_regs_struct values) const {
  iovec buffer{&values, sizeof values};
  return ::ptrace(PTRACE_SETREGSET, id_, NT_PRSTATUS, &buffer) == 0;
}

std::optional<std::uint64_t> Tracee::replaceInstruction(std::uint64_t address,
                                                        std::uint32_t instruction) const {
  errno = 0;
  const auto word = static_cast<std::uint64_t>(::ptrace(PTRACE_PEEKTEXT, id_, address, 0));
  if (errno != 0 ||
      ::ptrace(PTRACE_POKETEXT, id_, address, withInstruction(word, instruction)) != 0)
    return std::nullopt;
  return word;
}

std::optional<std::uint64_t> Tracee::prepareSystemCall(user_regs_struct values, long number,
                                                       Arguments arguments) const {
  const auto places = systemCallRegistersIn(values);
  *places.front() = static_cast<std::uint64_t>(number);
  for (std::size_t i = 0; i < arguments.size(); ++i) *places.at(i + 1) = arguments.at(i);
  const auto word = replaceInstruction(programCounterIn(values), systemCallInstruction);
  return word && setRegisters(values) ? word : std::nullopt;
}

bool Tracee::runToSystemCallStop() const {
  // No other signal can come in between: they are blocked, or the system call has yet to return.
  bool hadSigstop = false;
  int status = 0;
  while (::ptrace(PTRACE_SYSCALL, id_, 0, 0) == 0 && ::waitpid(id_, &status, __WALL) == id_ &&
         WIFSTOPPED(status)) {
    hadSigstop = hadSigstop || WSTOPSIG(status) == SIGSTOP;
    if (WSTOPSIG(status) != (SIGTRAP | 0x80)) continue;
    if (hadSigstop) ::kill(id_, SIGSTOP);
    return true;
  }
  return false;
}

bool Tracee::admitDebuggers() const {
  std::optional<user_regs_struct> saved = registers();
  std::uint64_t mask = 0;
  std::uint64_t all = ~mask;
  if (!saved || ::ptrace(PTRACE_GETSIGMASK, id_, sizeof mask, &mask) != 0) return false;
  const auto word = prepareSystemCall(*saved, SYS_prctl,
                                      {PR_SET_PTRACER, static_cast<std::uint64_t>(::getpid()), 0});
  if (!word) return false;
  ::ptrace(PTRACE_SETSIGMASK, id_, sizeof all, &all);
  const bool entered = runToSystemCallStop();
  const bool returned = entered && runToSystemCallStop();
  ::ptrace(PTRACE_SETSIGMASK, id_, sizeof mask, &mask);
  ::ptrace(PTRACE_POKETEXT, id_, programCounterIn(*saved), *word);
  return returned && setRegisters(*saved);
}

std::optional<Parked> Tracee::parkAndDetach() const {
  std::optional<user_regs_struct> values = registers();
  if (!values) return std::nullopt;
  const std::uint64_t address = programCounterIn(*values);
  const auto word = replaceInstruction(address, endlessLoop);
  if (!word || ::ptrace(PTRACE_DETACH, id_, 0, 0) != 0) return std::nullopt;
  return Parked{id_, false, address, *word};
}

bool Tracee::repeatExecUntraced() const {
  std::error_code unreadable;
  const std::string path = std::filesystem::read_symlink(procPath(id_, "exe"), unreadable);
  const std::optional<user_regs_struct> values = registers();
  if (unreadable || !values) return false;
  // The stack has the number of arguments, the arguments, a null pointer and the environment.
  const std::uint64_t stack = stackPointerIn(*values);
  const auto count = static_cast<std::uint64_t>(::ptrace(PTRACE_PEEKDATA, id_, stack, 0));
  const std::uint64_t name = stack - path.size() - 1;
  return writeMemory(id_, name, path.c_str(), path.size() + 1) &&
         prepareSystemCall(*values, SYS_execve, {name, stack + 8, stack + 8 * (count + 2)}) &&
         ::ptrace(PTRACE_DETACH, id_, 0, 0) == 0;
}

void unpark(const Parked& parked) {
  writeMemory(parked.process, parked.address, &parked.code, instructionSize);
}

}  // namespace cudap::agent
