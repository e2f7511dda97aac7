// Child processes must survive the breakpoints that are set in the code that they run.
#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

void runForks(Rig& rig, Client& client, const std::string& manner,
              const Json& fields = Json::object()) {
  client.launch(rig.configuration("forks", {{"args", manner}}));
  client.set("setBreakpoints", {onLine("forks.cpp", "@work", fields)},
             {{"path", programSource("forks.cpp")}});
  client.request("configurationDone");
  CHECK(client.awaitExit() == 0);
}

void logWhileAnotherThreadForks(Rig& rig, Client& client) {
  runForks(rig, client, "busy", {{"logMessage", "<{number}>"}});
  const std::string console = client.output("console");
  for (int hit = 0; hit < 300; ++hit) CHECK_HAS(console, "<" + std::to_string(hit) + ">");
  // Under the server, a hit is repeated if SIGCHLD and a stop for a fork both come before it is
  // over.
  if (rig.setup == Setup::CudaGdb) CHECK(occurrences(console, ">\n") == 300);
}

void forkInTwoThreads(Rig& rig, Client& client) {
  runForks(rig, client, "threads");
  CHECK(client.output() == "40 whole\n");
}

}  // namespace

TEST_ON(CudaGdb, "a child that loads a library or runs a shell lives") {
  runForks(rig, client, "dlopen");
  CHECK(client.output() == "1 whole\n");
  CHECK(client.output("console").find("child process") == std::string::npos);
  Client other(rig.clientEnvironment());
  runForks(rig, other, "system");
  CHECK(other.output() == "1 whole\n");
}

TEST_ON(CudaGdbServer, "a child lives although a signal interrupts its fork") {
  runForks(rig, client, "alarm");
  CHECK(client.output() == "5 whole\n");
}

TEST_ON(CudaGdbServer, "a program gets on although a timer interrupts every fork") {
  runForks(rig, client, "timer");
  CHECK(client.output().ends_with(" whole\n"));
}

CUDAP_RIG_CASE("the children of two threads live - cuda-gdb", CudaGdb, forkInTwoThreads)
CUDAP_RIG_CASE("the children of two threads live - cuda-gdbserver", CudaGdbServer, forkInTwoThreads)
CUDAP_RIG_CASE("a logpoint prints each hit once while another thread forks - cuda-gdb", CudaGdb,
               logWhileAnotherThreadForks)
CUDAP_RIG_CASE("a logpoint misses no hit while another thread forks - cuda-gdbserver",
               CudaGdbServer, logWhileAnotherThreadForks)

TEST_ON(CudaGdbServer, "under cuda-gdbserver the first child gets one line of warning") {
  needCudaGdb();
  for (const char* manner : {"threads", "system"}) {
    Client other(rig.clientEnvironment());
    runForks(rig, other, manner);
    CHECK(occurrences(other.output("console"), "a child can die of SIGTRAP") == 1);
  }
}

}  // namespace cudap::test
