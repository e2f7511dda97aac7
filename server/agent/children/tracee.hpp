#pragma once

#include <array>
#include <optional>

#include "server/agent/children/parking.hpp"

namespace cudap::agent {

/// A process with one thread, which the agent traces and which is stopped. The functions that can
/// fail do so if it has been killed, or has 32-bit code.
class Tracee {
 public:
  explicit Tracee(pid_t id) : id_(id) {}

  [[nodiscard]] std::optional<user_regs_struct> registers() const;
  /// At the event of an `exec`, this takes it to just before the new program's first instruction.
  [[nodiscard]] bool completeExec() const { return runToSystemCallStop(); }
  /// Has it call `prctl`, so that Yama lets this process's descendants attach to it.
  [[nodiscard]] bool admitDebuggers() const;
  /// Parks it, and detaches.
  [[nodiscard]] std::optional<Parked> parkAndDetach() const;
  /// At its first instruction, this detaches and has it repeat its `exec`. A program gets its
  /// set-user-ID or its capabilities only if it is not traced.
  [[nodiscard]] bool repeatExecUntraced() const;

 private:
  using Arguments = std::array<std::uint64_t, 3>;

  [[nodiscard]] bool setRegisters(user_regs_struct values) const;
  /// Returns the word that was there.
  [[nodiscard]] std::optional<std::uint64_t> replaceInstruction(std::uint64_t address,
                                                                std::uint32_t instruction) const;
  /// Makes a system call its next instruction, and returns the word that was there.
  [[nodiscard]] std::optional<std::uint64_t> prepareSystemCall(user_regs_struct values, long number,
                                                               Arguments arguments) const;
  [[nodiscard]] bool runToSystemCallStop() const;

  pid_t id_;
};

/// Puts the instruction back, whoever traces the process.
void unpark(const Parked& parked);

}  // namespace cudap::agent
