#pragma once

#include <string>

#include "support/system.hpp"

namespace cudap::test {

/// What `./dev test arm64` and `./dev test matrix` change, through variables. Otherwise all is
/// empty.
struct Platform {
  /// CUDAP_TEST_DEBUGGER: takes the place of both cuda-gdb and gdb. Its server is beside it.
  fs::path debugger;
  /// CUDAP_TEST_HOST_DEBUGGER: the same for `debuggerOn: "host"`, if that is another.
  fs::path hostDebugger;
  /// CUDAP_TEST_PROGRAMS: another build of tests/programs, from tests/platforms.
  fs::path programs;
  /// CUDAP_TEST_VIRTUAL_BOARD: the folder that a running arm64 board shares.
  fs::path virtualBoard;

  [[nodiscard]] bool arm64() const { return !virtualBoard.empty(); }
  /// Whether all programs are on glibc 2.28, with a C++ library linked in that has neither probes
  /// nor pretty printers.
  [[nodiscard]] bool oldPrograms() const { return !programs.empty() && !arm64(); }
  /// Whether a plain gdb takes cuda-gdb's place.
  [[nodiscard]] bool plainGdb() const { return debugger.filename() == "gdb"; }
};

const Platform& platform();

}  // namespace cudap::test
