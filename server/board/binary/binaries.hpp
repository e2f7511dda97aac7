#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/board/probe/checks/checks.hpp"
#include "server/board/script.hpp"

namespace cudap::board {

/// The ELF files that the checks look at: the program, or the libraries that `libraries` matches. A
/// file that only the board has is read from the ranges that the probe sends.
class Binaries {
 public:
  /// Has the program checked. `localCopy` is absent if only the board has it.
  void addProgram(std::optional<checks::Binary> localCopy);

  /// Returns the arguments for probe.sh that describe the program.
  [[nodiscard]] std::vector<std::string> probeArguments() const;
  /// Adds what the probe has sent of the program, and the libraries that it has found.
  void addProbeOutput(const ScriptValues& values);
  /// Fetches the ranges that the probe did not send, in a bounded number of round trips.
  Task<> fetchMissingRanges(transport::Machine& machine);
  [[nodiscard]] std::vector<checks::Binary> all(bool withLoaderErrors) const;

 private:
  struct Entry {
    /// The probe's values for this file start with the key.
    std::string key;
    checks::Binary binary = {};
    std::string boardPath = {};
    std::optional<elf::SparseFile> sparse = {};
  };
  std::vector<Entry> entries_;
};

}  // namespace cudap::board
