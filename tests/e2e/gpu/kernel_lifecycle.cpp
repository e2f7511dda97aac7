// Attaching to, detaching from and restarting a program whose kernel runs.
#include <csignal>

#include "e2e/live.hpp"

namespace cudap::test {
namespace {

fs::path serviceSource() { return sourcePath("tests/gpu/service.cu"); }

void breakInService(Client& client) {
  client.setBreakpoints(serviceSource(), {lineWith(serviceSource(), "@turn")});
}

/// tests/gpu/service.cu, started on the board with no debugger.
class Service {
 public:
  explicit Service(Rig& rig, const std::string& assignments = "")
      : rig_(rig),
        login_(rig.board.sshCommand("cd && " + assignments + " exec " + install(rig)),
               rig.board.host() / "errors") {
    readUpTo(login_, "ready");
  }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  /// After a failed check, its kernel must not spin on.
  ~Service() {
    for (const RunningProcess& process : rig_.board.processes()) {
      if (process.name == "service") ::kill(process.pid, SIGKILL);
    }
  }

  [[nodiscard]] Json attaching(Json more = Json::object()) const {
    more["processId"] = rig_.pidOf("service");
    return rig_.attaching(more);
  }

  /// Attaches, and runs to a breakpoint in the kernel.
  void stopInKernel(Client& client) const {
    client.launch(attaching());
    breakInService(client);
    client.request("configurationDone");
    CHECK(client.awaitStop().top.name.starts_with("serve"));
  }

  void awaitNoDebugger() const {
    const auto isDebugger = [](const RunningProcess& process) {
      return process.name.starts_with("cuda-gdb");
    };
    waitUntil([&] { return std::ranges::none_of(rig_.board.processes(), isDebugger); },
              "the debugger's end");
  }

  /// Checks that the kernel runs to its end, and that the calls to the driver return.
  void checkUnharmed() {
    awaitNoDebugger();
    writeFile(rig_.board.home() / "done", "");
    waitUntil([this] { return !login_.running(); }, "the service's end");
    CHECK(login_.wait() == 42);
  }

 private:
  static std::string install(const Rig& rig) {
    fs::copy(simulatedProgram("service"), rig.board.home());
    return "./service";
  }

