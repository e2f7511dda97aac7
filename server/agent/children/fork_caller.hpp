#pragma once

#include <cstdint>
#include <vector>

#include "server/agent/system/processes.hpp"

namespace cudap::agent {

/// Finds out whether the CUDA driver has called `fork`. Under a debugger, it forks a helper and
/// waits for that. The helper looks like any other child of the program, but must be left alone.
class ForkCaller {
 public:
  enum class Verdict { Program, Driver, Unknown };

  /// The child must be traced, and stopped where it was made.
  explicit ForkCaller(pid_t child) : child_(child), mappings_(mappingsOf(child)) {}

  /// While this returns `Unknown`, the child must be single-stepped, and this called again.
  Verdict examine();

 private:
  /// Returns an empty string unless the address is in a file's code.
  [[nodiscard]] std::string_view fileAt(std::uint64_t address) const;
  [[nodiscard]] bool isInCLibrary(std::uint64_t address) const;
  [[nodiscard]] Verdict verdictFor(std::uint64_t caller) const;

  pid_t child_;
  std::vector<Mapping> mappings_;
  [[maybe_unused]] std::uint64_t highestStackPointer_ = 0;
};

}  // namespace cudap::agent
