#pragma once

#include <memory>
#include <string>
#include <tuple>

#include "server/config/launch.hpp"
#include "server/debugger/breakpoints/breakpoint_service.hpp"
#include "server/debugger/breakpoints/breakpoint_table.hpp"
#include "server/debugger/console/console_service.hpp"
#include "server/debugger/cuda/cuda_service.hpp"
#include "server/debugger/event_sink.hpp"
#include "server/debugger/execution/execution_service.hpp"
#include "server/debugger/gdb/mi_stream.hpp"
#include "server/debugger/memory/memory_service.hpp"
#include "server/debugger/modules/known_sources.hpp"
#include "server/debugger/modules/module_service.hpp"
#include "server/debugger/target.hpp"
#include "server/debugger/target_control.hpp"
#include "server/debugger/threads/thread_service.hpp"
#include "server/debugger/variables/variable_service.hpp"

namespace cudap::debugger {

/// The public interface of the debugger library: one run of one program under gdb. Callers never
/// see GDB/MI, and every failure is an Error.
///
/// Its life is `connect`, the steps of loading, `run` or `reportExistingStop`, and then `close`,
/// `detach` or `releaseGdb`. Requests go to its services. execution/state_machine.hpp has the
/// states that the program passes through.
class Debugger {
 public:
  /// All arguments must outlive the debugger, and `launch` is read from `connect` on. The
  /// debugger's coroutines run in `tasks`, as must all calls to its services. The owner closes the
  /// debugger and joins `tasks` before it destroys the debugger.
  Debugger(TaskGroup& tasks, const config::Launch& launch, BreakpointTable& breakpoints,
           KnownSources& knownSources, EventSink& sink, TargetControl& targetControl);
  ~Debugger();

  template <class Service>
  Service& service() {
    return std::get<Service&>(services_);
  }

  /// Once the debugger is closed for a restart, this tells the editor that its stop, its threads
  /// and the breakpoints that cannot outlive a process are gone.
  void announceRestart();
  /// Notes the time before anything is built. A source that is saved later is not in the program.
  void beginLaunch();
  /// The stream is a fresh gdb's, or one that an earlier debugger has released.
  void connect(MiStream& stream);

  // These are the steps of loading, in order. A backend of the session takes those that its mode
  // needs. Steps that do not wait share the round trip of the next one.

  /// Turns on what run control needs with a debug server. This may come as late as the attach.
  void useServer(const Gdbserver& server);
  void useSysroot(const Sysroot& sysroot);
  Task<> loadProgram(Program program);
  Task<> loadProgramAndStartServer(Program program, Gdbserver server);
  /// gdb knows a library by the name that the program opened it with. This has gdb look for a
  /// relative name in that folder too.
  void searchLibrariesIn(const std::string& folder);
  /// Whether this gdb reaches the GPU of a running process only through a server.
  [[nodiscard]] bool needsServerForGpuAttach() const;
  Task<> attach(RunningProcess process);
  /// Attaches to a process that has yet to run, and so to use CUDA. This includes
  /// `searchLibrariesIn` and `limitSymbols`.
  Task<> attachAtStart(RunningProcess process, std::string folder);
  Task<> attachThroughServer(RunningProcess process, Gdbserver server);
  Task<> openCoreDump(CoreFiles files);
  /// Has gdb read the symbols of only the configuration's `libraries`, if it names any.
  Task<> limitSymbols();
  /// Inserts the user's breakpoints. The services take requests from then on.
  Task<> finishLoading();

  /// Starts or continues the program, and returns once it runs.
  Task<> run();
  /// Reports the stop that an attach or a core dump has found, once the caller suspends.
  void reportExistingStop();

  /// Whether gdb could serve the next run as well as a fresh one.
  [[nodiscard]] bool isGdbReusable() const;
  /// Closes the debugger and leaves gdb for the next. gdb lets go of the program as soon as the
  /// watchdog of that folder tells it to.
  void releaseGdb(const std::string& runFolder);
  /// Lets go of the program and closes, in a bounded time whatever happens. `whileHeld` runs first,
  /// and must leave no SIGSTOP pending.
  Task<> detach(Task<> whileHeld);
  /// Fails what is pending, and all that is asked later, with this reason.
  void close(const Error& reason);

  /// Takes a line of the debug server's standard error.
  void onServerError(const std::string& line);
  /// Whether gdb must detach from CUDA for the program's CUDA calls to return.
  [[nodiscard]] bool needsCudaDetach() const;
  /// Whether the last stop was for want of threads. It is then likely an exit that gdb has missed.
  [[nodiscard]] bool hasNoResumedThreads() const;
  /// Returns gdb's warnings between the last resume and `close`.
  [[nodiscard]] std::string runWarnings() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
  std::tuple<BreakpointService&, ConsoleService&, CudaService&, ExecutionService&, MemoryService&,
             ModuleService&, ThreadService&, VariableService&>
      services_;
};

}  // namespace cudap::debugger
