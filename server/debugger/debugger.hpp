#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/common/error.hpp"
#include "server/common/log.hpp"
#include "server/config/launch.hpp"
#include "server/config/target.hpp"
#include "server/debugger/model.hpp"
#include "transport/machine.hpp"

namespace cudap::debugger {

/// The room's one door: gdb, with no MI in sight. Failures throw Error.
class Debugger {
 public:
  /// `launch` is read from `load` on. All four must outlive the debugger.
  Debugger(const Executor& executor, Log& log, const config::Launch& launch, Observer& observer,
           Supervisor& supervisor);
  ~Debugger();

  /// `gdb` is freshly started.
  Task<> load(std::shared_ptr<transport::Process> gdb, config::Target target);
  /// Fails what is pending, and all that is asked later, with this reason.
  void close(const Error& reason);

  /// Allowed at any time: before `load`, and while the program runs.
  Task<std::vector<Breakpoint>> setBreakpoints(std::string path, std::vector<int> lines);

  /// These return once the program runs. The Observer hears of the stop after the caller's turn.
  Task<> start();
  Task<> resume(Motion motion, Granularity granularity, int thread);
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