  Rig& rig_;
  Child login_;
};

/// Launches the service, and runs to a breakpoint in the kernel.
void launchService(const Rig& rig, Client& client, Json more = Json::object()) {
  more["program"] = simulatedProgram("service");
  client.launch(rig.configuration("", more));
  breakInService(client);
  client.request("configurationDone");
  CHECK(client.awaitStop().top.name.starts_with("serve"));
}

/// Up to 12.5, the server of a launched program does not end its session with the driver.
bool hasStaleServer(const Rig& rig) {
  return rig.setup != Setup::CudaGdb &&
         (debuggerIs("cuda-11.2") || debuggerIs("cuda-11.8") || debuggerIs("cuda-12.2"));
}

/// Restarts, and returns whether the same gdb serves the new run.
bool restartKeepsGdb(const Live& live, const std::string& reason) {
  const auto gdb = [&] { return live.rig == nullptr ? 0 : live.rig->pidOf("cuda-gdb"); };
  const int before = gdb();
  live.client.request("restart");
  CHECK(live.client.awaitStop().reason == reason);
  return gdb() == before;
}

void checkRestartKeepsGdb(const Live& live, const std::string& reason) {
  CHECK(live.client.awaitStop().reason == reason);
  bool kept = restartKeepsGdb(live, reason);
  if (live.rig == nullptr) return;
  const bool isExpected = !hasStaleServer(*live.rig);
  // On a busy machine, cuda-gdb 12.9 can fail an assertion in regcache.c as it detaches through its
  // server. That restart must still succeed, with a new gdb.
  const int retries = isExpected && live.rig->setup != Setup::CudaGdb ? 2 : 0;
  for (int i = 0; i < retries && !kept; ++i) kept = restartKeepsGdb(live, reason);
  CHECK(kept == isExpected);
}

void attachToKernel(Live& live, Client& client) {
  Rig& rig = *live.rig;
  Service service(rig);
  client.launch(service.attaching({{"stopAtEntry", true}}));
  CHECK_HAS(client.output("console"), "Attached to process");
  client.request("configurationDone");
  client.awaitStop();
  CHECK_HAS(client.request("threads").dump(), "serve");
  breakInService(client);
  const Stop hit = client.resume("continue");
  CHECK(hit.reason == "breakpoint");
  CHECK(hit.top.line == lineWith(serviceSource(), "@turn"));
  CHECK(client.evaluate("blockDim.x", "watch", hit.top.id).value == "32");
  client.request("terminate");
  CHECK(client.output("stderr") == std::string());
  service.checkUnharmed();
}

/// This is longer than cudap ever waits for a gdb that is not detaching from CUDA.
constexpr const char* slowDetach = "SIMGPU_DETACH_SECONDS=11";

void stopSlowly(Live& live, Client& client) {
  Rig& rig = *live.rig;
  Service service(rig, slowDetach);
  service.stopInKernel(client);
  client.request("terminate");
  CHECK(client.output("stderr") == std::string());
  service.checkUnharmed();
}

void stopLaunched(Live& live, Client& client) {
  Rig& rig = *live.rig;
  skipIf(hasStaleServer(rig), "this server does not detach from CUDA after a launch");
  launchService(rig, client);
  client.request("terminate");
  CHECK_HAS(client.output(), "the kernel answered 42");
}

}  // namespace

#define LIFECYCLE_CASE(name, setup, scenario) \
  TEST_CASE("simulated GPU: " name) { onSimulatedGpu(Setup::setup, scenario); }

LIFECYCLE_CASE("attaching reaches a running kernel and leaves it unharmed - cuda-gdb", CudaGdb,
               attachToKernel)
LIFECYCLE_CASE("attaching reaches a running kernel and leaves it unharmed - cuda-gdbserver",
               CudaGdbServer, attachToKernel)
LIFECYCLE_CASE("attaching reaches a running kernel and leaves it unharmed - on the host", OnHost,
               attachToKernel)
LIFECYCLE_CASE("Stop waits for a slow detach - cuda-gdb", CudaGdb, stopSlowly)
LIFECYCLE_CASE("Stop waits for a slow detach - on the host", OnHost, stopSlowly)
LIFECYCLE_CASE("a program can use CUDA after its stopSignal - cuda-gdb", CudaGdb, stopLaunched)
LIFECYCLE_CASE("a program can use CUDA after its stopSignal - cuda-gdbserver", CudaGdbServer,
               stopLaunched)
LIFECYCLE_CASE("a program can use CUDA after its stopSignal - on the host", OnHost, stopLaunched)

TEST_SIMULATED("the clean-up waits for a slow detach when cudap is killed") {
  Rig& rig = *live.rig;
  Service service(rig, "SIMGPU_DETACH_SECONDS=4");
  Client victim(rig.clientEnvironment());
  service.stopInKernel(victim);
  victim.setBreakpoints(serviceSource(), {});
  victim.request("continue", {{"threadId", 1}});
  ::kill(victim.process().pid(), SIGKILL);
  service.checkUnharmed();
}

TEST_SIMULATED("an attach that the driver refuses fails") {
  Rig& rig = *live.rig;
  const Service service(rig, "SIMGPU_NO_PERMISSION=1");
  const std::string error = client.expectError("attach", service.attaching());
  // cuda-gdb crashes if it learns of the refusal within its call into the process.
  if (error.find("cuda-gdb has received a SIGSEGV") == std::string::npos) CHECK_HAS(error, "CUDA");
  CHECK(error.find("PR_SET_") == std::string::npos);
  CHECK(client.output("console").find("Attached") == std::string::npos);
}

TEST_SIMULATED("a program gets its stopSignal during an endless step") {
  Rig& rig = *live.rig;
  skipIf(hasStaleServer(rig), "this server does not detach from CUDA after a launch");
  client.launch(
      rig.configuration("", {{"program", simulatedProgram("service")}, {"args", "idle"}}));
  client.setBreakpoints(serviceSource(), {lineWith(serviceSource(), "@idle")});
  client.request("configurationDone");
  const Stop stop = client.awaitStop();
  client.setBreakpoints(serviceSource(), {});
  client.request("next", {{"threadId", stop.thread}});
  client.request("terminate");
  CHECK_HAS(client.output(), "the kernel answered 42");
}

TEST_SIMULATED("a restart in a kernel waits for the detach and keeps gdb") {
  Rig& rig = *live.rig;
  // This is longer than the clean-up waits for a gdb that is not detaching from CUDA.
  launchService(rig, client, {{"env", {{"SIMGPU_DETACH_SECONDS", "2"}}}});
  const int gdb = rig.pidOf("cuda-gdb");
  client.request("restart");
  CHECK(client.awaitStop().top.line == lineWith(serviceSource(), "@turn"));
  CHECK((rig.pidOf("cuda-gdb") == gdb) == !hasStaleServer(rig));
  if (!hasStaleServer(rig)) CHECK_HAS(client.output(), "the kernel answered 42");
  CHECK(client.output("stderr") == std::string());
}

TEST_LIVE("a restart keeps gdb if the program has no handler for its stopSignal") {
  live.start({onLiveLine("turn")}, {{"args", "spin"}});
  checkRestartKeepsGdb(live, "breakpoint");
}

TEST_LIVE("a restart keeps gdb after a fault on the GPU") {
  live.start({}, {{"args", "fault"}});
  checkRestartKeepsGdb(live, "exception");
}

TEST_SIMULATED("a back end that cannot start ends the run with its cause") {
  live.start({}, {{"env", {{"SIMGPU_NO_PERMISSION", "1"}}}});
  client.event("terminated");
  const std::string told = client.output("stderr");
  CHECK_HAS(told, "usermod -aG debug");
  CHECK_HAS(told, "cuda-gdb has ended the program");
  CHECK_MESSAGE(told.find("lost") == std::string::npos, told);
  CHECK(client.pendingEvents("stopped") == 0);
}

}  // namespace cudap::test
