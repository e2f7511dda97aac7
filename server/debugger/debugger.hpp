#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/common/error.hpp"
#include "server/common/log.hpp"
#include "server/config/launch.hpp"
#include "server/debugger/model.hpp"
#include "transport/machine.hpp"

namespace cudap::debugger {

/// A fresh gdb, and what it is to debug. Paths are on gdb's machine.
struct Target {
  std::shared_ptr<transport::Process> gdb;
  std::string program;
  /// A command that becomes the program.
  std::string wrapper;
  /// A shell line that starts the debug server on its stdio. Empty if gdb runs the program itself.
  std::string serverCommand;
  /// A file of gdb commands to run first. May be empty.
  std::string initScript;
};

/// The room's one door: gdb, with no MI in sight. Failures throw Error.
class Debugger {
 public:
  /// `launch` is read from `load` on. All four must outlive the debugger.
  Debugger(const Executor& executor, Log& log, const config::Launch& launch, Observer& observer,
           Supervisor& supervisor);
  ~Debugger();

  Task<> load(Target target);
  /// Fails what is pending, and all that is asked later, with this reason.
  void close(const Error& reason);

  /// Allowed at any time: before `load`, and while the program runs.
  Task<std::vector<Breakpoint>> setBreakpoints(std::string path, std::vector<int> lines);

  /// These return once the program runs. The Observer hears of the stop after the caller's turn.
  Task<> start();
  Task<> resume(Motion motion, int thread);
  void pause();

  Task<std::vector<Thread>> threads();
  Task<Stack> stack(int thread, int start, int count);
  /// A handle for `children`.
  int locals(int frameId);
  Task<std::vector<Variable>> children(int handle, Page page);
  /// With no frame, in the one that stopped.
  Task<Variable> evaluate(std::string expression, std::optional<int> frameId, Purpose purpose);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace cudap::debugger
