#include "server/agent/children/fork_caller.hpp"

#include <algorithm>

#include "server/agent/children/tracee.hpp"
#include "server/agent/system/descriptor.hpp"

namespace cudap::agent {

std::string_view ForkCaller::fileAt(std::uint64_t address) const {
  const auto found = std::ranges::find_if(mappings_, [address](const Mapping& mapping) {
    return mapping.start <= address && address < mapping.end && mapping.permissions.at(2) == 'x';
  });
  if (found == mappings_.end()) return {};
  return std::string_view(found->path).substr(found->path.rfind('/') + 1);
}

bool ForkCaller::isInCLibrary(std::uint64_t address) const {
  const std::string_view file = fileAt(address);
  return file.starts_with("libc.so") || file.starts_with("libc-") || file.starts_with("libpthread");
}

ForkCaller::Verdict ForkCaller::verdictFor(std::uint64_t caller) const {
  const std::string_view file = fileAt(caller);
  return file.starts_with("libcuda.so") || file.starts_with("libcudadebugger") ? Verdict::Driver
                                                                               : Verdict::Program;
}

#ifdef __aarch64__

/// Each frame starts with the addresses of its caller's frame and of its caller.
ForkCaller::Verdict ForkCaller::examine() {
  const std::optional<user_regs_struct> registers = Tracee(child_).registers();
  const Descriptor memory = tryOpen(procPath(child_, "mem"));
  std::uint64_t frame = registers ? registers->regs[29] : 0;
  for (int depth = 0; depth < 8; ++depth) {
    const std::string record = readRange(memory, frame, 16);
    std::string_view rest = record;
    if (rest.size() < 16) break;
    frame = takeInteger(rest, 8);
    // The top two bytes may hold a signature.
    const std::uint64_t caller = takeInteger(rest, 6);
    if (!isInCLibrary(caller)) return verdictFor(caller);
  }
  return Verdict::Program;
}

#else

/// There are no frame pointers, and an address on the stack may be left from an earlier call. So if
/// the driver has one near the top, the child is stepped until `fork` returns.
ForkCaller::Verdict ForkCaller::examine() {
  const std::optional<user_regs_struct> registers = Tracee(child_).registers();
  if (!registers) return Verdict::Program;
  if (highestStackPointer_ == 0) {
    const std::string stack = readRange(tryOpen(procPath(child_, "mem")), registers->rsp, 1024);
    bool hasDriver = false;
    for (std::string_view rest = stack; rest.size() >= 8 && !hasDriver;)
      hasDriver = verdictFor(takeInteger(rest, 8)) == Verdict::Driver;
    if (!hasDriver) return Verdict::Program;
  }
  // The handlers of `pthread_atfork` are outside the C library too, but run deeper in the stack.
  if (registers->rsp > highestStackPointer_ && !isInCLibrary(registers->rip))
    return verdictFor(registers->rip);
  highestStackPointer_ = std::max<std::uint64_t>(highestStackPointer_, registers->rsp);
  return Verdict::Unknown;
}

#endif

}  // namespace cudap::agent
