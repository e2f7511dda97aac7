#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mi/views.hpp"
#include "server/debugger/gdb.hpp"
#include "server/debugger/model.hpp"

namespace cudap::debugger {

/// For a gdb that is not on the board: has each library copied into gdb's local sysroot as the
/// program loads it, before any of its code runs. gdb would otherwise read it in small pieces
/// through the server, with a round trip for each.
class Libraries {
 public:
  Libraries(Gdb& gdb, Supervisor& supervisor) : gdb_(gdb), supervisor_(supervisor) {}

  /// Once gdb has loaded the program. Without this call, the object does nothing.
  Task<> watch(std::string sysroot);
  void handle(const mi::Record& record);
  [[nodiscard]] bool caused(const mi::Stop& stop) const {
    return catchpoint_ && stop.breakpoint == catchpoint_;
  }
  /// At a stop: brings in what was loaded since the last one.
  Task<> update();

 private:
  Gdb& gdb_;
  Supervisor& supervisor_;
  std::string sysroot_;
  std::optional<int> catchpoint_;
  std::vector<std::string> loaded_;
};

}  // namespace cudap::debugger
